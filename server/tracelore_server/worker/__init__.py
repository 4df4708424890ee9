"""The process that answers one document, so that no solver can stall or crash the server."""
