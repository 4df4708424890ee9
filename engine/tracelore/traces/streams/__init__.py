"""Steps from input that is still being written."""
