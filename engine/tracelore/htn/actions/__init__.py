"""Learning actions' effects, and completing the plans' states with them."""
