"""Declare models, in the `.decl` form of Declare4Py and RuM."""
