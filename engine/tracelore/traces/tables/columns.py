"""Telling which columns of a table hold the case, the event, the time and the label."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.building import combined
from tracelore.model.column_names import find_column, plain, unknown_column
from tracelore.model.signals import is_switch
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.tables.labels import per_case
from tracelore.traces.tables.table import Roles, Table
from tracelore.traces.tables.times import CLOCK, LOOKS_LIKE_TIME
from tracelore.wording import listed
from tracelore_grammar.source import InputError

# Patterns over `plain` names, best first. Two columns that match the same one are ambiguous.
_ID = "(id|no|nr|num|number|key|name)?"
_CASE = (
    "caseconceptname",
    f"case{_ID}",
    f"(trace|run|session|episode|(process)?instance|sequence){_ID}",
    "(order|ticket|issue|req(uest)?|correlation|job|transaction|patient|incident|application|claim"
    f"|invoice|block|visit|trial|flow|process|test){_ID}",
)
_EVENT = (
    "conceptname",
    "(activity|event|action|task|step|operation)(name|type|label)?|eventaction",
    "name|type|op|state|status|message|msg",
)
_TIME = (
    "timetimestamp",
    "(event|complete)?(timestamp|time|datetime|date)(utc|s|ms|us|ns)?|ts|when|at",
    "(start|end|created|completed|finished|occurred|logged)(timestamp|time|date|at)?",
    "t|step|timestep|tick|cycle|seq|position|epoch",
)
_LABEL = ("(case)?label", "(case)?class")
_USUAL = re.compile("|".join((*_CASE, *_EVENT[:2], *_TIME[:2], *_LABEL)))
_SAMPLE = 50


def header_score(cells: Iterable[str], options: ReadOptions) -> int:
    """How many cells are usual column names, or ones that the user gave."""
    given = map(plain, [*options.case, options.label or "", *options.event, *options.time])
    names = set(map(plain, cells)) - {""}
    return len(names.intersection(given) | set(filter(_USUAL.fullmatch, names)))


def is_usual(name: str, *, as_signal: bool = False) -> bool:
    """Whether a column of this name might be given a role."""
    patterns = (*_CASE[:2], *_TIME[:2], *_LABEL) if as_signal else (_USUAL.pattern,)
    return any(re.fullmatch(pattern, plain(name)) for pattern in patterns)


def roles_of(table: Table, options: ReadOptions, *, alone: bool = True) -> Roles:
    """What the user said, then what the format says, then what the names suggest."""
    if table.roles is not None and table.roles.by_regex:
        options = replace(options, case=(), event=())
    given = Roles(
        case=tuple(filter(None, (_given(table, name) for name in options.case))),
        event=tuple(filter(None, (_given(table, name) for name in options.event))),
        time=tuple(filter(None, (_given(table, name) for name in options.time))),
        label=_given(table, options.label) if options.label else None,
    )
    if table.roles is not None:
        return Roles(
            given.case if options.case else table.roles.case,
            given.event if options.event or options.wide else table.roles.event,
            given.time if options.time else table.roles.time,
            given.label or (_usual_label(table.columns, table.traces) if table.traces else None),
        )
    roles = _Guesser(table, options, given).roles(alone)
    if roles != given or not roles.time:
        table.note(f"read with {_describe(roles)}")
    return roles


def cases_of(table: Table, names: Sequence[str]) -> Attribute:
    """Each row's case. Several columns make a compound one, such as `1+3`."""
    columns = [table.columns[name].distinct() for name in names]
    if len(columns) > 1:
        # Otherwise `a+b` and `c` would be the same case as `a` and `b+c`.
        columns = [
            column.map(lambda text: f'"{text}"' if "+" in text else text) for column in columns
        ]
    return combined(columns, "+").distinct()


def _given(table: Table, name: str) -> str | None:
    column = find_column(name, table.columns)
    if column is None and name != NONE:
        raise unknown_column(name, table.columns, table.error)
    return column


def _describe(roles: Roles) -> str:
    parts = [
        f"case {listed(roles.case)}" if roles.case else "a trace for each file",
        f"event {listed(roles.event)}" if roles.event else "a state for each row",
        f"time {listed(roles.time)}" if roles.time else "rows in file order",
    ]
    return ", ".join(parts + ([f'label "{roles.label}"'] if roles.label else []))


