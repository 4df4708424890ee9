"""Completes the path of a `use` line."""

from __future__ import annotations

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path, PureWindowsPath

from tracelore_grammar.document import Block
from tracelore_grammar.names import quote
from tracelore_grammar.source import Place
from tracelore_grammar.syntax import Span
from tracelore_grammar.tokens import is_closed_string
from tracelore_server.features.context import Completion, Context

MOST_ENTRIES = 5_000
"""A folder may hold a file for each of a million traces, and typing must not wait for those."""


def files(block: Block, context: Context) -> tuple[Place, list[Completion]]:
    """In quotes, only the last part is replaced, so the cursor stays inside for the next."""
    typed, (start, end) = context.word.text, context.replaced
    if context.word.kind != "string":
        found = [Completion(quote(name), "file", label=name) for name in _listing(block, "", typed)]
        return block.place(context.replaced), found
    folder, slash, stem = typed[1:].rpartition("/")
    is_closed = is_closed_string(block.text[start:end])
    found = [
        Completion(quote(name)[1 : -1 if is_closed or "/" in name else None], "file", label=name)
        for name in _listing(block, folder + slash, stem)
    ]
    return block.place(Span(context.word.span.end - len(stem), end - is_closed)), found


def _listing(block: Block, folder: str, stem: str) -> list[str]:
    names = []
    # Merely typing must not reach another machine.
    if not PureWindowsPath(folder).drive.startswith("\\\\"):
        with suppress(OSError, ValueError), os.scandir(Path(block.source).parent / folder) as found:
            for entry in islice(found, MOST_ENTRIES):
                is_hidden = entry.name.startswith(".") and not stem.startswith(".")
                if not is_hidden and Path(entry.path) != Path(block.source):
                    names.append(entry.name + "/" * entry.is_dir())
    return sorted(names)
