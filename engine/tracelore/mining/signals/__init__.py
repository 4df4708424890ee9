"""Assume-guarantee rules of clocked signals, found by a guided search from each guarantee."""
