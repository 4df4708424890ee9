"""Specs as SystemVerilog assertions (IEEE 1800-2017, clause 16)."""
