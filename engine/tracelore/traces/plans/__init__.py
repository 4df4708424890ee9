"""Domains, problems and plans as HDDL, PDDL and `.lore` text."""
