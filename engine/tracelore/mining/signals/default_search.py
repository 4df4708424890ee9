"""The rules of signals that nobody gave a pattern for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Deadline, Progress
from tracelore.mining.signals import invariants
from tracelore.mining.signals.circuit import Circuit
from tracelore.mining.signals.drafts import Draft, Kind
from tracelore.mining.signals.explaining import Explainer
from tracelore.mining.signals.latencies import Latencies
from tracelore.mining.signals.literals import literals_of
from tracelore.mining.signals.lockstep import is_varied, situations_in_lockstep
from tracelore.mining.signals.recording import Recording, Signal
from tracelore.mining.signals.resets import reset_state
from tracelore.model.conditions import signals_in
from tracelore.model.wires import Role
from tracelore_grammar.formula import TRUE, Formula, Op, disjunction, operands, prop
from tracelore_grammar.names import quote
from tracelore_grammar.operators import TEMPORAL
from tracelore_grammar.source import InputError

_OUTPUT_NAME = re.compile(r"(?i)out\d*$|_o$|^o_|^r_?data$")


class DefaultSearch:
    def __init__(
        self,
        recording: Recording,
        signals: Sequence[Signal],
        reset: Formula | None,
        deadline: Deadline,
        lists_all: bool,
    ) -> None:
        self._all, self._reset, self._deadline = signals, reset, deadline
        self._situations = None if lists_all else situations_in_lockstep(signals)
        self._twins = {} if self.is_lockstep else _twins(signals)
        running = recording.steps(~reset) if reset else slice(None)
        varying = [s for s in signals if _varies(s, running) and s not in self._twins]
        self.signals = [signal for signal in varying if signal.width]
        assumed = [signal for signal in varying if signal.width == 1 or not self.is_lockstep]
        self.explainer = Explainer(recording, literals_of(assumed), reset, deadline)
        self._circuit = Circuit(self.explainer, self.signals)

    @property
    def is_lockstep(self) -> bool:
        return self._situations is not None

    def drafts(self, progress: Progress) -> Iterator[Draft]:
        if self._situations is None:
            yield from _without_restated(list(self._every_kind(progress)))
            return
        for signal in self.signals:
            for draft in self._circuit.behaviour(signal):
                is_caused = draft.trigger is not TRUE and draft.guarantee.op in TEMPORAL
                # A bus's values are the script's, and only where they come from is the design's.
                is_caused &= signal.width == 1 or "past(" in str(draft.guarantee)
                steps = self.explainer.recording.steps
                varied = [
                    p
                    for p in operands(draft.trigger, Op.OR)
                    if is_varied(self._situations, steps(p))
                ]
                if is_caused and varied and not self.is_input(signal):
                    yield draft._replace(trigger=disjunction(varied))

    def _every_kind(self, progress: Progress) -> Iterator[Draft]:
        circuit, explainer = self._circuit, self.explainer
        yield from (_same(twin, first) for twin, first in self._twins.items())
        for done, signal in enumerate(sorted(self.signals, key=_order_of_definition)):
            progress("finding logic", done, 2 * len(self.signals))
            yield from circuit.definition(signal)
        registers = [signal for signal in self.signals if signal.name not in circuit.sources]
        for done, signal in enumerate(registers, 2 * len(self.signals) - len(registers)):
            progress("finding logic", done, 2 * len(self.signals))
            yield from circuit.behaviour(signal)
        driven = [signal for signal in self.signals if not self.is_input(signal)]
        if self._reset:
            state = [signal for signal in driven if signal in registers]
            yield from reset_state(explainer.recording, self._reset, state, circuit.determined)
        yield from invariants.exclusions(explainer, driven, circuit.sources)
        for signal in driven:
            yield from invariants.value_limits(explainer, signal)
        still = [s for s in self._all if s.width == len(s.census[0]) == 1 and s.role is Role.DRIVEN]
        yield from invariants.constants(explainer, still)
        if hidden := [s for s in registers if s.width == 1 and s.name not in circuit.determined]:
            latencies = Latencies(explainer, self.signals)
            for signal in hidden:
                yield from () if self._deadline.passed() else latencies.of(signal)

    def is_input(self, signal: Signal) -> bool:
        """Where the file does not say, a signal is an input unless rules give its values."""
        signal = self._twins.get(signal, signal) if signal.role is Role.UNDECLARED else signal
        if signal.role is Role.STORED and signal in self.signals:
            return signal.name not in self._circuit.constrained
        if signal.role is not Role.UNDECLARED:
            return signal.role is Role.INPUT
        return signal.name not in self._circuit.explained and not _OUTPUT_NAME.search(signal.name)


def with_inputs(signals: Sequence[Signal], patterns: Sequence[str]) -> list[Signal]:
    """If the user names any inputs, those are all."""
    names = [signal.name for signal in signals]
    fitting = {p: [name for name in names if name == p or fnmatchcase(name, p)] for p in patterns}
    for pattern in (pattern for pattern in patterns if not fitting[pattern]):
        raise InputError.because(f"no signal fits the input {quote(pattern)}").guessing(
            pattern, names
        )
    inputs = {name for own in fitting.values() for name in own}
    roles = {name: Role.INPUT if name in inputs else Role.DRIVEN for name in names if patterns}
    return [replace(s, role=roles[s.name]) if patterns else s for s in signals]


def _without_restated(drafts: list[Draft]) -> Iterator[Draft]:
    """What signals of one exclusive group say of each other within a cycle, the group says too."""
    groups = [set(d.subjects) for d in drafts if d.kind is Kind.INVARIANT and d.subjects[1:]]
    for draft in drafts:
        is_within = any(signals_in(draft.formula) <= group for group in groups)
        is_now = not any(n.op in TEMPORAL for n in draft.formula.children[0].subformulas())
        if draft.kind is Kind.INVARIANT or not (is_within and is_now):
            yield draft


def _order_of_definition(signal: Signal) -> tuple[bool, bool]:
    """A mere wire may be an input. Flags are decoded from buses, not buses made of flags."""
    return signal.role is Role.UNDECLARED, signal.width > 1


def _varies(signal: Signal, cycles: NDArray[np.bool_] | slice) -> bool:
    return replace(signal, numbers=signal.numbers[cycles]).varies if signal.varies else False


def _twins(signals: Sequence[Signal]) -> dict[Signal, Signal]:
    """Each signal that always equals an earlier one, with that one. Inputs count as earliest."""
    firsts: dict[tuple[bool, int], Signal] = {}
    twins = {}
    for signal in sorted(
        signals, key=lambda each: (each.role is not Role.INPUT, each.role is Role.STORED)
    ):
        if signal.varies and 0 < signal.width < 53:
            key = signal.width == 1, hash(np.nan_to_num(signal.numbers, nan=-1).tobytes())
            if (first := firsts.setdefault(key, signal)) is not signal:
                twins[signal] = first
    return twins


def _same(twin: Signal, first: Signal) -> Draft:
    test = prop(f"{twin.written} == {first.written}")
    rule = Formula(Op.IFF, prop(twin.name), prop(first.name)) if twin.width == 1 else test
    return Draft(TRUE, rule, (twin.name,), Kind.DEFINITION)
