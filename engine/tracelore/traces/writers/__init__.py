"""A writer for each format that `convert` can produce."""
