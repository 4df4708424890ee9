"""The one layer that speaks the Language Server Protocol."""
