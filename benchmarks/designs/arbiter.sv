`include "run.svh"

// Round robin among three masters, each of which keeps its grant until it is done.
module arbiter(input clk, rst, input [2:0] req, input done, output reg [2:0] grant, output busy);
  reg [1:0] turn;
  assign busy = `BUG(1) ? |grant[1:0] : |grant;
  always @(posedge clk)
    if (rst) begin
      grant <= 0; turn <= 0;
    end else if (grant != 0) begin
      if (done && !(`BUG(2) && req == 7)) grant <= 0;
      if (`BUG(3) && grant[1] && req[0] && req[2]) grant <= 0;
    end else if (req[0] && (turn == 0 || (turn == 1 && !req[1] && !req[2]) || (turn == 2 && !req[2]))) begin
      grant <= `BUG(4) && req[2] ? 5 : 1; turn <= 1;
    end else if (req[1] && (turn != 2 || !req[2])) begin
      grant <= 2; turn <= `BUG(5) ? 0 : 2;
    end else if (req[2] || (`BUG(6) && turn == 2)) begin
      grant <= 4; turn <= 0;
    end
endmodule

module tb;
  `RUN
  reg rst = 1, done = 0;
  reg [2:0] req = 0;
  wire [2:0] grant;
  wire busy;
  arbiter dut(.*);
  always @(posedge clk) begin
    rst <= `BELOW(400) == 0;
    done <= `CHANCE(40);
    for (int i = 0; i < 3; i++) req[i] <= req[i] ? !grant[i] : `CHANCE(15);
  end
endmodule
