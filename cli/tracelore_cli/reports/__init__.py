"""Results as they appear in a terminal."""
