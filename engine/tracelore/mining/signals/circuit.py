"""Recovers each signal's logic: from other signals of its cycle, or else from the cycle before.

Rules that come close to the design's own logic are the ones that hold on other stimuli, and a bug
in that logic breaks them. So each signal gets few rules that explain as many cycles as possible,
and not every rule that happens to hold.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tracelore.mining.signals import buses
from tracelore.mining.signals.caution import trusted
from tracelore.mining.signals.drafts import Draft, Kind, drafts_of, trigger_of
from tracelore.mining.signals.explaining import Explainer, Explanation, Finding
from tracelore.mining.signals.recording import Signal, count
from tracelore.model.wires import Role
from tracelore_grammar.formula import TRUE, Formula, Op, disjunction, prop

DEAREST_DEFINITION = 9.0
"""In literals. Longer logic within one cycle is mostly a roundabout way to name a register."""
MOST_UNEXPLAINED = 0.1
"""Cycles for each change of a signal. Rounded readings leave a few in doubt."""
MOST_BITS_APART = 4
"""A bus this narrow that resists as a number is tried as a bundle of flags."""


class Circuit:
    def __init__(self, explainer: Explainer, signals: Sequence[Signal]) -> None:
        self._explainer, self._signals = explainer, signals
        self._buses = [signal for signal in signals if signal.width > 1]
        self.sources: dict[str, frozenset[str]] = {}
        """For each signal that its own cycle defines, all the signals that it rests on."""
        self.determined: set[str] = set()
        """The signals whose every value is explained."""
        self.explained: set[str] = set()
        """Those that rules explain at nearly every cycle, changes too."""
        self.constrained: set[str] = set()
        """Those of which any rule speaks."""
        self._clauses: set[frozenset[tuple[str, bool]]] = set()

    def definition(self, signal: Signal) -> list[Draft]:
        """Its rules, if other signals of the same cycle always give its value."""
        if signal.role is Role.INPUT:
            return []
        options = [
            each
            for claims in self._sides(signal)
            if (each := self._same_cycle(signal, claims, exactly=signal.width == 1)).is_complete
        ]
        found = min(options, key=lambda each: each.cost, default=None)
        if found is None or not found.findings or found.cost > DEAREST_DEFINITION:
            return []
        self._define(signal.name, found.signals - {signal.name})
        if signal.width > 1:
            return drafts_of(found.findings, signal.name, Kind.DEFINITION)
        logic = disjunction(map(trigger_of, found.findings))
        both_ways = Formula(Op.IFF, found.findings[0].guarantee, logic)
        return [Draft(TRUE, both_ways, (signal.name,), Kind.DEFINITION)]

    def behaviour(self, signal: Signal) -> list[Draft]:
        """The rules of a signal that has no `definition`."""
        if signal.role is Role.INPUT and 1 < signal.width <= MOST_BITS_APART:
            drafts = list(self._behaviour(signal, self._claims(signal, ahead=True)[:1], []))
        else:
            drafts = list(
                self._behaviour(signal, self._claims(signal, ahead=True), self._claims(signal))
            )
        if signal.name not in self.determined and 1 < signal.width <= MOST_BITS_APART:
            for bit in buses.bits_of(signal):
                claims = [prop(f"{bit} == {value}") for value in (1, 0)]
                drafts += self._behaviour(signal, claims, claims, whole=False)
        self.constrained.update([signal.name] if drafts else [])
        return drafts

    def _behaviour(
        self, signal: Signal, ahead: list[Formula], now: list[Formula], whole: bool = True
    ) -> Iterator[Draft]:
        explainer = self._explainer
        found = explainer.explain(explainer.scope(signal.name, ahead=True), ahead, ahead=True)
        if found.is_complete and whole:
            self.determined.add(signal.name)
        if whole and count(found.unexplained) <= MOST_UNEXPLAINED * signal.changes:
            self.explained.add(signal.name)
        kind = Kind.DEFINITION if found.is_complete else Kind.PARTIAL
        yield from drafts_of(filter(self._is_new, trusted(found, explainer)), signal.name, kind)
        if not found.is_complete:
            found = self._same_cycle(signal, now, weak=False)
            yield from drafts_of(
                filter(self._is_new, trusted(found, explainer)), signal.name, Kind.PARTIAL
            )

    def _same_cycle(
        self, signal: Signal, claims: list[Formula], *, exactly: bool = False, weak: bool = True
    ) -> Explanation:
        """With `exactly`, only the cycles at which the one claim holds are to be explained."""
        explainer = self._explainer
        scope = explainer.scope(signal.name, ahead=False)
        banned = {signal.name, *self._resting_on(signal.name)}
        only = claims[0] if exactly else None
        return explainer.explain(
            scope, claims, ahead=False, banned=banned, history=False, weak=weak, only=only
        )

    def _sides(self, signal: Signal) -> list[list[Formula]]:
        claims = self._claims(signal)
        return [[claim] for claim in claims] if signal.width == 1 else [claims]

    def _claims(self, signal: Signal, *, ahead: bool = False) -> list[Formula]:
        if signal.width == 1:
            return [prop(signal.name), ~prop(signal.name)]
        tests = buses.value_tests(signal)
        if ahead:
            tests = [*buses.own_step_tests(signal), *tests]
            for delay in range(1, buses.LONGEST_DELAY + 1):
                tests += buses.source_tests(signal, self._buses, delay)
        else:
            derived = self._resting_on(signal.name)
            tests += buses.source_tests(
                signal, [b for b in self._buses if b.name not in derived], 0
            )
        return list(map(prop, tests))

    def _resting_on(self, name: str) -> set[str]:
        return {other for other, sources in self.sources.items() if name in sources}

    def _define(self, name: str, sources: frozenset[str]) -> None:
        sources = sources.union(*(self.sources.get(source, ()) for source in sources))
        for other in self._resting_on(name):
            self.sources[other] |= sources
        self.sources[name] = sources
        self.determined.add(name)
        self.explained.add(name)
        self.constrained.add(name)

    def _is_new(self, finding: Finding) -> bool:
        """Whether it is no earlier rule, read from another side."""
        parts = [(each.formula, False) for each in finding.assumption.literals]
        clause = frozenset(_signed(*part) for part in (*parts, (finding.guarantee, True)))
        is_new = clause not in self._clauses
        self._clauses.add(clause)
        return is_new


def _signed(literal: Formula, sign: bool) -> tuple[str, bool]:
    if literal.op is Op.NOT:
        return str(literal.children[0]), not sign
    text = str(literal)
    for denial, plain in ((" != ", " == "), ("] == 0", "] == 1")):
        if denial in text and literal.op is Op.PROP:
            return text.replace(denial, plain), not sign
    return text, sign
