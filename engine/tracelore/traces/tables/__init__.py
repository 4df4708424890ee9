"""From rows of text to traces: the roles of columns, times, order and grouping."""
