"""Terms: the deadlines and comparisons that a formula may use beside the events."""
