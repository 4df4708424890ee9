`include "run.svh"

// A serial transmitter with three cycles to a bit, and an asynchronous reset.
module uart(input clk, rst_n, start, input [7:0] data, output reg tx, done, output busy);
  localparam IDLE = 0, START = 1, BITS = 2, STOP = 3;
  reg [1:0] state, tick;
  reg [2:0] index;
  reg [7:0] shifter;
  wire ends = tick == (`BUG(1) && state == STOP ? 1 : 2);
  assign busy = state != IDLE && !(`BUG(2) && state == STOP);
  always @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      state <= IDLE; tick <= 0; index <= 0; shifter <= 0; tx <= 1; done <= 0;
    end else begin
      done <= state == STOP && ends && !(`BUG(3) && start);
      tick <= state == IDLE || ends ? 0 : tick + 2'd1;
      case (state)
        IDLE: if (start) begin state <= START; shifter <= data; tx <= 0; end
        START: if (ends) begin state <= BITS; tx <= shifter[0]; shifter <= shifter >> 1; end
        BITS: if (ends) begin
          index <= index + 3'd1;
          if (index == (`BUG(4) ? 6 : 7)) begin state <= STOP; tx <= !`BUG(5); end
          else begin tx <= shifter[0]; shifter <= shifter >> 1; end
        end else if (`BUG(6) && start) shifter <= data;
        STOP: if (ends) state <= IDLE;
      endcase
    end
endmodule

module tb;
  `RUN
  reg rst_n = 0, start = 0;
  reg [7:0] data = 0;
  wire tx, done, busy;
  uart dut(.*);
  always @(posedge clk) begin
    rst_n <= $time > 20;
    start <= `CHANCE(20); data <= 8'(`BELOW(256));
  end
endmodule
