"""Exact search over a bank of small formulas and the contexts around them."""
