"""Answers as an editor shows them. The worker makes these, and the server keeps them in place."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from tracelore_grammar.formula import Formula
from tracelore_grammar.source import Problem

STALE = "⟳ stale"
SEARCHING = "… searching"
FOLLOWS = "⇒"
"""Starts a hint that could otherwise pass for typed text, where hints have no colour."""
BETWEEN = "  ·  "
MARKS = (FOLLOWS, "✓", "✗", "…")


class Command(Enum):
    ACCEPT = "tracelore.accept"
    LABEL = "tracelore.label"
    FIX = "tracelore.fix"
    ALTERNATIVES = "tracelore.alternatives"
    SEARCH_LONGER = "tracelore.searchLonger"
    ASK_ME = "tracelore.askMe"
    STOP = "tracelore.stop"


@dataclass(frozen=True, slots=True)
class Offer:
    """Something that a user can do at a line."""

    line: int
    title: str
    command: Command
    argument: str | None = None
    """The text to accept, the label to give, or the title of the fix to make."""
    as_lens: bool = True


@dataclass(frozen=True, slots=True)
class Hint:
    """Text after the code of a line."""

    line: int
    text: str
    status: str = ""
    tooltip: str = ""
    accept: str | None = None
    """The text that a double click inserts."""
    below_block: bool = False
    """Whether it follows the statement that starts at `line`, however many lines that has."""


@dataclass(frozen=True, slots=True)
class Inset:
    """Several lines of text, to show below the statement at a line."""

    line: int
    title: str
    text: str
    accept: str | None = None


@dataclass(frozen=True, slots=True)
class Learned:
    """A formula that is the answer at a line, for hovers to explain."""

    line: int
    formula: Formula
    per: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Alphabet:
    """The names in the log that a line uses, for completion and renaming."""

    line: int
    names: tuple[str, ...]
    """Its propositions."""
    classes: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    complete: bool = True


Note = Offer | Hint | Inset | Learned | Alphabet | Problem
"""Each belongs to the block that holds its line."""


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    text: str = ""
    svg: str = ""


@dataclass(frozen=True, slots=True)
class Panel:
    title: str
    sections: tuple[Section, ...]
