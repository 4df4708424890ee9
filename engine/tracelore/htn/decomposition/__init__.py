"""Learning methods, and the decomposition tree of each plan."""
