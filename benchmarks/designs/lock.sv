`include "run.svh"

// A keypad lock. The code is 1, 3, 2; the third wrong key in a row sounds the alarm for a while.
module lock(input clk, rst, press, close, input [1:0] key, output open, alarm);
  reg [2:0] state, wait_for;
  reg [1:0] wrong;
  wire right = key == (state == 0 ? 1 : state == 1 ? 3 : 2) || (`BUG(1) && state == 2 && key == 0);
  assign open = state == 3;
  assign alarm = state == 4;
  always @(posedge clk)
    if (rst) begin
      state <= 0; wrong <= 0; wait_for <= 0;
    end else if (open) begin
      if (close || (`BUG(2) && press)) state <= 0;
    end else if (alarm) begin
      wait_for <= wait_for - 3'd1;
      if (wait_for == 0 || (`BUG(3) && close)) state <= 0;
    end else if (press && right) begin
      state <= state + 3'd1; wrong <= `BUG(4) ? wrong : 0;
    end else if (press && wrong == (`BUG(5) ? 1 : 2)) begin
      state <= 4; wrong <= 0; wait_for <= `BUG(6) ? 6 : 5;
    end else if (press) begin
      state <= 0; wrong <= wrong + 2'd1;
    end
endmodule

module tb;
  `RUN
  reg rst = 1, press = 0, close = 0;
  reg [1:0] key = 0;
  wire open, alarm;
  lock dut(.*);
  always @(posedge clk) begin
    rst <= `BELOW(600) == 0;
    press <= `CHANCE(70); close <= `CHANCE(30); key <= `CHANCE(15) ? 0 : 2'(1 + `BELOW(3));
  end
endmodule
