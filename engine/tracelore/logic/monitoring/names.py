"""The names in a stream, held to those of the specs as `check` holds a log's."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tracelore.logic import vocabulary
from tracelore.logic.options import MonitorOptions
from tracelore.model.arrivals import Arrivals
from tracelore.model.attribute import Attribute
from tracelore.model.column_names import find_column, unknown_column
from tracelore.model.log import State
from tracelore.model.spec import Spec
from tracelore_grammar.names import quote, write_state
from tracelore_grammar.source import InputError, Place, Problem, refuse_errors

# A stream may have a new name at every step. These many are enough to suggest one, or to report.
NAMES_KEPT = 10_000
_STATES_KEPT = 1 << 16


class Names:
    def __init__(
        self,
        specs: Sequence[Spec],
        declared: Collection[str],
        allow_new: bool,
        options: MonitorOptions,
    ) -> None:
        refuse_errors(vocabulary.others_operators(specs, declared))
        self._specs, self._declared, self._one_event = specs, frozenset(declared), options.one_event
        self._seeks_new = bool(declared) and not allow_new
        self._named = {name for spec in specs for name in spec.formula.propositions()}
        self._named.update(options.end)
        self._tests = vocabulary.comparisons_in(specs, declared)
        refuse_looking_back(self._tests)
        self._measured: set[str] = set()
        self._columns: set[str] = set()
        self._states: set[State] = set()
        self.seen: set[str] = set()
        """The specs' propositions that have occurred, and the first few thousand others."""
        self.new_events: set[str] = set()

    def novelties(self, arrivals: Arrivals) -> list[tuple[int, str]]:
        """The events that are neither declared nor reported yet, each with its first row."""
        states = set(arrivals.states) - self._states
        if not states:
            return []
        self._states = states if len(self._states) > _STATES_KEPT else self._states | states
        if self._one_event and (several := next((s for s in states if len(s) > 1), None)):
            raise InputError.because(f"{write_state(several)} is several events; drop --one-event")
        names = set[str]().union(*states)
        self.seen |= names if len(self.seen) < NAMES_KEPT else names & self._named
        if not self._seeks_new or len(self.new_events) >= NAMES_KEPT:
            return []
        new, found = names - self._declared - self.new_events, []
        self.new_events |= new
        for row, state in enumerate(arrivals.states if new else ()):
            if not new.isdisjoint(state):
                found += [(row, name) for name in sorted(new & state)]
                new -= state
        return found

    def with_comparisons(self, arrivals: Arrivals) -> Arrivals:
        """Add the propositions that test attributes. A missing value compares as false."""
        if not self._tests:
            return arrivals
        from tracelore.model.conditions import condition_holds, tested_attributes

        def error_at(message: str, row: int) -> InputError:
            return InputError.at(Place(arrivals.source, arrivals.lines[row]), message)

        columns, states = dict(arrivals.attributes), list(arrivals.states)
        self._columns.update(list(columns)[: NAMES_KEPT - len(self._columns)])
        for name in self._tests:
            for attribute in tested_attributes(name):
                if (column := find_column(attribute, columns)) is None:
                    self._require_possible(name, attribute, arrivals)
                    columns[attribute] = Attribute.constant("", len(states))
                elif columns[column].present.any():
                    self._measured.add(attribute)
            for row in np.flatnonzero(condition_holds(name, columns, error_at)).tolist():
                states[row] |= {name}
        return replace(arrivals, states=states)

    def _require_possible(self, name: str, attribute: str, arrivals: Arrivals) -> None:
        """A stream may never end, so a comparison that could never hold is refused at once."""
        from tracelore.model.conditions import SINCE_LAST, SINCE_START

        place = self._tests[name].place
        if attribute in (SINCE_LAST, SINCE_START):
            raise InputError.at(place, f"in a stream, define {quote(name)} with --prop NAME=TEST")
        if arrivals.has_all_attributes and name not in self.seen:
            raise unknown_column(
                attribute,
                arrivals.attributes,
                lambda cause: InputError.at(place, f"{quote(name)} cannot be worked out: {cause}"),
                "attribute",
            )

    def problems(self) -> Iterator[Problem]:
        """As things stand. A name that is missing now may come later."""
        for name, spec in self._tests.items():
            from tracelore.model.conditions import tested_attributes

            missing = [own for own in tested_attributes(name) if own not in self._measured]
            if missing and name not in self.seen:
                meant = vocabulary.likely_meant(missing[0], sorted(self._columns - {missing[0]}))
                remedy = f"did you mean {quote(meant)}?" if meant else "was it renamed?"
                message = f"{quote(name)} needs {quote(missing[0])}, which no step has; {remedy}"
                yield Problem(message, spec.place)
        yield from vocabulary.unknown_names(self._specs, {*self.seen, *self._tests}, self._declared)


def refuse_looking_back(tests: Collection[str]) -> None:
    for test in tests:
        if re.search(r"\bpast\(", test):
            message = f"{quote(test)} needs earlier values, which a stream does not keep; use check"
            raise InputError.because(message)
