"""Telling which columns of a table hold the case, the event, the time and the label."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.building import combined
from tracelore.model.column_names import find_column, plain, unknown_column
from tracelore.model.numbers import read_number
from tracelore.model.signals import is_switch
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.tables.labels import per_case
from tracelore.traces.tables.lists import SEQUENCE_NAMES
from tracelore.traces.tables.table import Roles, Table, first
from tracelore.traces.tables.time_columns import COUNTERS, UNIT_WORDS, date_and_clock, holds_dates
from tracelore.wording import listed, shortened
from tracelore_grammar.source import InputError

# Patterns over `plain` names, best first. Two columns that match the same one are ambiguous.
_ID = "(id|no|nr|num|number|key|name)"
# Words for a case that may as well name a signal or a measurement.
_RUNS = "run|session|(process)?instance|sequence"
_THINGS = (
    "order|ticket|issue|req(uest)?|correlation|job|transaction|patient|incident|application|claim"
    "|invoice|block|visit|trial|flow|process|test"
)
_VAGUE = f"id|{_RUNS}|{_THINGS}"
_CASE = ("caseconceptname", f"case{_ID}?", f"(trace|episode|{_RUNS}){_ID}?", f"({_THINGS}){_ID}?")
_EVENT = (
    "conceptname|ocelactivity",
    "(activity|event|action|task|step|operation)(name|type|label)?|eventaction",
    "name|type|op|state|status|message|msg",
)
_TIME = (
    "timetimestamps?|oceltimestamp|traceposition",
    f"(event|complete)?(timestamp|time|datetime|date)(utc|{UNIT_WORDS})?|ts|when|at",
    "(start|end|created|completed|finished|occurred|logged)(timestamp|time|date|at)?",
    f"t(ns|us|ms|s)?|elapsed({UNIT_WORDS})?|timestep|tick|cycle|epoch|{COUNTERS}",
)
_LABEL = ("(case)?label", "(case)?class")
_NAMES_REMEMBERED = 1024  # since each file of a folder asks the same questions
_USUAL = re.compile("|".join((*_CASE, *_EVENT[:2], *_TIME[:2], *_LABEL)))


def header_scores(rows: Sequence[Sequence[str]], options: ReadOptions) -> list[int]:
    """How many cells of each row are usual column names, or ones that the user gave."""
    given = {*map(plain, [*options.case, options.label or "", *options.event, *options.time])}
    # Times and numbers are spared a look.
    digits = "" if any(name[:1].isdigit() for name in given) else "0123456789"
    cells = {cell for cell in chain.from_iterable(rows) if cell and cell[0] not in digits}
    known = {c: name for c in cells if (name := plain(c)) and (name in given or _is_usual(name))}
    lacks_any = known.keys().isdisjoint
    return [0 if lacks_any(row) else len({known[c] for c in row if c in known}) for row in rows]


@lru_cache(_NAMES_REMEMBERED)
def _is_usual(name: str) -> bool:
    return bool(_USUAL.fullmatch(name))


@lru_cache(_NAMES_REMEMBERED)
def names_matching(patterns: tuple[str, ...], names: tuple[str, ...]) -> list[list[str]]:
    """For each pattern that some match, those names."""
    found = ([name for name in names if re.fullmatch(own, plain(name))] for own in patterns)
    return list(filter(None, found))


def is_event_name(name: str, *, surely: bool) -> bool:
    return any(re.fullmatch(pattern, plain(name)) for pattern in _EVENT[: 2 if surely else None])


def is_label_name(name: str) -> bool:
    return any(re.fullmatch(pattern, plain(name)) for pattern in _LABEL)


def may_get_a_role(name: str, column: Attribute) -> bool:
    """Whether this column would compete with those named `case`, `event` and `time`."""
    patterns = (*_CASE[:2], *_EVENT[:2], *_TIME[:2], *_LABEL, "message|msg")
    return any(re.fullmatch(p, plain(name)) for p in patterns) or (
        not is_switch(column)
        and (is_time_name(name) or holds_dates(column) or _counts_from_1970(column))
    )


def may_be_time(name: str, options: ReadOptions) -> bool:
    """Told from the name alone, so that a reader can parse the column as numbers at once."""
    if options.time:
        return plain(name) in map(plain, options.time)
    return is_time_name(name) and plain(name) not in map(plain, (*options.case, *options.event))


def is_time_name(name: str) -> bool:
    return any(re.fullmatch(pattern, plain(name)) for pattern in (*_TIME[:2], _TIME[3]))


def roles_of(
    table: Table, options: ReadOptions, *, alone: bool = True, reserved: Collection[str | None] = ()
) -> Roles:
    """What the user said, then what the format says, then what the names suggest.

    A table that is not `alone` may be one trace of many. `reserved` columns are never guessed.
    """
    if table.roles is not None and table.roles.by_regex:
        options = replace(options, case=(), event=())
    given = Roles(
        case=tuple(filter(None, (_given(table, name) for name in options.case))),
        event=tuple(filter(None, (_given(table, name) for name in options.event))),
        time=tuple(filter(None, (_given(table, name) for name in options.time))),
        label=_given(table, options.label) if options.label else None,
    )
    if table.roles is not None:
        usual = None if table.traces is None else _usual_label(table.columns, table.traces)
        return Roles(
            given.case if options.case else table.roles.case,
            given.event if options.event or options.wide else table.roles.event,
            given.time if options.time else table.roles.time,
            given.label if options.label else table.roles.label or usual,
        )
    roles = _Guesser(table, options, given, reserved).roles(alone)
    if roles != given or not roles.time:
        table.note(f"read with {_describe(roles)}")
    return roles


def cases_of(table: Table, names: Sequence[str]) -> Attribute:
    """Each row's case. Several columns make a compound one, such as `1+3`."""
    columns = [table.columns[name].pruned().distinct() for name in names]
    if len(columns) > 1:
        # Otherwise `a+b` and `c` would be the same case as `a` and `b+c`.
        columns = [
            column.map(lambda text: f'"{text}"' if "+" in text else text) for column in columns
        ]
    return combined(columns, "+").distinct()


