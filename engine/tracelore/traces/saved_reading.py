"""The lines of a rules file that say how to read a log.

read case=req prop="slow=ms > 500"
event token_verified: "INFO req=<#> token verified for <#user>"
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from tracelore.model.reading import Reading
from tracelore.options import describe, from_file
from tracelore.traces.options import ReadOptions
from tracelore_grammar.names import quote, write_name, write_value
from tracelore_grammar.source import NOWHERE, InputError

if TYPE_CHECKING:
    from tracelore_grammar.document import Document

# Labels say what today's traces are, and `check` uses them only when asked. A templates file is
# saved as `event` lines.
_NOT_SAVED = ("label", "positive", "templates")
_LINE_LENGTH = 100


def settings_of(options: ReadOptions) -> tuple[tuple[str, str], ...]:
    """The options that were given, as far as they bear on another log."""
    return tuple(_settings(options))


def options_under(saved: Reading, given: ReadOptions) -> ReadOptions:
    """The saved options, where none are given. A given `prop` adds to the saved ones."""
    own = from_file(ReadOptions, [(name, text, NOWHERE) for name, text in saved.settings])
    if saved.templates and not own.unstamped:  # no guess, which another log might make otherwise
        own = replace(own, unstamped="join")
    changes = {
        info.field: getattr(own, info.field)
        for info in describe(ReadOptions).values()
        if getattr(given, info.field) == info.default
    }
    redefined = set(map(_defined_name, given.prop))
    kept = (prop for prop in own.prop if _defined_name(prop) not in redefined)
    return replace(replace(given, **changes), prop=(*kept, *given.prop))


def reading_of(document: Document) -> Reading:
    from tracelore_grammar.syntax import EventLine, ReadLine

    settings = [
        setting
        for block, line in document.statements(ReadLine)
        for setting in block.settings(line.settings)
    ]
    from_file(ReadOptions, settings)
    for name, _, place in settings:
        if name in _NOT_SAVED:
            raise InputError.at(place, f"{name} belongs to one log; put it on a use line")
    events = (line for _, line in document.statements(EventLine))
    return Reading(
        tuple((name, text) for name, text, _ in settings),
        tuple((line.name.text, text.text) for line in events for text in line.templates),
    )


def joined_readings(readings: Iterable[Reading]) -> Reading:
    """For several files of rules, which are checked against one log."""
    settings: dict[str, Sequence[tuple[str, str]]] = {}
    names: dict[str, str] = {}
    for reading in readings:
        for subject, group in groupby(sorted(reading.settings, key=_subject), _subject):
            if settings.setdefault(subject, own := list(group)) != own:
                raise _disagreement(subject)
        for name, text in reading.templates:
            if names.setdefault(text, name) != name:
                raise _disagreement(f"the name of {quote(text)}")
    return Reading(
        tuple(setting for group in settings.values() for setting in group),
        tuple((name, text) for text, name in names.items()),
    )


def reading_lines(reading: Reading) -> list[str]:
    rows = ["read"]
    for setting in (f"{name}={write_value(text)}" for name, text in reading.settings):
        if "=" in rows[-1] and len(rows[-1]) + len(setting) >= _LINE_LENGTH:
            rows.append("   ")
        rows[-1] += f" {setting}"
    texts: dict[str, list[str]] = {}
    for name, text in sorted(reading.templates):
        texts.setdefault(name, []).append(quote(text))
    return [
        *(rows if reading.settings else []),
        *(f"event {write_name(name)}: " + ",\n    ".join(own) for name, own in texts.items()),
    ]


def _settings(options: ReadOptions) -> Iterator[tuple[str, str]]:
    for name, info in describe(ReadOptions).items():
        value = getattr(options, info.field)
        if info.in_files and name not in _NOT_SAVED and value != info.default:
            for one in value if info.repeats else [value]:
                yield name, str(one).lower() if info.kind is bool else str(one)


def _defined_name(prop: str) -> str:
    return prop.partition("=")[0].strip()


def _subject(setting: tuple[str, str]) -> str:
    name, text = setting
    return f"prop {_defined_name(text)}" if name == "prop" else name


def _disagreement(subject: str) -> InputError:
    return InputError.because(
        f"these files of rules read a log in different ways, as to {subject}; "
        "check with one file at a time"
    )
