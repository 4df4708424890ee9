"""What would mend a problem, as data, so that an editor can do it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True, slots=True)
class Respelling:
    """A name in the problem's statement, as it was read, and the one that was probably meant."""

    name: str
    meant: str


class Declared(Enum):
    PROPOSITION = auto()
    OBJECT = auto()  # of the problem's plan
    CONSTANT = auto()  # an object of every plan
    PARAMETER = auto()
    TASK = auto()


@dataclass(frozen=True, slots=True)
class Declaration:
    """A name in the problem's statement that may be right, and only needs declaring."""

    name: str
    kind: Declared


@dataclass(frozen=True, slots=True)
class Rewriting:
    """Other text for some characters, which are counted from the start of the problem's place."""

    start: int
    end: int
    text: str


Fix = Respelling | Declaration | Rewriting
