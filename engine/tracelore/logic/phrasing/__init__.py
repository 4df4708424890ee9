"""The parts from which `tracelore.logic.english` makes its sentences."""