class _Guesser:
    def __init__(self, table: Table, options: ReadOptions, given: Roles) -> None:
        self.table, self.options, self.given = table, options, given
        taken = {*given.case, given.label, *given.event, *given.time}
        self.free = {name: column for name, column in table.columns.items() if name not in taken}

    def roles(self, alone: bool) -> Roles:
        roles, options = self.given, self.options
        if not options.case:
            case = self._take("case", _CASE, _can_be_case) or self._take("case", ["id"], _repeats)
            roles = replace(roles, case=(case,) if case else ())
        if not options.event and not options.wide:
            roles = replace(roles, event=self._event())
        if not options.time:
            roles = replace(roles, time=self._time())
        if not options.label and roles.case:
            roles = replace(roles, label=_usual_label(self.free, cases_of(self.table, roles.case)))
            self.free.pop(roles.label or "", None)
        if not (roles.event or options.event or options.wide or self._are_signals()):
            raise self._ask(
                "no column is named like events", "--event COLUMN, or --wide if each is a signal"
            )
        if not (roles.case or options.case or options.gap):
            self._check_one_trace(roles, alone)
        return roles

    def _event(self) -> tuple[str, ...]:
        # A step that is a number counts rows, and beside switches a "state" is one more signal.
        is_wide = self.options.prop or any(map(is_switch, self.free.values()))
        name = (
            self._take("event", _EVENT[:2], lambda column: column.numbers is None)
            or self._take(
                "event", [f"(?!step$){p}" for p in _EVENT[:2]], lambda c: not is_switch(c)
            )
            or self._take("event", ["message|msg"] if is_wide else _EVENT[2:])
        )
        return (name,) if name else ()

    def _time(self) -> tuple[str, ...]:
        by_plain = {plain(name): name for name in self.free}
        pair = tuple(by_plain[name] for name in ("date", "time") if name in by_plain)
        if len(pair) == 2 and all(map(CLOCK.fullmatch, self.free[pair[1]].values[:_SAMPLE])):
            del self.free[pair[0]], self.free[pair[1]]
            return pair
        name = (
            self._take("time", _TIME[:2], lambda column: bool(column.values))
            or self._take("time", [*_TIME[2:3], "(?!case).*"], _holds_dates)
            or self._take("time", _TIME[3:], lambda c: c.numbers is not None and not is_switch(c))
        )
        return (name,) if name else ()

    def _are_signals(self) -> bool:
        switches = [is_switch(column) for column in self.free.values()]
        rest = [c for c, switch in zip(self.free.values(), switches, strict=True) if not switch]
        plain_signals = any(switches) and all(c.numbers is not None or not c.values for c in rest)
        return plain_signals or bool(self.options.prop)

    def _check_one_trace(self, roles: Roles, alone: bool) -> None:
        """A file is one trace only if no column could be telling several apart."""
        ids = [name for name in self.free if re.search(r"(?i:(\b|_)(id|no|nr|key))$|I[dD]$", name)]
        texts = (c for c in self.free.values() if c.numbers is None and not is_switch(c))
        others = self.free if roles.event else not self.options.wide and any(texts)
        if alone and (ids or others):
            raise self._ask(
                "no column is named like cases", "--case COLUMN, or --case none for one trace"
            )

    def _take(
        self,
        role: str,
        patterns: Sequence[str],
        fits: Callable[[Attribute], bool] = lambda _: True,
    ) -> str | None:
        for pattern in patterns:
            named = [name for name in self.free if re.fullmatch(pattern, plain(name))]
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


def _can_be_case(column: Attribute) -> bool:
    return not (is_switch(column) and column.numbers is None and len(column.values) > 1)


def _repeats(column: Attribute) -> bool:
    return len(column.distinct().values) < len(column)


def _holds_dates(column: Attribute) -> bool:
    return (
        bool(column.values)
        and all(map(LOOKS_LIKE_TIME.search, filter(None, column.values[:_SAMPLE])))
        and all(len(value) < 50 for value in column.values[:_SAMPLE])
    )


def _same(one: Attribute, other: Attribute) -> bool:
    return np.array_equal(one.codes, other.codes) and list(one.values) == list(other.values)
