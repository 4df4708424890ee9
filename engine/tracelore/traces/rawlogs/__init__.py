"""Naming the lines of raw text logs."""
