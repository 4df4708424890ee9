"""A formula for each class."""
