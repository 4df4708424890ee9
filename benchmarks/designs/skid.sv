`include "run.svh"

// A register slice for a valid/ready stream, with a second place for when the sink stalls.
module skid(input clk, rst, in_valid, out_ready, input [15:0] in_data,
            output in_ready, output reg out_valid, output reg [15:0] out_data);
  reg spare_valid;
  reg [15:0] spare;
  assign in_ready = !spare_valid || (`BUG(1) && out_ready);
  wire moves = out_ready || !out_valid;
  always @(posedge clk)
    if (rst) begin
      out_valid <= 0; spare_valid <= 0;
    end else if (moves) begin
      out_valid <= (spare_valid && !`BUG(2)) || in_valid;
      if (spare_valid && !(`BUG(3) && in_valid)) out_data <= spare;
      else if (in_valid) out_data <= in_data;
      spare_valid <= 0;
    end else begin
      if (in_valid && (in_ready || `BUG(4))) begin spare <= in_data; spare_valid <= 1; end
      if (`BUG(5) && !in_valid && !spare_valid) out_valid <= 0;
      if (`BUG(6) && in_valid && spare_valid) out_data <= in_data;
    end
endmodule

module tb;
  `RUN
  reg rst = 1, in_valid = 0, out_ready = 0;
  reg [15:0] in_data = 0;
  wire in_ready, out_valid;
  wire [15:0] out_data;
  skid dut(.*);
  always @(posedge clk) begin
    rst <= $time < 20;
    out_ready <= `CHANCE(55);
    if (!in_valid || in_ready) begin in_valid <= `CHANCE(60); in_data <= 16'(`BELOW(65536)); end
  end
endmodule
