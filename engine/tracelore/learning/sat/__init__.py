"""Learning with a SAT solver."""
