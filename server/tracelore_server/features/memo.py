"""Remembers what was worked out from a block, for as long as its text stays the same."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from tracelore_grammar.document import Block
from tracelore_grammar.mentions import mentions

T = TypeVar("T")
REMEMBERED_BLOCKS = 5_000


def per_block(compute: Callable[[Block], T]) -> Callable[[Block], T]:
    known: dict[str, T] = {}

    def remembered(block: Block) -> T:
        value = known.get(block.text)
        if value is None:
            if len(known) >= REMEMBERED_BLOCKS:
                known.clear()
            value = known[block.text] = compute(block)
        return value

    return remembered


mentions_in = per_block(mentions)
