"""Which rules catch which faulty runs, and further rules for the runs that none catches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Deadline
from tracelore.mining.signals.buses import FEW_VALUES
from tracelore.mining.signals.drafts import Draft, Kind, drafts_of
from tracelore.mining.signals.explaining import Explainer
from tracelore.mining.signals.literals import literals_of, threshold_literals
from tracelore.mining.signals.recording import Recording, Signal
from tracelore_grammar.formula import Formula, prop

ASSUMED_SHARES = np.linspace(0.05, 0.95, 10).tolist()
"""Where data is cut: finely enough to isolate a region, and too coarsely to single out a cycle."""
GUARANTEED_SHARES = [[0.05, 0.25, 0.5, 0.75, 0.95], np.linspace(0.01, 0.99, 30).tolist()]
"""The finer cuts are tried only if faults remain."""


class Faults:
    def __init__(self, recording: Recording, traces: NDArray[np.intp]) -> None:
        """`traces` are the runs' places in the whole log."""
        self._recording, self._traces = recording, traces

    def caught_by(self, formula: Formula) -> tuple[int, ...]:
        if not len(self._traces):
            return ()
        holds = self._recording.evaluator.at_first_steps(self._recording.bits(formula))
        return tuple(self._traces[~holds].tolist())

    def lack(self, signal: Signal) -> bool:
        """Whether some run has no such signal, so that every rule about it would seem broken."""
        return not self._recording.has_in_every_run(signal.name)


def telltales(
    recording: Recording,
    signals: Sequence[Signal],
    outputs: Sequence[Signal],
    reset: Formula | None,
    deadline: Deadline,
    shares: Sequence[float],
) -> Iterator[Draft]:
    """Ranges and low bits of data that no exact relation explains, as arithmetic gives.

    They describe the run more than the design, so they are listed only if they catch a fault.
    """
    data = [signal for signal in signals if signal.width > 1 and len(signal.census[0]) > FEW_VALUES]
    cuts = [literal for bus in data for literal in threshold_literals(bus, ASSUMED_SHARES)]
    explainer = Explainer(recording, [*literals_of(signals), *cuts], reset, deadline)
    for bus in (bus for bus in data if bus in outputs):
        claims = [prop(f"{bus.written}[0] == {value}") for value in (0, 1)]
        claims += (literal.formula for literal in threshold_literals(bus, shares))
        for claim in claims:
            for ahead in (True, False):
                scope = explainer.scope(bus.name, ahead=ahead)
                found = explainer.explain(
                    scope, [claim], ahead=ahead, banned=[bus.name], history=False, weak=False
                )
                yield from drafts_of(found.findings, bus.name, Kind.TELLTALE)


def smallest_cover(catches: Sequence[frozenset[int]]) -> list[int]:
    """Greedily, the places of few sets that together have all that any of them has."""
    left, chosen = frozenset[int]().union(*catches), []
    while left:
        chosen.append(max(range(len(catches)), key=lambda place: len(catches[place] & left)))
        left -= catches[chosen[-1]]
    return chosen
