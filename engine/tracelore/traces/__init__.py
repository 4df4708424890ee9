"""The one in-memory form of traces, and a reader for each file format."""
