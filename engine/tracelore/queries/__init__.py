"""Answers to the questions in a `.lore` document, for the command line and the server."""
