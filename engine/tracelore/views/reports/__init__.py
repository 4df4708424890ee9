"""The outline and the words of each result. `choosing.py` finds the module for one."""
