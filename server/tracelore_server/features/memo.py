"""Remembers what was worked out from a block, for as long as its text stays the same."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from tracelore_grammar.document import Block
from tracelore_grammar.mentions import mentions

T = TypeVar("T")
REMEMBERED_BLOCKS = 2_000


def per_block(compute: Callable[[Block], T]) -> Callable[[Block], T]:
    known: dict[str, T] = {}

    def remembered(block: Block) -> T:
        if block.text not in known:
            if len(known) >= REMEMBERED_BLOCKS:
                del known[next(iter(known))]
            known[block.text] = compute(block)
        return known[block.text]

    return remembered


mentions_in = per_block(mentions)
