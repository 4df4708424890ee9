`include "run.svh"

// Believes a switch once it has agreed with itself for three cycles, and counts its presses.
module debouncer(input clk, rst, raw, clear, output reg level, output pressed, released,
                 output reg [3:0] presses);
  reg [1:0] seen;
  reg was;
  assign pressed = level && (!was || (`BUG(1) && clear));
  assign released = !level && was && !(`BUG(2) && raw);
  always @(posedge clk)
    if (rst) begin
      seen <= 0; level <= 0; was <= 0; presses <= 0;
    end else begin
      seen <= {seen[0], raw};
      was <= level;
      if (raw && seen[0] && (seen[1] || `BUG(3))) level <= 1;
      else if (!raw && !seen[1] && (!seen[0] || `BUG(4))) level <= 0;
      if (clear && !(`BUG(5) && level)) presses <= 0;
      else if (pressed || (`BUG(6) && released && presses == 2)) presses <= presses + 4'd1;
    end
endmodule

module tb;
  `RUN
  reg rst = 1, raw = 0, clear = 0;
  wire level, pressed, released;
  wire [3:0] presses;
  debouncer dut(.*);
  always @(posedge clk) begin
    rst <= `BELOW(500) == 0;
    raw <= raw ^ `CHANCE(30); clear <= `CHANCE(2);
  end
endmodule
