"""Learning action models and HTN methods from plans."""