def _given(table: Table, name: str) -> str | None:
    column = find_column(name, table.columns)
    if column is None and name.isdecimal() and 0 < int(name[:9]) <= len(table.columns):
        return list(table.columns)[int(name) - 1]
    if column is None and name != NONE:
        raise unknown_column(name, table.columns, table.error)
    return column


@lru_cache(_NAMES_REMEMBERED)
def _describe(roles: Roles) -> str:
    parts = [
        f"case {listed(roles.case)}" if roles.case else "a trace for each file",
        f"event {listed(roles.event)}" if roles.event else "a state for each row",
        f"time {listed(roles.time)}" if roles.time else "rows in file order",
    ]
    return ", ".join(parts + ([f'label "{roles.label}"'] if roles.label else []))


class _Guesser:
    def __init__(
        self, table: Table, options: ReadOptions, given: Roles, reserved: Collection[str | None]
    ) -> None:
        self.table, self.options, self.given = table, options, given
        taken = {*given.case, given.label, *given.event, *given.time, *reserved}
        self.free = {name: column for name, column in table.columns.items() if name not in taken}

    def roles(self, alone: bool) -> Roles:
        roles, options = self.given, self.options
        if not options.event and not options.wide:
            roles = replace(roles, event=self._event())
        if not options.time:
            roles = replace(roles, time=self._time())
        if not options.case:
            roles = replace(roles, case=self._case(roles))
        if not options.label and roles.case:
            roles = replace(roles, label=_usual_label(self.free, cases_of(self.table, roles.case)))
            self.free.pop(roles.label or "", None)
        if not (roles.event or options.event or options.wide or self._are_signals()):
            raise self._ask(
                f"no column is named like events{self._stray_text()}",
                "--event COLUMN (a name or a number), or --wide if each is a signal",
            )
        if not (roles.case or options.case or options.gap):
            self._check_one_trace(roles, alone)
        return roles

    def _case(self, roles: Roles) -> tuple[str, ...]:
        if not names_matching((*_CASE, _VAGUE), tuple(self.free)):
            return ()
        vague = [
            name
            for name, column in self.free.items()
            if re.fullmatch(_VAGUE, plain(name))
            or (re.fullmatch("|".join(_CASE[2:]), plain(name)) and is_switch(column))
        ]
        is_sure = any(re.fullmatch(p, plain(name)) for p in _CASE[:2] for name in self.free)
        unfit = {
            name: self.free.pop(name)
            for name in vague
            if is_sure or not self._names_cases(name, roles)
        }
        name = self._take("case", _CASE, _can_be_case) or self._take("case", ["id"], _repeats)
        self.free |= unfit
        return (name,) if name else ()

    def _names_cases(self, name: str, roles: Roles) -> bool:
        """Whether a column such as `req`, `run` or `flow` is the case, and not a signal."""
        column, is_run = self.free[name], bool(re.fullmatch(_RUNS, plain(name)))
        numbers, is_id = column.numbers, not re.fullmatch(_VAGUE, plain(name))
        if numbers is None:
            return bool(roles.event) or not is_switch(column)
        if (numbers[column.present] % 1 > 0).any():
            return False
        if roles.event:
            return True
        if not column.present.all():
            return False
        blocks = 1 + np.count_nonzero(np.diff(numbers))
        in_blocks = blocks == len(np.unique(numbers))
        if is_id:
            if in_blocks:
                return True
        elif is_switch(column):
            if not (is_run and in_blocks):
                return False
            if blocks == 1:
                return True
        elif in_blocks and blocks < len(column):
            return True
        # Cases that are told apart by nothing else have the same times.
        if roles.time and _repeats(self.table.columns[roles.time[-1]]):
            return True
        if not is_switch(column) and (in_blocks or is_run):
            return is_run
        raise self._ask(f'"{name}" may be the case or a signal', f"--case {name} or --case none")

    def _event(self) -> tuple[str, ...]:
        # A step that is a number counts rows, and beside switches a "state" is one more signal.
        signals = [name for name, column in self.free.items() if _may_be_signal(name, column)]
        is_wide = self.options.prop or any(
            self.free[name].values[1:] or self.free[name].numbers is None for name in signals
        )
        name = (
            self._take("event", _EVENT[:2], lambda c: c.numbers is None and not _is_boolean(c))
            or self._take(
                "event", [f"(?!step$)({p})" for p in _EVENT[:2]], lambda c: not is_switch(c)
            )
            or self._take("event", [_EVENT[0], "event|activity"], lambda _: len(signals) == 1)
            or self._take(
                "event",
                ["message|msg"] if is_wide else _EVENT[2:],
                lambda c: c.numbers is None or not is_switch(c),
            )
            or self._take(
                "event",
                [f"(?!seq)({SEQUENCE_NAMES})"],
                lambda c: c.numbers is None and not is_switch(c),
            )
        )
        return (name,) if name else ()

    def _time(self) -> tuple[str, ...]:
        if parts := date_and_clock(self.free):
            self.free = {name: c for name, c in self.free.items() if name not in parts}
            return parts
        name = (
            self._take("time", _TIME[:2], lambda c: bool(c.values) and not is_switch(c))
            or self._take("time", [f"(?!ts$|when|at)({p})" for p in _TIME[:2]], is_switch)
            or self._take("time", [*_TIME[2:3], "(?!case).*"], holds_dates)
            or self._take("time", _TIME[2:3], _counts_from_1970)
            or self._take("time", _TIME[3:], lambda c: c.numbers is not None and not is_switch(c))
        )
        return (name,) if name else ()

    def _are_signals(self) -> bool:
        switches = [is_switch(column) for column in self.free.values()]
        rest = [c for c, switch in zip(self.free.values(), switches, strict=True) if not switch]
        plain_signals = any(switches) and all(c.numbers is not None or not c.values for c in rest)
        return plain_signals or bool(self.options.prop)

    def _stray_text(self) -> str:
        """What keeps a table with some signals from being read as signals."""
        others = {name: column for name, column in self.free.items() if not is_switch(column)}
        for name, column in others.items() if len(others) < len(self.free) else ():
            for text in (cell for cell in column.values if read_number(cell) is None):
                line = self.table.place(first(column.equals(text))).line
                where = f" on line {line}" if line else ""
                return f', and "{name}" is no signal, since it holds "{shortened(text, 30)}"{where}'
        return ""

    def _check_one_trace(self, roles: Roles, alone: bool) -> None:
        """A file is one trace only if no column could be telling several apart."""
        if not alone:
            return
        named = (
            name for name in self.free if re.search(r"(?i:(\b|_)(id|no|nr|key))$|I[dD]$", name)
        )
        ids = [name for name in named if plain(name) != "id" or not is_switch(self.free[name])]
        texts = (c for c in self.free.values() if c.numbers is None and not is_switch(c))
        others = self.free if roles.event else not self.options.wide and any(texts)
        if ids or others:
            raise self._ask(
                "no column is named like cases", "--case COLUMN, or --case none for one trace"
            )

    def _take(
        self,
        role: str,
        patterns: Sequence[str],
        fits: Callable[[Attribute], bool] = lambda _: True,
    ) -> str | None:
        for named in names_matching(tuple(patterns), tuple(self.free)):
            found = [name for name in named if fits(self.free[name])]
            if not all(_same(self.free[found[0]], self.free[name]) for name in found[1:]):
                raise self._ask(f"{listed(found)} could each be the {role}", f"--{role} COLUMN")
            if found:
                del self.free[found[0]]
                return found[0]
        return None

    def _ask(self, cause: str, flag: str) -> InputError:
        return self.table.error(
            f"{cause}; give {flag}. The columns are {listed(self.table.columns)}"
        )


