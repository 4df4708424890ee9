"""What `--json` prints. There is a module for each command."""
