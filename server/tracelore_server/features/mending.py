"""Turns the fixes that problems carry into edits, and marks the name that each is about."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.fixes import Declaration, Fix, Respelling, Rewriting
from tracelore_grammar.mentions import Mention, Role
from tracelore_grammar.names import quote, write_value
from tracelore_grammar.source import Place, Problem
from tracelore_grammar.syntax import Span
from tracelore_server.draft import Draft
from tracelore_server.features.declaring import declaration
from tracelore_server.features.memo import mentions_in
from tracelore_server.features.renaming import respelling
from tracelore_server.text import Cursor, Edit

MOST_PROBLEMS = 20
"""A selection may cover thousands, and a menu shows a screenful."""


class Mend(NamedTuple):
    title: str
    edits: list[Edit]
    place: Place
    """Its problem's."""
    preferred: bool


def mends(draft: Draft, problems: Iterable[Problem], first: int, last: int) -> list[Mend]:
    """For the problems from one line to another. The same mend is offered once."""
    near = (p for p in problems if p.fixes and p.place.line <= last and first <= p.place.end_line)
    found: dict[tuple[Edit, ...], Mend] = {}
    for problem in islice(near, MOST_PROBLEMS):
        for fix in problem.fixes:
            title, edits = _carried_out(draft, problem.place, fix)
            if edits:
                preferred = not isinstance(fix, Declaration)
                found.setdefault(tuple(edits), Mend(title, edits, problem.place, preferred))
    return list(found.values())


def at_the_name(block: Block, problem: Problem) -> Problem:
    """The engine knows which statement has a wrong name, but not where in it."""
    for fix in problem.fixes:
        if not isinstance(fix, Rewriting):
            mentions = _mentions(block, problem.place, fix.name)
            words = (span for span, _ in _in_options(block, fix.name, ""))
            if span := mentions[0].span if mentions else next(words, None):
                return replace(problem, place=block.place(span))
    return problem


def _carried_out(draft: Draft, place: Place, fix: Fix) -> tuple[str, list[Edit]]:
    _, block, start = draft.spot(Cursor(place.line, place.column))
    if isinstance(fix, Rewriting):
        span = Span(fix.start, fix.end).shifted(start)
        return _title(block.text[slice(*span)], fix.text), [Edit.within(block, span, fix.text)]
    mentions = _mentions(block, place, fix.name)
    if isinstance(fix, Respelling):
        edits = [respelling(block, mention, fix.meant) for mention in mentions]
        in_options = [edit for _, edit in _in_options(block, fix.name, fix.meant)]
        return _title(fix.name, fix.meant), edits or in_options[:1]
    return declaration(draft, block, mentions[0], fix.kind) if mentions else ("", [])


def _title(old: str, new: str) -> str:
    old, new = (text if '"' in text else quote(text) if text else "" for text in (old, new))
    return f"Change {old} to {new}" if old and new else f"Add {new}" if new else f"Remove {old}"


def _mentions(block: Block, place: Place, name: str) -> list[Mention]:
    """Those of the statement that mean what the name does at the place: that one first."""
    if any(_covers(block.place(each.span), place) for each in _settings(block)):
        return []
    named = [mention for mention in mentions_in(block) if mention.name == name]
    named.sort(key=lambda m: (not _covers(place, block.place(m.span)), m.role is Role.TITLE))
    return [mention for mention in named if mention.role is named[0].role]


def _in_options(block: Block, name: str, meant: str) -> Iterator[tuple[Span, Edit]]:
    """Where the name is an option's, or a word of its value or of a path, with the edit."""
    word = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w./-])")
    values: list[tuple[Span, str, Callable[[str], str]]] = []
    for setting in _settings(block):
        start, end = setting.span
        if setting.name == name:
            span = Span(start, start + len(name))
            yield span, Edit.within(block, span, meant)
        written = block.text[start:end].partition("=")[2].lstrip()
        values.append((Span(end - len(written), end), setting.value, write_value))
    if isinstance(block.statement, syntax.Use):
        values.append((block.statement.path.span, block.statement.path.text, quote))
    for span, value, write in values:
        if found := word.search(value):
            mended = write(value[: found.start()] + meant + value[found.end() :])
            as_written = word.search(block.text, *span)
            yield Span(*as_written.span()) if as_written else span, Edit.within(block, span, mended)


def _settings(block: Block) -> tuple[syntax.Setting, ...]:
    return getattr(block.statement, "settings", ())


def _covers(outer: Place, inner: Place) -> bool:
    return outer[1:3] <= inner[1:3] and inner[3:] <= outer[3:]
