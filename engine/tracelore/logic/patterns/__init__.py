"""Formulas with holes: what one is, and those that are built in."""
