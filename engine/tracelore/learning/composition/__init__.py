"""Heuristics for formulas that are too large to prove smallest."""