def _usual_label(columns: Mapping[str, Attribute], cases: Attribute) -> str | None:
    """A column named as labels are, if each case has one value in it."""
    named = (name for pattern in _LABEL for name in columns if re.fullmatch(pattern, plain(name)))
    name = next(named, None)
    if name is None or not columns[name].values:
        return None
    return None if per_case(columns[name].distinct(), cases.distinct())[1].any() else name


def _may_be_signal(name: str, column: Attribute) -> bool:
    if not is_switch(column):
        return False
    if re.fullmatch(_VAGUE, plain(name)):
        return len(column.values) > 1
    roles = (*_CASE, *_LABEL, "[ptu]id")
    return not any(re.fullmatch(role, plain(name)) for role in roles)


def _is_boolean(column: Attribute) -> bool:
    """`on` and `off` are fair names for events, and these are not."""
    return is_switch(column) and {*map(str.casefold, column.values)} <= {"true", "false"}


def _can_be_case(column: Attribute) -> bool:
    return not (is_switch(column) and column.numbers is None and len(column.values) > 1)


def _counts_from_1970(column: Attribute) -> bool:
    return bool(column.values) and bool(re.fullmatch(r"1\d{9}(\d{3})*(\.\d+)?", column.values[0]))


def _repeats(column: Attribute) -> bool:
    return len(column.distinct().values) < len(column)


def _same(one: Attribute, other: Attribute) -> bool:
    return np.array_equal(one.codes, other.codes) and list(one.values) == list(other.values)
