"""Learn temporal formulas, rules and HTN domains from traces, logs and plans."""
