`include "run.svh"

// A down counter that raises an interrupt at zero, and may reload itself.
module timer(input clk, rst, load, enable, periodic, clear, input [7:0] value,
             output reg [7:0] left, output reg irq, running);
  reg [7:0] period;
  wire expires = running && enable && left == (`BUG(1) ? 1 : 0);
  always @(posedge clk)
    if (rst) begin
      left <= 0; irq <= 0; running <= 0; period <= 0;
    end else begin
      if (load && !(`BUG(2) && running)) begin left <= value; period <= value; running <= 1; end
      else if (expires) begin
        if (periodic) left <= period - 8'(`BUG(3)); else running <= `BUG(4);
      end else if (running && (enable || (`BUG(5) && irq))) left <= left - 8'd1;
      if (expires && !(`BUG(6) && clear)) irq <= 1; else if (clear) irq <= 0;
    end
endmodule

module tb;
  `RUN
  reg rst = 1, load = 0, enable = 0, periodic = 0, clear = 0;
  reg [7:0] value = 0;
  wire [7:0] left;
  wire irq, running;
  timer dut(.*);
  always @(posedge clk) begin
    rst <= `BELOW(300) == 0;
    load <= `CHANCE(4); enable <= `CHANCE(80); periodic <= `CHANCE(50); clear <= `CHANCE(25);
    value <= 8'(`BELOW(12) + 1);
  end
endmodule
