"""Advice about any command's flags, for a `.lore` file or for Python."""

from __future__ import annotations

import re

from tracelore.advice import respelled
from tracelore.htn.options import HtnOptions
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.learning.options import LearnOptions
from tracelore.logic.options import AutomatonOptions
from tracelore.mining.options import MineOptions
from tracelore.outputs import OutputOptions
from tracelore.traces.options import ReadOptions

_GROUPS = (
    *(OutputOptions, AutomatonOptions, HtnOptions),
    *(ClassifyOptions, LearnOptions, MineOptions, ReadOptions),
)
# The API's own parameters, which no class of options declares.
_IN_PYTHON = {
    "--formula F or --spec FILE": "specs=",
    "--json --exceptions": "to_json(exceptions=True)",
    "--json or --output": "to_json() or save()",
    **{f"--{name}": f"{name}=" for name in ("test", "saved", "props", "against", "solve")},
    "--allow-new": "allow_new=True",
    "--json": "to_json()",
}
# What a file says with a statement.
_IN_FILES = {
    "props or --props": "props",
    "give --negative or --label": "use a log as - or with --label COLUMN",
}


def in_file(text: str) -> str:
    return respelled(_replaced(text, _IN_FILES), _GROUPS)


def in_python(text: str) -> str:
    return respelled(_replaced(text, _IN_PYTHON), _GROUPS, python=True)


def _replaced(text: str, spellings: dict[str, str]) -> str:
    quoted_or_flag = "|".join([r'"(?:[^"\\]|\\.)*"', *spellings])
    return re.sub(quoted_or_flag, lambda found: spellings.get(found[0], found[0]), text)
