"""A timeline in the terminal. Time runs downwards, with a column of dots for each subformula."""

from __future__ import annotations

from rich.text import Text

from tracelore.views.timeline import Timeline
from tracelore_cli.terminal import line, out, text

NARROWEST_STATE = 20


def show_timeline(view: Timeline, indent: str = "  ") -> None:
    place = str(view.place) if view.place.line else ""
    where = f" ({place})" if place and not view.title.startswith(view.place.source) else ""
    verdict = " holds" if view.blame is None else f" fails at step {view.step}:"
    line(indent, text(view.title, "heading"), text(where, "quiet"), verdict)
    if view.blame:
        line(indent, text(view.blame.reason))
    width = max(len(moment.steps) for moment in view.moments) + 2
    margin = indent + " " * (width + 2)
    room = max(NARROWEST_STATE, out.width - len(margin) - 2 * len(view.columns) - 16)
    for index, column in enumerate(view.columns):
        line(margin, Text("│ " * index + "┌ ", "quiet"), _cut(text(column, "formula"), room + 12))
    for moment in view.moments:
        if moment.skipped:
            line(margin, Text("┊ " * len(view.columns) + f" {moment.skipped:,} steps", "quiet"))
        style = "bad" if moment.failing else "unsure" if moment.note else ""
        line(
            indent,
            Text(f"{moment.steps:>{width}}  ", style or "quiet"),
            *(Text("● ", "good") if value else Text("· ", "quiet") for value in moment.values),
            " ",
            _cut(text(moment.text, style), room),
            Text(f"  ← {moment.note}" if moment.note else "", style),
        )


def _cut(words: Text, width: int) -> Text:
    words.truncate(width, overflow="ellipsis")
    return words
