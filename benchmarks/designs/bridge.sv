`include "run.svh"

// Turns a request into a bus transfer with a setup and an access phase, and gives up after a wait.
module bridge(input clk, rst_n, request, write, ready, input [7:0] address,
              output select, enable, output reg bus_write, done, failed, output reg [7:0] bus_address);
  reg [1:0] phase;
  reg [2:0] waited;
  assign select = phase != 0;
  assign enable = phase == 2 || (`BUG(1) && phase == 1 && ready);
  wire gives_up = waited == (`BUG(2) ? 3 : 4);
  always @(posedge clk)
    if (!rst_n) begin
      phase <= 0; waited <= 0; done <= 0; failed <= 0; bus_write <= 0; bus_address <= 0;
    end else begin
      done <= phase == 2 && (ready || (`BUG(3) && gives_up));
      failed <= phase == 2 && !ready && gives_up;
      waited <= phase == 2 && !ready ? waited + 3'd1 : 0;
      if (request && (phase == 0 || (`BUG(4) && phase == 1))) bus_address <= address;
      if (phase == 0 && request) begin phase <= 1; bus_write <= write || (`BUG(5) && done); end
      else if (phase == 1) phase <= 2;
      else if (phase == 2 && (ready || gives_up)) phase <= `BUG(6) && request ? 1 : 0;
    end
endmodule

module tb;
  `RUN
  reg rst_n = 0, request = 0, write = 0, ready = 0;
  reg [7:0] address = 0;
  wire select, enable, bus_write, done, failed;
  wire [7:0] bus_address;
  bridge dut(.*);
  always @(posedge clk) begin
    rst_n <= $time > 10;
    request <= `CHANCE(40); write <= `CHANCE(50); ready <= `CHANCE(35); address <= 8'(`BELOW(256));
  end
endmodule
