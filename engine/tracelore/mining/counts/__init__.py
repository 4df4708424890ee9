"""Counting the instances of a formula over traces that are packed into machine words."""
