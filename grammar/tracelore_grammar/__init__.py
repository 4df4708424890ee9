"""The `.lore` language: formulas, syntax trees, the parser and the printers."""
