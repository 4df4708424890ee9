"""How long rules take: their delays, and the limits that those support."""
