"""A document while it is being typed: each block keeps its identity and its last sound form."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from tracelore_grammar.declarations import blocks_with_undeclared_names, undeclared_problems
from tracelore_grammar.document import Block, Document
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import Problem
from tracelore_grammar.syntax import PlanBlock, Statement
from tracelore_server.text import Cursor

MOST_PROBLEMS = 500
_IGNORED = "!"
_FIRST_WORD = re.compile(r"\w+|.|")
_SHARED = {*"+-?@", "props", "use", "read", "event", "pattern", "htn", "types", "objects"}
_SHARED |= {"task", "action", "method", "plan"}
_fresh_ids = count()


class Spot(NamedTuple):
    """A cursor within its block."""

    number: int
    block: Block
    offset: int


class Draft:
    def __init__(self, text: str, source: str, earlier: Draft | None = None) -> None:
        self.document: Document = parse_document(
            text, source, earlier.document if earlier else None
        )
        self.blocks = self.document.blocks
        origins = _origins(earlier.blocks if earlier else (), self.blocks)
        old_ids, old_sound = (earlier.ids, earlier.sound) if earlier else ([], [])
        self.ids: list[int] = [next(_fresh_ids) if o is None else old_ids[o] for o in origins]
        self._starts = [block.line for block in self.blocks]
        misspelt = {self.number_at(b.line) for b in blocks_with_undeclared_names(self.document)}
        self._has_undeclared_names = bool(misspelt)
        self.spoiled = misspelt | {number for number, b in enumerate(self.blocks) if b.faults}
        self.sound: list[Block | None] = list(self.blocks)
        """Each block as it last was without an error, if it ever was."""
        for number in self.spoiled:
            self.sound[number] = None if (origin := origins[number]) is None else old_sound[origin]
        self._origins, self._earlier_blocks = origins, earlier.blocks if earlier else ()

    @cached_property
    def problems(self) -> list[Problem]:
        found = undeclared_problems(self.document) if self._has_undeclared_names else ()
        undeclared = islice(found, MOST_PROBLEMS)
        return [*self.document.problems[:MOST_PROBLEMS], *undeclared] if self.spoiled else []

    @cached_property
    def sound_text(self) -> str:
        """The text to answer, line for line: a spoiled block gives way to its last sound form."""
        texts = [block.text for block in self.blocks]
        for number in self.spoiled:
            sound, lines = self.sound[number], texts[number].count("\n")
            code = sound.text[: sound.span.end] if sound and sound.statement else _IGNORED
            code = code if code.count("\n") <= lines else _IGNORED
            texts[number] = code + "\n" * (lines - code.count("\n"))
        return "\n".join(texts)

    @cached_property
    def evidence_is_spoiled(self) -> bool:
        """Whether an error lies in a block that other blocks' answers depend on."""
        forms = (form for n in self.spoiled for form in (self.blocks[n], self.sound[n]) if form)
        return any(first_word(form) in _SHARED for form in forms) or any(
            map(self._cuts_a_plan_short, self.spoiled)
        )

    @cached_property
    def edited(self) -> list[int]:
        """The numbers of the blocks that the last edit added or changed."""
        return [
            number
            for number, origin in enumerate(self._origins)
            if origin is None or self._earlier_blocks[origin].text != self.blocks[number].text
        ]

    @cached_property
    def number_of(self) -> dict[int, int]:
        """Each block's number, by its id."""
        return dict(zip(self.ids, count(), strict=False))

    def statement(self, number: int) -> Statement | None:
        """What a block says, or last said."""
        sound = self.sound[number]
        return self.blocks[number].statement or (sound.statement if sound else None)

    def number_at(self, line: int) -> int:
        return max(bisect_right(self._starts, line) - 1, 0)

    def spot(self, cursor: Cursor) -> Spot:
        number = self.number_at(cursor.line)
        block = self.blocks[number]
        above = block.text.split("\n")[: cursor.line - block.line]
        return Spot(number, block, sum(map(len, above)) + len(above) + cursor.column - 1)

    def _cuts_a_plan_short(self, number: int) -> bool:
        """A step typed at the margin takes the rest of its plan with it."""
        follows_a_plan = number > 0 and isinstance(self.blocks[number - 1].statement, PlanBlock)
        return follows_a_plan and "\n" in self.blocks[number].text.rstrip()


def first_word(block: Block) -> str:
    match = _FIRST_WORD.match(block.text)
    return match[0] if match else ""


def _origins(old: Sequence[Block], new: Sequence[Block]) -> list[int | None]:
    """For each new block, the number of the old block that it is or was."""
    most, head, tail = min(len(old), len(new)), 0, 0
    while head < most and old[head].text == new[head].text:
        head += 1
    while head + tail < most and old[-1 - tail].text == new[-1 - tail].text:
        tail += 1
    gone, come = list(range(head, len(old) - tail)), list(range(head, len(new) - tail))
    paired: dict[int, int] = {}
    likenesses: list[Callable[[Block], str]] = [lambda b: b.text.rstrip(), first_word, lambda _: ""]
    for likeness in likenesses:
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for number in gone:
            waiting[likeness(old[number])].append(number)
        for number in come:
            if number not in paired and (alike := waiting[likeness(new[number])]):
                paired[number] = alike.popleft()
        gone = sorted(number for alike in waiting.values() for number in alike)
    return [*range(head), *map(paired.get, come), *range(len(old) - tail, len(old))]
