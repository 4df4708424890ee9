"""A clause of English, and how safely other words can stand beside it."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple


class Shape(IntEnum):
    PLAIN = 0  # one verb and no "not", so that words after it cannot be misread
    DENIAL = 1  # one verb, with "not"
    TIMED = 2  # one verb, and when
    COMPOUND = 3


class Clause(NamedTuple):
    text: str
    shape: Shape = Shape.COMPOUND

    def upto(self, shape: Shape = Shape.TIMED) -> str:
        """The text, in brackets if it is more involved than `shape`."""
        return self.text if self.shape <= shape else f"({self.text})"
