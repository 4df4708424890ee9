`include "run.svh"

// A stack of six places that flags misuse.
module stack(input clk, rst, push, pop, input [7:0] din, output [7:0] top,
             output full, empty, output reg error, output reg [2:0] level);
  reg [7:0] mem[0:7];
  assign full = level == (`BUG(1) ? 7 : 6);
  assign empty = level == 0;
  assign top = empty ? 0 : mem[level - 1];
  always @(posedge clk)
    if (rst) begin
      level <= 0; error <= 0;
    end else begin
      error <= (push && !pop && full && !`BUG(2)) || (pop && empty) || (`BUG(3) && error && pop);
      if (push && pop && !empty) begin
        if (!`BUG(4)) mem[level - 1] <= din;
      end else if (push && !pop && !full) begin
        mem[level] <= `BUG(5) && level == 3 ? ~din : din; level <= level + 3'd1;
      end else if (pop && (!empty || (`BUG(6) && !push))) level <= level - 3'd1;
    end
endmodule

module tb;
  `RUN
  reg rst = 1, push = 0, pop = 0;
  reg [7:0] din = 0;
  wire [7:0] top;
  wire [2:0] level;
  wire full, empty, error;
  stack dut(.*);
  always @(posedge clk) begin
    rst <= `BELOW(400) == 0;
    push <= `CHANCE(50); pop <= `CHANCE(45); din <= 8'(`BELOW(256));
  end
endmodule
