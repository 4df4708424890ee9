"""What every layer shares: traces in memory, and the specs that they are held to."""
