"""A formula as an automaton: its construction, examples and exports."""
