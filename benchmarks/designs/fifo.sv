`include "run.svh"

// A queue of four places.
module fifo(input clk, rst, push, pop, input [7:0] din, output reg [7:0] dout,
            output full, empty, output reg valid, output reg [2:0] count);
  reg [7:0] mem[0:3];
  reg [1:0] wp, rp;
  assign full = count == (`BUG(2) ? 3 : 4);
  assign empty = count == 0;
  wire w = push && (!full || (`BUG(1) && pop));
  wire r = pop && (!empty || (`BUG(3) && push));
  always @(posedge clk)
    if (rst) begin
      count <= 0; wp <= 0; rp <= 0; dout <= 0;
      valid <= `BUG(4) && r;
    end else begin
      if (w) begin mem[wp] <= din; wp <= wp + 2'd1; end
      if (r || (`BUG(5) && pop)) dout <= mem[rp];
      if (r) rp <= rp + 2'd1;
      valid <= r;
      count <= count + 3'(w) - 3'(r && !(`BUG(6) && w && count == 2));
    end
endmodule

module tb;
  `RUN
  reg rst = 1, push = 0, pop = 0;
  reg [7:0] din = 0;
  wire [7:0] dout;
  wire [2:0] count;
  wire full, empty, valid;
  fifo dut(.*);
  always @(posedge clk) begin
    rst <= `BELOW(200) == 0;
    push <= `CHANCE(50); pop <= `CHANCE(50); din <= 8'(`BELOW(256));
  end
endmodule
