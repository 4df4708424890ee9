"""Which files an input names."""

from __future__ import annotations

import glob
import os
import re
from pathlib import Path

from tracelore.traces.text import STANDARD_INPUT, plain_suffix
from tracelore_grammar.source import InputError, Place

# These lie beside traces in a folder, and hold none.
_COMPANIONS = (".md", ".pddl", ".hddl", ".decl", ".toml")


def expand(name: str | Path) -> list[str]:
    """The files of a folder or glob, in natural order; otherwise the name itself."""
    path = Path(name)
    if name == STANDARD_INPUT or not (
        path.is_dir() or (not path.exists() and glob.has_magic(str(name)))
    ):
        return [str(name)]
    is_folder = path.is_dir()
    pattern = str(Path(glob.escape(str(path)), "**")) if is_folder else str(name)
    found = [
        file
        for file in glob.glob(pattern, recursive=True)  # noqa: PTH207 (Path.glob is relative only)
        if os.path.isfile(file)  # noqa: PTH113 (a Path is slow to make)
        and not (is_folder and plain_suffix(file) in _COMPANIONS)
    ]
    if not found:
        raise InputError.at(Place(str(name)), "there are no files here; check the path")
    return sorted(found, key=_natural_order)


def _natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
