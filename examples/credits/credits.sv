// A sender with four credits, and a random test bench. -DBUG loses a refund that meets a send.
module credits(input clk, rst, send, refund, output ready, output reg sent, output reg [2:0] left);
  wire spends = send && ready;
`ifdef BUG
  wire gains = refund && left != 4 && !spends;
`else
  wire gains = refund && left != 4;
`endif
  assign ready = left != 0;
  always @(posedge clk) begin
    sent <= !rst && spends;
    left <= rst ? 3'd4 : left + 3'(gains) - 3'(spends);
  end
endmodule

module tb;
  reg clk = 0, rst = 1, send = 0, refund = 0;
  wire ready, sent;
  wire [2:0] left;
  credits dut(.*);
  always #5 clk = ~clk;
  always @(posedge clk) begin
    rst <= $urandom % 200 == 0;
    {send, refund} <= 2'($urandom);
  end
  initial begin
    $dumpfile("run.vcd");
    $dumpvars(1, tb);
    #15000 $finish;
  end
endmodule
