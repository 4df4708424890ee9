"""The parts of `logic/monitor.py`."""
