"""Verdicts a step at a time with no automaton, for bounds in clock time and long ones."""
