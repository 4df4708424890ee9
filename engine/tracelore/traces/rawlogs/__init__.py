"""Reads raw text logs: entries, their events' names, and the values in them.

`shapes` masks every word with a digit at numpy's speed, after which a million lines are a few
hundred shapes. `header` and `messages` study each shape once, in Python. What they find are places
in the shape, and polars cuts those out of all its lines at once. `reader` runs the steps in order.
"""
