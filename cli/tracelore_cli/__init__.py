"""The `tracelore` command."""
