"""A waveform as one trace, with a step for each clock cycle.

Every signal is an attribute, and one of one bit is a proposition too.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute, Kind
from tracelore.model.building import log_of_arrays, states_of_matrix
from tracelore.model.log import Log
from tracelore.model.reading import Reading
from tracelore.model.wires import Wire, unknown
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.text import Source
from tracelore.traces.waveforms import choosing
from tracelore.traces.waveforms.clocks import Clock, evident_clock, named_clock
from tracelore.traces.waveforms.dump import UNKNOWN, Changes, Dump, Times, Variable, opened
from tracelore.wording import counted, listed
from tracelore_grammar.source import Place, Problem, Severity

MOST_SAMPLES = 400_000_000
"""Signals times cycles. Each takes four bytes and more."""
_FEMTOSECONDS = 10**6


def read(source: Source, options: ReadOptions) -> Log:
    with opened(source) as dump:
        if not dump.variables:
            raise source.error("this waveform declares no signal; dump some, as with $dumpvars")
        if dump.warnings:
            raise source.error(f"this waveform is damaged ({dump.warnings[0]}); dump it again")
        scope = choosing.scope_of(dump.variables, options.scope, source)
        variables = choosing.inside(dump.variables, scope)
        paths, idle = choosing.chosen(options.signal, variables, source)
        clock = _clock(options.clock, list(variables.values()), dump.variables, source)
        instants = _change_times([variables[p] for p in paths]) if clock is None else clock.edges
        if not len(instants):
            raise source.error("no signal here has a value; was the waveform written in full?")
        if len(instants) * len(paths) > MOST_SAMPLES:
            raise source.error(
                f"{len(paths):,} signals over {len(instants):,} cycles are past the limit of"
                f" {MOST_SAMPLES:,} samples; choose fewer with --scope or --signal"
            )
        signals = _Signals(variables, clock, instants, named=options.signal)
        for path in paths:
            signals.add(path)
    settings = [("clock", _clock_setting(clock)), *[("scope", scope)] * bool(scope)]
    settings += (("signal", str(wire)) for wire in signals.wires.values())
    return replace(
        _log(source, signals.columns, signals.wires, len(instants)),
        times=_nanoseconds(instants, dump),
        reading=Reading(tuple(settings)),
        notes=tuple(_notes(source, options, clock, idle)),
    )


class _Signals:
    """Samples variables. Aliases count once, as does a port that repeats its outer namesake."""

    def __init__(
        self,
        variables: Mapping[str, Variable],
        clock: Clock | None,
        instants: Times,
        named: Sequence[str],
    ) -> None:
        self.columns: dict[str, Attribute] = {}
        self.wires: dict[str, Wire] = {}
        self._variables, self._clock, self._instants = variables, clock, instants
        self._names = choosing.short_names(variables)
        self._named = {Wire.read(pattern).path for pattern in named}
        self._aliases: dict[str, list[Variable]] = {}
        for each in variables.values():
            self._aliases.setdefault(each.identity, []).append(each)
        self._read = {clock.variable.identity} if clock else set()
        makes_clock = clock is not None and clock.variable.kind != "Wire"
        self._bench = clock.variable.scope if clock and makes_clock else None

    def add(self, path: str) -> None:
        variable, name = self._variables[path], self._names[path]
        is_asked = path in self._named and name not in self.columns
        if variable.identity in self._read and not is_asked:
            return
        self._read.add(variable.identity)
        changes = variable.changes()
        column = _sampled(changes, self._instants, variable.width, before=self._clock is not None)
        if not is_asked and (self._repeats(variable, column) or self._is_clock(variable, changes)):
            return
        role = choosing.role_of(self._aliases[variable.identity], self._bench)
        self.columns[name], self.wires[name] = column, Wire(path, variable.width, role)

    def _repeats(self, variable: Variable, column: Attribute) -> bool:
        outer = self.columns.get(variable.name)
        if outer is None or not np.array_equal(outer.codes, column.codes):
            return False
        return len(outer.values) == len(column.values) and outer.values[:9] == column.values[:9]

    def _is_clock(self, variable: Variable, changes: Changes) -> bool:
        if self._clock is None or variable.width != 1 or len(changes.times) < len(self._instants):
            return False
        moments = changes.times[changes.values == (not self._clock.falling)]
        return bool(np.isin(self._instants, moments).all())


def _clock(
    asked: str | None, own: list[Variable], every: list[Variable], source: Source
) -> Clock | None:
    if asked is not None:
        return None if asked == NONE else named_clock(asked, own, every, source)
    return evident_clock(own, source) or (evident_clock(every, source) if own != every else None)


def _clock_setting(clock: Clock | None) -> str:
    return NONE if clock is None else "!" * clock.falling + clock.variable.path


def _change_times(variables: Sequence[Variable]) -> Times:
    return np.unique(np.concatenate([variable.changes().times for variable in variables]))


def _sampled(changes: Changes, instants: Times, width: int, *, before: bool) -> Attribute:
    latest = np.searchsorted(changes.times, instants, "left" if before else "right") - 1
    values: NDArray[Any] = np.append(changes.values, UNKNOWN)[latest]
    known = values != UNKNOWN if width else latest >= 0
    if values.dtype == object:
        kind = Kind.INTEGER if width else Kind.UNTYPED
        cells = zip(values.tolist(), known.tolist(), strict=True)
        return Attribute.of([str(value) if is_known else "" for value, is_known in cells], kind)
    return Attribute.of_integers(values, known)


def _log(source: Source, columns: dict[str, Attribute], wires: dict[str, Wire], cycles: int) -> Log:
    holds = {name: c.equals("1") for name, c in columns.items() if wires[name].width == 1}
    holds |= {unknown(n): c.codes == MISSING for n, c in columns.items() if not c.present.all()}
    states = states_of_matrix(np.array([*holds.values()], np.bool_).reshape(-1, cycles).T)
    log = log_of_arrays(source.name, list(holds), states, [cycles], np.zeros(cycles, np.int32))
    name = (
        source.path.name[: source.path.name.lower().rfind(source.suffix)] if source.suffix else ""
    )
    return replace(log, attributes=columns, wires=wires, names=[name or source.path.name])


def _nanoseconds(instants: Times, dump: Dump) -> Times | None:
    if not dump.femtoseconds:
        return None
    if dump.femtoseconds >= _FEMTOSECONDS:
        return instants * (dump.femtoseconds // _FEMTOSECONDS)
    return instants // (_FEMTOSECONDS // dump.femtoseconds)


def _notes(
    source: Source, options: ReadOptions, clock: Clock | None, idle: list[str]
) -> list[Problem]:
    notes = []
    if options.clock is None:
        message = "no clock is evident, so a step is an instant with a change; --clock names one"
        if clock:
            message = f"sampled just before each rising edge of {clock.variable.path}"
        notes.append(Problem(message, Place(source.name), Severity.NOTE))
    if idle:
        message = f"this waveform lacks {counted(len(idle), 'signal')}: {listed(idle)}"
        notes.append(Problem(message, Place(source.name), Severity.WARNING))
    return notes
