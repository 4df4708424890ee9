"""Where hints stand, and how they read once they may be out of date."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tracelore_grammar.tokens import code_end
from tracelore_server.draft import Draft
from tracelore_server.notes import FOLLOWS, MARKS, STALE, Hint
from tracelore_server.text import Cursor, Text


def placed_hints(
    draft: Draft, text: Text, hints: Iterable[tuple[Hint, bool]], lines: range, arrows: bool
) -> Iterator[tuple[Cursor, Hint]]:
    for hint, stale in hints:
        line = (
            last_line(draft, hint.line)
            if hint.below_block and hint.line < lines.stop
            else hint.line
        )
        if line in lines and line <= len(text.lines):
            shown = replace(hint, status=STALE, accept=None) if stale else hint
            if arrows and not hint.text.startswith(MARKS):
                shown = replace(shown, text=f"{FOLLOWS} {hint.text}")
            yield Cursor(line, code_end(text.lines[line - 1]) + 1), shown


def last_line(draft: Draft, line: int) -> int:
    """The last line of the statement that holds a line."""
    block = draft.blocks[draft.number_at(line)]
    return block.place().end_line if "\n" in block.text else block.line
