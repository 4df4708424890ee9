"""Keeping text as text in a spreadsheet, which would run `=1+1` and shorten `007`."""

from __future__ import annotations

import re

_CHANGED_BY_SPREADSHEETS = re.compile(
    r"'*(?:\s*[=@]|\s*[-+](?!\d+(?:\.\d+)?$)|\+\d|[\t\r]|(?:0\d+|\d{16,}|\d+[eE]\d+|\d\d?[-/]\d\d?)$)"
)


def guard(text: str) -> str:
    return f"'{text}" if _CHANGED_BY_SPREADSHEETS.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _CHANGED_BY_SPREADSHEETS.match(text) else text
