"""LTLf: normal forms, evaluation, automata and explanation."""
