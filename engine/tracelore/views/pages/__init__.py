"""Outlines as HTML, for files and notebooks."""
