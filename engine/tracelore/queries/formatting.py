"""Formatting `.lore` files where they lie."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tracelore.files import write_text
from tracelore.traces.paths import expand
from tracelore.traces.text import STANDARD_INPUT, Source
from tracelore_grammar.formatter import format_document
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import Problem


@dataclass(frozen=True)
class Formatted:
    text: str
    changed: bool
    problems: tuple[Problem, ...]
    """The errors of the blocks that were left as they are."""


def lore_files(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        if Path(path).is_dir():
            yield from map(str, sorted(Path(path).rglob("*.lore")))
        else:
            yield from expand(path)


def format_file(path: str, *, write: bool) -> Formatted:
    """The file keeps its kind of line end. It is saved as UTF-8, and only if its layout changes."""
    source = Source(path)
    if path != STANDARD_INPUT and source.path.suffix.lower() != ".lore":
        raise source.error("fmt changes only plain .lore files; to see another, use fmt - < FILE")
    before = source.text()
    document = parse_document(before, source.name)
    after = format_document(document)
    text = after.replace("\n", "\r\n") if b"\r\n" in source.first_bytes else after
    problems = document.problems
    if write and after != before:
        problems = parse_document(after, source.name, document).problems
        if path != STANDARD_INPUT:
            write_text(path, text)
    return Formatted(text, after != before, problems)
