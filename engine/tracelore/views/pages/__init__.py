"""Reports as HTML, for files and notebooks. `reports.py` finds the module for each result."""
