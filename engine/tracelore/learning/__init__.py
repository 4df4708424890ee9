"""Learning formulas that separate traces."""
