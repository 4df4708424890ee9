"""Learning by asking questions."""
