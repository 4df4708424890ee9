"""What a waveform knows of its signals, beyond their values."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple

_UNKNOWN = " is unknown"
_DECLARED = re.compile(r"(.*?)(?:\[(\d+):0\])?", re.S)


class Role(Enum):
    INPUT = auto()
    DRIVEN = auto()  # an output, or state inside the design
    STORED = auto()  # a variable outside the test bench: the design's, or an interface's
    BENCH = auto()  # a test bench's own variable, such as its seed
    UNDECLARED = auto()


class Wire(NamedTuple):
    path: str
    """From the scope that was read."""
    width: int
    """In bits, or 0 for a real number or text."""
    role: Role = Role.UNDECLARED

    def __str__(self) -> str:
        """As saved rules list it: `dut.count[2:0]`."""
        return self.path if self.width < 2 else f"{self.path}[{self.width - 1}:0]"

    @classmethod
    def read(cls, text: str) -> Wire:
        found = _DECLARED.fullmatch(text)
        assert found
        return cls(found[1], int(found[2] or 0) + 1)


def unknown(signal: str) -> str:
    """The proposition that holds where a signal has an `x` or `z` bit.

    There a one-bit signal is neither true nor false, and no comparison of a bus holds.
    """
    return signal + _UNKNOWN


def unknown_signal(proposition: str) -> str | None:
    return proposition.removesuffix(_UNKNOWN) if proposition.endswith(_UNKNOWN) else None
