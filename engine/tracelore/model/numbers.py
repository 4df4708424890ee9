"""Numbers and truth values, as tables spell them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
TRUTH = {
    **dict.fromkeys(("1", "1.0", "true", "t", "yes", "y", "on"), True),
    **dict.fromkeys(("0", "0.0", "false", "f", "no", "n", "off"), False),
}


def _spelling(point: str, group: str) -> tuple[re.Pattern[str], dict[int, int | None]]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+"
    shape = rf"[-+]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:e[-+]?\d+)?|[-+]?inf(?:inity)?"
    return re.compile(shape), str.maketrans(point, ".", f"{group} '")


_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
DECIMAL_POINT = _spelling(".", ",")
DECIMAL_COMMA = _spelling(",", ".")


def read_number(
    text: str, spelling: tuple[re.Pattern[str], dict[int, int | None]] = DECIMAL_POINT
) -> float | None:
    """NaN for a mark such as `n/a`, and `None` for any other text."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    if text in NO_VALUE:
        return math.nan
    shape, to_plain = spelling
    return float(text.translate(to_plain)) if shape.fullmatch(text) else None


def read_numbers(values: Iterable[str]) -> list[float] | None:
    """A column's numbers, or `None` if it has text or its commas can be read in two ways."""
    if isinstance(values, list) and values and all(map(_PLAIN.fullmatch, values)):
        return list(map(float, values))
    if isinstance(values, list) and values and _is_text(values[0]):
        return None
    with_point = _all_or_none(read_number(value) for value in values)
    if with_point is None or any("," in value for value in values):
        with_comma = _all_or_none(read_number(value, DECIMAL_COMMA) for value in values)
        if with_comma is not None:
            return with_comma if with_point is None else None
    return with_point if with_point and not all(map(math.isnan, with_point)) else None


@lru_cache(1 << 10)  # each file of a folder has the same few
def _is_text(cell: str) -> bool:
    return read_number(cell) is None and read_number(cell, DECIMAL_COMMA) is None


def _all_or_none(numbers: Iterable[float | None]) -> list[float] | None:
    found = []
    for number in numbers:
        if number is None:
            return None
        found.append(number)
    return found
