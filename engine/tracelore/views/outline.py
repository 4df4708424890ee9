"""What a report says, apart from how it is drawn.

Each result is outlined once, in `reports/`. A terminal, a page and an editor's panel each draw any
outline, and each makes users' text safe. An outline is a block, None, or any nesting of lists and
generators of those. What is empty is not drawn, so a report needs few conditions:

    yield Banner("1 of 3 specs violated", "bad")
    yield Section("Accepted", (Line((Span("+ ", "good"), trace)) for trace in accepted))

A report takes `full`, which is false for a terminal, where it should fit a screen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

from tracelore_grammar.formula import Formula

if TYPE_CHECKING:
    from tracelore.logic.failures import Failures
    from tracelore.model.log import Log

Tone = Literal["", "good", "bad", "unsure", "quiet", "heading", "formula"]
Look = Literal[
    "plain", "flush", "answer", "card", "cards", "beside", "folded", "unfolded", "notes", "key"
]

MOST_ROWS = 1000
"""Of a table on a page."""

# The classes have no methods beyond what they need, since every command waits for them to be made.


@dataclass(eq=False, repr=False)
class Span:
    text: object
    tone: Tone = ""


class Badge(Span):
    """A verdict, which a page sets off."""


@dataclass(eq=False, repr=False)
class Under(Span):
    """The second line of a cell."""

    tone: Tone = "quiet"


@dataclass(eq=False, repr=False, kw_only=True)
class Case(Span):
    """A trace's name. On a page it opens the trace's timeline."""

    log: Log
    trace: int


@dataclass(eq=False, repr=False)
class Bar:
    """Full only at 1 and empty only at 0. In a page's table it has its percentage, and sorts."""

    share: float
    tone: Tone = ""


@dataclass(eq=False, repr=False)
class Chips:
    """Items that stay whole when the line wraps."""

    items: Sequence[str | Span]
    separator: str = ", "


Inline: TypeAlias = "str | int | Formula | Span | Bar | Chips | tuple[Inline, ...]"


@dataclass(eq=False, repr=False)
class Line:
    """A terminal never wraps it, so that a formula or a path can be copied whole."""

    text: Inline
    tone: Tone = ""


@dataclass(eq=False, repr=False)
class Paragraph(Line):
    lead: Inline = ""
    """Stands before the first row, and the other rows are indented as far, and by `hang`."""
    hang: int = 0


class Banner(Line):
    """The answer, or a doubt about it."""


@dataclass(eq=False, repr=False)
class Claim:
    """A formula and its meaning. A page leads with the meaning, and a terminal with the formula."""

    formula: Inline
    english: str = ""
    label: str = ""


@dataclass(eq=False, repr=False)
class Figures:
    """Each as "12 traces". A page has a tile for each, and a terminal the `sentence`."""

    figures: Sequence[str]
    sentence: Inline


@dataclass(eq=False, repr=False)
class Facts:
    named: Mapping[str, Inline]
    indent: int = 0

    @property
    def given(self) -> list[tuple[str, Inline]]:
        return [(name, fact) for name, fact in self.named.items() if plain(fact)]


@dataclass(eq=False, repr=False)
class Picture:
    svg: Callable[[], str]
    as_text: Outline
    """What a terminal shows in its place."""
    caption: Outline = None


@dataclass(eq=False, repr=False)
class Section:
    title: Inline
    content: Outline
    look: Look = "plain"
    """A terminal indents a titled section, unless it is `flush` or an `answer`."""


@dataclass(eq=False, repr=False)
class Table:
    """Whole numbers are set right, and sort as numbers. Cells past the headings are left out."""

    headings: Sequence[str]
    rows: Iterable[Sequence[Inline]]
    total: int
    _: KW_ONLY
    title: str = ""
    """For a page."""
    wide: int = 0
    """The column that takes the spare room."""
    most: int | None = None
    """How many rows a terminal shows."""
    rest: str = "--json lists all"
    matrix: bool = False
    """Its headings are names, and its order is fixed."""
    unwrapped: bool = False
    """A terminal gives each row one line, however long."""
    narrow: Outline = None
    """What a terminal shows if the table is too wide for it."""


@dataclass(eq=False, repr=False)
class Entry:
    """A rule, a spec or a method: a few lines in a terminal, and a row of a page's table."""

    mark: Inline
    content: Outline
    figures: Mapping[str, Inline] = field(default_factory=dict)
    """The row's other columns, by heading. A terminal leaves them out."""
    below: Outline = None
    about: Sequence[str] | None = None
    """A rule's propositions, by which a page finds it."""


@dataclass(eq=False, repr=False)
class Entries:
    headings: tuple[str, str]
    """Of the marks, if there are any, and of the content."""
    entries: Iterable[Entry]
    total: int
    title: str = ""
    """For a page."""
    spaced: bool = True
    """Whether a terminal sets off those of several lines."""
    hidden: Iterable[Entry] = ()
    """A page shows these only to somebody who searches."""


@dataclass(eq=False, repr=False)
class Cases:
    """Every trace that breaks a rule, with its step and reason. Only a page has room for them."""

    title: str
    rule: str
    formula: Formula
    failures: Failures
    rest: str = "--json lists all"


Block: TypeAlias = Line | Claim | Figures | Facts | Picture | Section | Table | Entries | Cases
Outline: TypeAlias = "Block | Iterable[Outline] | None"


def blocks(outline: Outline) -> Iterator[Block]:
    """Those that have something to show."""
    if isinstance(outline, Iterable):
        for part in outline:
            yield from blocks(part)
    elif isinstance(outline, Section):
        if content := list(blocks(outline.content)):
            yield replace(outline, content=content)
    elif isinstance(outline, Line):
        yield from [outline] * bool(outline.text)
    elif outline is not None and (not isinstance(outline, Table | Entries) or outline.total):
        yield outline


def advised(outline: Outline, spelling: Callable[[str], str]) -> Iterator[Block]:
    """With the flags that its plain lines advise respelled."""
    for block in blocks(outline):
        if isinstance(block, Section):
            block = replace(block, content=advised(block.content, spelling))
        elif isinstance(block, Line) and isinstance(block.text, str):
            block = replace(block, text=spelling(block.text))
        yield block


def spans(text: Inline) -> Iterator[Span | Bar | Chips]:
    if isinstance(text, tuple):
        for part in text:
            yield from spans(part)
    elif isinstance(text, Formula):
        yield Span(text, "formula")
    elif isinstance(text, str | int):
        yield Span(text if isinstance(text, str) else f"{text:,}")
    else:
        yield text


def plain(text: Inline) -> str:
    """Without tones and bars."""
    if isinstance(text, str):
        return text
    return "".join(
        part.separator.join(map(plain, part.items)) if isinstance(part, Chips) else str(part.text)
        for part in spans(text)
        if not isinstance(part, Bar)
    )
