"""Numbers and long things, in few words."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import SupportsIndex


def counted(count: SupportsIndex, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """100% only for all, and 0% only for none."""
    if 0 < share < 0.005:
        return "<1%"
    return f"{math.floor(share * 1000) / 10}%" if 0.99 < share < 1 else f"{share:.0%}"


def shortened(value: object, most: int = 80) -> str:
    text = str(value)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def first_few(items: Sequence[str], most: int, mark: str = "…") -> list[str]:
    """Up to `most` of them, and then `mark` if there are others."""
    return [*items[:most], mark] if len(items) > most else list(items)


def and_more(rest: int) -> str:
    """The end of a list that leaves out this many."""
    return f" and {rest:,} more" if rest > 0 else ""


def listed(names: Iterable[str], most: int = 30) -> str:
    quoted = [f'"{name}"' for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" * (len(quoted) > most))
