"""Finding the column or attribute that a user means."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from tracelore.wording import listed
from tracelore_grammar.source import InputError


def find_column(name: str, columns: Collection[str]) -> str | None:
    """The column that a user means: any letter case will do, and `case:` may be left out."""
    if name in columns:
        return name
    for wanted in (plain(name), plain(f"case:{name}")):
        if len(found := [column for column in columns if plain(column) == wanted]) == 1:
            return found[0]
    return None


def unknown_column(
    name: str, columns: Collection[str], fail: Callable[[str], InputError], noun: str = "column"
) -> InputError:
    """`fail` makes the error for a cause."""
    columns = [column for column in columns if not re.fullmatch(r"<\w+>", column)]
    error = fail(f'there is no {noun} "{name}"')
    return error.guessing(name, columns, f"; there are {listed(columns) or 'none'}")


@lru_cache(1 << 14)  # each file of a folder asks for each of its names dozens of times
def plain(name: str) -> str:
    """A column's name without its letter case, punctuation or mark of repetition."""
    return re.sub(r" \(\d+\)$|[\W_]", "", name.casefold())
