"""Reads the steps of interleaved cases from lines of text, one at a time and as they arrive."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, repeat
from typing import Any

from tracelore.logic.options import StreamOptions
from tracelore.model.attribute import tidy
from tracelore.model.log import State
from tracelore.traces.comparisons import Comparisons
from tracelore.traces.formats.dialect import find_layout
from tracelore.traces.formats.documents import flatten
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.tables.columns import roles_of
from tracelore.traces.tables.table import Table
from tracelore.wording import listed
from tracelore_grammar import syntax
from tracelore_grammar.names import split_atom
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError, Place
from tracelore_grammar.tokens import STRING

TEXTS_KEPT = 1 << 17

Steps = Iterator[tuple[str, State]]
Numbered = Iterable[tuple[int, str]]
RoleFinder = Callable[[list[str], Place], tuple[str | None, str]]

_CASE = re.compile(rf'\s*+((?>{STRING})\s*|[^{{"#]+?):(?:\s|(?=\{{))')
_NOT_SEPARATORS = re.compile(rf"\{{.*\}}|\w\(.*\)|#.*|{STRING}")


def read_steps(
    lines: Iterable[str],
    source: str,
    options: StreamOptions,
    names: Collection[str],
    comparisons: Comparisons | None = None,
) -> Steps:
    """`names` are those that the specs use. If some have spaces, a bare line is one event."""
    lines, blank = iter(lines), 0
    for head in lines:
        if head.strip():
            break
        blank += 1
    else:
        return iter(())
    comparisons = Comparisons(names) if comparisons is None else comparisons
    roles, start = partial(_roles, options=options), Place(source, blank + 1)
    numbered = enumerate(chain([head], lines), blank + 1)
    match options.format or _format_of(head, options, names):
        case "csv":
            return _table_steps(head, lines, start, options, comparisons)
        case "jsonl":
            return _json_steps(numbered, source, roles, comparisons)
        case "events":
            return _line_steps(numbered, source, _one_event)
    if not options.format and "{" not in head:
        comparisons.require((), start, "send CSV or JSON Lines, or states with --format lore")
    spaced = not options.format and any(" " in split_atom(name)[0] for name in names)
    return _line_steps(numbered, source, _event_or_states if spaced else _states)


def _format_of(head: str, options: StreamOptions, names: Collection[str]) -> str:
    if re.match(r'\s*\{\s*"[^"]*"\s*:', head):
        return "jsonl"
    has_cells = re.search(r"[,;\t]", _NOT_SEPARATORS.sub("", head).strip())
    is_header = has_cells and ": " not in head and head.strip() not in names
    return "csv" if is_header or options.case or options.event else "lore"


def _line_steps(
    lines: Numbered, source: str, read: Callable[[str], tuple[syntax.Run, ...]]
) -> Steps:
    # Most lines repeat a case and a text that have been read before, and need no parsing.
    known: dict[str, State] = {}
    known_cases: set[str] = set()
    for number, line in lines:
        written, _, text = line.rpartition(": ")
        if (state := known.get(text)) is not None and written in known_cases:
            yield written, state
            continue
        if len(known) + len(known_cases) > TEXTS_KEPT:
            known, known_cases = {}, set()
        case, text = _split_case(line)
        if case == written:
            known_cases.add(case)
        if (state := known.get(text)) is not None:
            yield case, state
            continue
        try:
            runs = read(text)
        except InputError as error:
            raise InputError.at(Place(source, number), str(error)) from None
        if len(runs) == 1 and runs[0].times == 1:
            known[text] = runs[0].state
        for run in runs:
            yield from repeat((case, run.state), run.times)


def _split_case(line: str) -> tuple[str, str]:
    if not (found := _CASE.match(line)):
        return "", line
    return found[1].rstrip().strip('"'), line[found.end() :]


def _one_event(text: str) -> tuple[syntax.Run, ...]:
    return (syntax.Run(_event(text), 1),) if text.strip() else ()


def _event_or_states(text: str) -> tuple[syntax.Run, ...]:
    return _states(text) if text.lstrip().startswith(("{", '"', "#")) else _one_event(text)


def _states(text: str) -> tuple[syntax.Run, ...]:
    if text.lstrip()[:1] in ("", "#"):
        return ()
    document = parse_document(f"+ case: {text}")
    if document.problems:
        remedy = "(with --format events, any line is one event)"
        raise InputError.because(f"{document.problems[0].message} {remedy}")
    return document.statements(syntax.TraceLine)[0][1].runs


@lru_cache(TEXTS_KEPT)
def _event(text: str) -> State:
    return frozenset([tidy(text)])


def _table_steps(
    head: str, lines: Iterator[str], start: Place, options: StreamOptions, comparisons: Comparisons
) -> Steps:
    layout = find_layout(head, _read_options(options))
    if layout is None:
        raise InputError.at(start, "this is no header; name the columns in the first line")
    case_name, event_name = _roles(layout.header, start, options)
    comparisons.require(layout.header, start, f"the columns are {listed(layout.header)}")
    compares = bool(comparisons)
    case_at = layout.header.index(case_name) if case_name else None
    event_at = layout.header.index(event_name)
    rows = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True)
    try:
        for row in rows:
            if len(row) == len(layout.header) and row[event_at].strip():
                case, state = "" if case_at is None else row[case_at].strip(), _event(row[event_at])
                if compares:
                    place = start._replace(line=start.line + rows.line_num)
                    state |= comparisons.holding(dict(zip(layout.header, row, strict=True)), place)
                if case or case_at is None:
                    yield case, state
                    continue
            if any(map(str.strip, row)):
                raise csv.Error(f"a row needs {len(layout.header)} cells, with a case and an event")
    except csv.Error as error:
        raise InputError.at(start._replace(line=start.line + rows.line_num), str(error)) from None


def _json_steps(
    lines: Numbered, source: str, find_roles: RoleFinder, comparisons: Comparisons
) -> Steps:
    # Numbers stay text, so that the case 7 is the case "7".
    scan = json.JSONDecoder(parse_int=str, parse_float=str).decode
    roles, compares, is_nested = None, bool(comparisons), False
    for number, line in lines:
        if line.isspace():
            continue
        try:
            record = scan(line)
            if roles is None:
                plain = [key for key, value in record.items() if not isinstance(value, dict)]
                roles = find_roles(
                    [*dict.fromkeys([*plain, *flatten(record)])], Place(source, number)
                )
                is_nested = any(role and role not in record for role in roles)
            fields = flatten(record) | record if is_nested else record
            case, state = (
                fields[roles[0]].strip() if roles[0] else "",
                _json_state(fields[roles[1]]),
            )
            if compares:
                state |= comparisons.holding(flatten(record), Place(source, number))
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            wanted = f" with {listed(filter(None, roles))}" if roles else ""
            message = f"each line must be one JSON object{wanted}; an event is text or a list of it"
            raise InputError.at(Place(source, number), message) from None
        yield case, state


def _json_state(value: Any) -> State:
    return frozenset(map(tidy, value)) if isinstance(value, list) else _event(value)


def _roles(columns: list[str], place: Place, options: StreamOptions) -> tuple[str | None, str]:
    """The case's column and the event's, told as for a table in a file."""
    table = Table.of_records(place.source, [(place.line, dict.fromkeys(columns, "text"))])
    try:
        roles = roles_of(table, replace(_read_options(options), time=(NONE,), label=NONE))
    except InputError as error:
        # A stream cannot be a table of signals, so that remedy does not apply.
        message = re.sub(r", or --wide[^.]*", "", error.problems[0].message)
        raise InputError.at(place, message) from None
    if not roles.event:
        raise InputError.at(place, "a stream needs events; give --event COLUMN")
    return next(iter(roles.case), None), roles.event[0]


def _read_options(options: StreamOptions) -> ReadOptions:
    return ReadOptions(
        case=(options.case,) if options.case else (),
        event=(options.event,) if options.event else (),
    )
