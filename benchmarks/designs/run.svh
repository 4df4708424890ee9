// What the test benches share. +seed=N, +bug=N, +cycles=N, +depth=N and +vcd=FILE choose the run.
`define BUG(n) (tb.bug == n)
`define BELOW(limit) ($unsigned($random(seed)) % limit)
`define CHANCE(percent) (`BELOW(100) < percent)
`define RUN \
  reg clk = 0; \
  always #5 clk = ~clk; \
  integer seed, bug, cycles, depth; \
  string vcd; \
  initial begin \
    if (!$value$plusargs("seed=%d", seed)) seed = 1; \
    if (!$value$plusargs("bug=%d", bug)) bug = 0; \
    if (!$value$plusargs("cycles=%d", cycles)) cycles = 3000; \
    if (!$value$plusargs("vcd=%s", vcd)) vcd = "run.vcd"; \
    if (!$value$plusargs("depth=%d", depth)) depth = 0; \
    $dumpfile(vcd); \
    $dumpvars(depth, tb); \
    #(10 * cycles) $finish; \
  end
