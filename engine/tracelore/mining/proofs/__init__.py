"""Which rules imply which."""
