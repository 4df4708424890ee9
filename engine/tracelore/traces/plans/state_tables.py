"""Plans as a table: a row for each step, with its action and the state before it.

plan,action,at(van),loaded(box)       a column of 0 and 1 is an atom, unknown where blank
1,"drive(van, a, b)",a,0              a column of text gives an atom its last argument
1,,b,0                                a row with no action is the last state
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from tracelore.htn.model import ROOT_TYPE, Atom, Domain
from tracelore.htn.plans import Corpus, PlacedPlan, PlanBuilder
from tracelore.model.column_names import plain
from tracelore.model.signals import is_blank, is_on, is_switch
from tracelore.traces.plans.plan_files import words_of
from tracelore.traces.plans.sexpressions import folded
from tracelore.traces.tables.table import Table
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Place, Problem, Severity

_ACTION = ("action", "operator", "op", "activity", "event")
_PLAN = tuple(
    name + ending
    for name in ("plan", "trace", "case", "episode", "run", "trajectory")
    for ending in ("", "id")
)
_STEP = ("step", "index", "t", "time", "timestep", "timestamp")
_ARGUMENT = re.compile(r"(arg|argument|param|parameter)s?\d*")
_ATOM = re.compile(r"\([^()]*\)|[^\s(),;{}\[\]]+(?:\([^()]*\))?")


def has_actions(table: Table) -> bool:
    return any(plain(name) in _ACTION for name in table.columns)


def read_state_table(table: Table) -> Corpus:
    return _StateTable(table).corpus()


def _words(text: str) -> Atom:
    return words_of(normalize("NFKC", text))


class _StateTable:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._columns = {name: own for name, own in table.columns.items() if own.present.any()}
        self._notes = list(table.notes)
        actions = self._take(_ACTION)
        if actions is None:
            message = 'a table of plans needs a column named "action", beside those of the state'
            raise InputError.at(Place(table.source, 1), message)
        self._plans, self._steps, self._listed = map(self._take, (_PLAN, _STEP, ["state"]))
        named = [name for name in self._columns if _ARGUMENT.fullmatch(plain(name))]
        cells = zip(actions, *(self._columns.pop(name).cells() for name in named), strict=True)
        self._calls = [_words(" ".join(row)) if row[0].strip() else () for row in cells]
        self._true: list[set[Atom]] = [set() for _ in actions]
        self._false: list[set[Atom]] = [set() for _ in actions]
        self._partial = [False] * len(actions)
        self._values: set[str] = set()
        for name in self._columns:
            self._read_column(name)
        for row, text in enumerate(self._listed or ()):
            self._true[row].update(filter(None, map(_words, _ATOM.findall(text))))
            self._partial[row] |= not text.strip()

    def corpus(self) -> Corpus:
        rows = defaultdict(list)
        for row in range(len(self._calls)):
            rows[normalize("NFKC", self._plans[row]) if self._plans else ""].append(row)
        ordered = {
            name: self._in_order(own)
            for name, own in rows.items()
            if any(self._calls[r] for r in own)
        }
        if idle := [name for name in rows if name not in ordered]:
            self._note(f'{counted(len(idle), "plan")} with no action left out, such as "{idle[0]}"')
        begins, ends = (any(not self._calls[own[i]] for own in ordered.values()) for i in (0, -1))
        if not (begins or ends):
            self._note(
                "each row is read as the state before its action; if it is the state after, "
                "start each plan with a row that has no action"
            )
        # An action changes only atoms over its arguments and constants.
        passed = {name for call in self._calls for name in call[1:]}
        seen = {name for atoms in (*self._true, *self._false) for a in atoms for name in a[1:]}
        constants = dict.fromkeys(sorted(seen - passed | self._values), ROOT_TYPE)
        plans = (self._plan(name, own, begins and not ends) for name, own in ordered.items())
        return Corpus(Domain(constants=constants), tuple(plans), tuple(self._notes))

    def _take(self, names: Iterable[str]) -> list[str] | None:
        found = (own for name in names for own in self._columns if plain(own) == name)
        return self._columns.pop(own).cells() if (own := next(found, None)) else None

    def _read_column(self, name: str) -> None:
        column, atom = self._columns[name], _words(name)
        if is_switch(column):
            for row, (on, blank) in enumerate(zip(is_on(column), is_blank(column), strict=True)):
                self._partial[row] |= bool(blank)
                (self._true if on else self._false)[row].update(() if blank else [atom])
        elif column.numbers is not None:
            self._note(f'the column "{name}" is left out, since actions here change no numbers')
        else:
            cells = [folded(cell) for cell in column.cells()]
            values = set(filter(None, cells))
            self._values |= values
            self._note(f'the column "{name}" is read as part of the state; remove it if it is not')
            for row, cell in enumerate(cells):
                self._partial[row] |= not cell
                for value in values if cell else ():
                    (self._true if value == cell else self._false)[row].add((*atom, value))

    def _in_order(self, rows: list[int]) -> list[int]:
        steps = self._steps
        if steps is None or not all(re.fullmatch(r"\d+\.?\d*", steps[row]) for row in rows):
            return rows
        return sorted(rows, key=lambda row: float(steps[row]))

    def _plan(self, name: str, rows: list[int], states_follow: bool) -> PlacedPlan:
        builder, places = PlanBuilder(), list(self._places(rows))
        for row, place in zip(rows, places, strict=True):
            if self._calls[row] and states_follow:
                builder.step(self._calls[row], place)
            true, false, partial = self._true[row], self._false[row], self._partial[row]
            if true or false or (self._listed and not partial):
                builder.observe(
                    frozenset(true), frozenset(false if partial else ()), not partial, place
                )
            if self._calls[row] and not states_follow:
                builder.step(self._calls[row], place)
        return builder.finish(name, places[0]._replace(end_line=places[-1].line))

    def _places(self, rows: Iterable[int]) -> Iterator[Place]:
        lines = (int(self._table.lines[row]) for row in rows)
        return (Place(self._table.source, line, 0, line) for line in lines)

    def _note(self, message: str) -> None:
        self._notes.append(Problem(message, Place(self._table.source), Severity.NOTE))
