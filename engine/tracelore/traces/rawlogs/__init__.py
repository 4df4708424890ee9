"""Reads raw text logs: entries, their events' names, and the values in them.

`masking` hides every word with a digit in one compiled pass, after which a million lines are a few
hundred `shapes`. `header` and `messages` study each shape once, in Python. What they find are
places in the shape, which are cut out of all its lines at once. `reader` runs the steps in order.
"""
