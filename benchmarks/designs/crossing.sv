`include "run.svh"

// Traffic lights that stop the cars when a walker has pressed the button.
module crossing(input clk, rst, button, output red, amber, green, walk, output reg waiting);
  reg [1:0] phase;
  reg [5:0] timer;
  assign green = phase == 0;
  assign amber = phase == 1;
  assign red = phase[1] && !(`BUG(1) && phase == 3);
  assign walk = phase == 2 || (`BUG(2) && amber && timer == 2);
  wire ends = green ? timer >= (`BUG(3) ? 6 : 9) && waiting
            : amber ? timer == (`BUG(4) ? 1 : 2)
            : timer == (phase == 2 ? (`BUG(5) ? 7 : 5) : 1);
  always @(posedge clk)
    if (rst) begin
      phase <= 0; timer <= 0; waiting <= 0;
    end else begin
      if (ends) begin phase <= phase + 2'd1; timer <= 0; end
      else if (timer < 20) timer <= timer + 6'd1;
      if (phase == 2) waiting <= 0;
      else if (button && !(`BUG(6) && phase == 3)) waiting <= 1;
    end
endmodule

module tb;
  `RUN
  reg rst = 1, button = 0;
  wire red, amber, green, walk, waiting;
  crossing dut(.*);
  always @(posedge clk) begin
    rst <= `BELOW(500) == 0;
    button <= `CHANCE(8);
  end
endmodule
