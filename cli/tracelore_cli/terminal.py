"""The one look of every report. Reports go to standard output, all else to standard error."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text
from rich.theme import Theme

from tracelore_grammar.names import escape_unprintable
from tracelore_grammar.source import Problem

if TYPE_CHECKING:
    from rich.table import Table

THEME = Theme(
    {
        "heading": "bold",
        "formula": "bold cyan",
        "good": "green",
        "bad": "red",
        "unsure": "yellow",
        "quiet": "dim",
        "error": "bold red",
        "warning": "yellow",
        "note": "dim",
    }
)

# Markup, emoji codes and highlighting are off, so that users' text stays text.
out = Console(theme=THEME, markup=False, emoji=False, highlight=False)
err = Console(theme=THEME, markup=False, emoji=False, highlight=False, stderr=True)


def text(value: object, style: str = "") -> Text:
    """Anything that came from a user, made safe to show."""
    return Text(escape_unprintable(str(value)), style)


def line(*parts: Text | str) -> None:
    """Print without wrapping, so that a formula or path can be copied whole."""
    out.print(Text.assemble(*parts), soft_wrap=True)


def table(*columns: str, numeric: Iterable[str] = ()) -> Table:
    from rich.table import Table

    result = Table(box=None, pad_edge=False, header_style="quiet")
    for column in columns:
        result.add_column(column, justify="right" if column in numeric else "left", overflow="fold")
    return result


def show_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        place, severity = str(problem.place), problem.severity.value
        parts = [text(f"{place}: " if place else "", "heading"), Text(f"{severity}: ", severity)]
        # A pipe gets one line for each, and a terminal breaks between words.
        err.print(Text.assemble(*parts, text(problem.message)), soft_wrap=not err.is_terminal)
