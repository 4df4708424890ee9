"""The weakest conjunction of literals under which a guarantee always held.

A beam search adds one literal at a time, guided by how well it tells the cycles where the guarantee
holds from those where it fails (Quinlan's FOIL gain). It looks at a sample of the cycles. What it
finds is held to all of them, and the cycles that refute it join the sample.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import lgamma, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.mining.signals.literals import Literal
from tracelore.mining.signals.recording import Recording, Words, count, episodes, tested
from tracelore_grammar.formula import Formula, Op, operands

MOST_LITERALS = 5
FEW_LITERALS = 3
"""More can fence off a few failures by luck."""
BEAM = 6
SAMPLED_WORDS = 96
"""About 6,000 cycles."""
REFUTATIONS = 12
"""An assumption that is still refuted after so many more samples was fitting noise."""
PRICE_OF_A_LITERAL = 0.2
"""One more literal must bring in about a fifth more cycles."""


class Goal(NamedTuple):
    """Sets of cycles."""

    met: Words
    broken: Words
    wanted: Words
    """Those that are met, and that no rule explains yet."""


class Standard(NamedTuple):
    """What an assumption must have to be believed."""

    triggers: int
    evidence: float
    """In nats, for each literal, beyond what the best of all the literals would get by chance."""


class Assumption(NamedTuple):
    literals: tuple[Literal, ...]
    triggers: Words
    evidence: float
    worth: float
    sway: float
    """How often the rule would fail without the least telling of its doubtful literals."""

    @property
    def cost(self) -> float:
        return sum(literal.cost for literal in self.literals)


class AssumptionSearch:
    def __init__(
        self, recording: Recording, literals: Sequence[Literal], reset: Formula | None
    ) -> None:
        self.literals = literals
        self._words = np.array([recording.words(tested(each.formula, reset)) for each in literals])
        self._rows = {literal.formula: row for row, literal in enumerate(literals)}
        self._costs = np.array([literal.cost for literal in literals])

    def best(
        self, goal: Goal, allowed: NDArray[np.intp], standard: Standard, to_beat: float = 0
    ) -> Assumption | None:
        """The one of most `worth`, if that is more than `to_beat`."""
        if not goal.broken.any():
            return self._judged((), goal, standard, len(allowed))
        if not len(allowed):
            return None
        sample = np.union1d(_some_words(goal.wanted), _some_words(goal.broken))
        for _ in range(REFUTATIONS):
            best, refuting = None, []
            scale = count(goal.wanted) / max(count(goal.wanted[sample]), 1)
            floor = [to_beat / scale]
            for rows in self._candidates(goal, allowed, sample, floor):
                triggers = np.bitwise_and.reduce(self._words[list(rows)])
                if (failures := triggers & goal.broken).any():
                    refuting.append(np.flatnonzero(failures)[:4])
                    continue
                found = self._judged(self._pruned(rows, goal), goal, standard, len(allowed))
                if found and found.worth > (best.worth if best else to_beat):
                    best, floor[0] = found, found.worth / scale
            if best or not refuting:
                return best
            sample = np.union1d(sample, np.concatenate(refuting[:BEAM]))
        return None

    def exclude(self, a: Literal, b: Literal) -> bool:
        return not (self._words[self._rows[a.formula]] & self._words[self._rows[b.formula]]).any()

    def avoiding(self, assumption: Assumption, others: Sequence[Literal]) -> Assumption:
        """With the literal that keeps most of its triggers, of those that deny one of `others`."""
        denials = [
            literal
            for other in others
            for literal in self.literals
            if literal.signals == other.signals
            and literal.cost <= other.cost
            and self.exclude(literal, other)
        ]
        narrowed = (
            assumption._replace(
                literals=(*assumption.literals, literal),
                triggers=assumption.triggers & self._words[self._rows[literal.formula]],
            )
            for literal in denials
        )
        return max(narrowed, key=lambda each: count(each.triggers), default=assumption)

    def _candidates(
        self, goal: Goal, allowed: NDArray[np.intp], sample: NDArray[np.intp], floor: list[float]
    ) -> Iterator[tuple[int, ...]]:
        """Conjunctions that no sampled cycle refutes. The caller may raise `floor[0]` meanwhile."""
        words, costs = self._words[np.ix_(allowed, sample)], self._costs[allowed]
        wanted, broken = goal.wanted[sample], goal.broken[sample]
        start = log(count(wanted) / (count(wanted) + count(broken)))
        beam: list[tuple[int, ...]] = [()]
        sets = np.array([[wanted, broken]])
        for _ in range(MOST_LITERALS):
            counts = np.bitwise_count(sets[:, :, None, :] & words).sum(axis=3, dtype=np.int32)
            met, failed = counts[:, 0], counts[:, 1]
            spent = np.array([costs[list(rows)].sum() for rows in beam])[:, None] + costs
            price = 1 + PRICE_OF_A_LITERAL * spent
            for parent, row in _highest(np.where(failed == 0, met / price, 0), BEAM // 2):
                if met[parent, row] / price[parent, row] > floor[0]:
                    yield tuple(allowed[[*beam[parent], row]].tolist())
            narrows = failed < np.bitwise_count(sets[:, 1]).sum(axis=1)[:, None]
            hopeful = narrows & (failed > 0) & (met > floor[0] * (price + PRICE_OF_A_LITERAL))
            gain = met * (np.log(np.maximum(met, 1) / np.maximum(met + failed, 1)) - start) / price
            grown: dict[bytes, tuple[tuple[int, ...], Words]] = {}
            for parent, row in _highest(np.where(hopeful, gain, 0), 4 * BEAM):
                narrowed = sets[parent] & words[row]
                grown.setdefault(narrowed.tobytes(), ((*beam[parent], row), narrowed))
            if not (kept := list(grown.values())[:BEAM]):
                return
            beam, sets = [rows for rows, _ in kept], np.array([each for _, each in kept])

    def _pruned(self, rows: tuple[int, ...], goal: Goal) -> tuple[int, ...]:
        """Without the literals that later ones have made needless. An edge is its two halves."""
        halves = (part for row in rows for part in operands(self.literals[row].formula, Op.AND))
        rows = tuple(dict.fromkeys(self._rows[part] for part in halves))
        for row in sorted(rows, key=lambda row: -self._costs[row]):
            rest = tuple(other for other in rows if other != row)
            if not self._within(rest, goal.broken).any():
                rows = rest
        return tuple(sorted(rows))

    def _judged(
        self, rows: tuple[int, ...], goal: Goal, standard: Standard, choices: int
    ) -> Assumption | None:
        triggers = self._within(rows, goal.met)
        if count(triggers) < standard.triggers:
            return None
        each = (self._evidence(rows, row, goal) - log(choices) for row in rows)
        evidence = min(each, default=count(triggers))
        if evidence < standard.evidence:
            return None
        price = 1 + PRICE_OF_A_LITERAL * self._costs[list(rows)].sum()
        literals = tuple(self.literals[row] for row in rows)
        doubtful = (
            row for row in rows if self.literals[row].looks_back or len(rows) > FEW_LITERALS
        )
        sway = min((self._sway(rows, row, goal) for row in doubtful), default=1)
        return Assumption(literals, triggers, evidence, count(triggers & goal.wanted) / price, sway)

    def _sway(self, rows: tuple[int, ...], row: int, goal: Goal) -> float:
        others = tuple(other for other in rows if other != row)
        return count(self._within(others, goal.broken)) / count(
            self._within(others, goal.met | goal.broken)
        )

    def _evidence(self, rows: tuple[int, ...], row: int, goal: Goal) -> float:
        """Minus the log of the chance that a literal as narrow as this avoids every failure."""
        others = tuple(other for other in rows if other != row)
        met, broken = self._within(others, goal.met), self._within(others, goal.broken)
        kept = met & self._words[row]
        # Where both the literal and the failures come in long runs, a run is one observation.
        run = min(count(kept) / episodes(kept), count(broken) / episodes(broken))
        chosen, good, bad = (count(cycles) / run for cycles in (kept, met, broken))
        return _log_choose(good + bad, chosen) - _log_choose(good, chosen)

    def _within(self, rows: tuple[int, ...], cycles: Words) -> Words:
        for row in rows:
            cycles = cycles & self._words[row]
        return cycles


def _log_choose(n: float, k: float) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _some_words(cycles: Words) -> NDArray[np.intp]:
    """Evenly spread, among the words that have any of these cycles."""
    places = np.flatnonzero(cycles)
    return places[:: -(-2 * len(places) // SAMPLED_WORDS) or 1]


def _highest(scores: NDArray[np.float64], most: int) -> Iterator[tuple[int, int]]:
    """The rows and columns of the best positive scores, ties in a fixed order."""
    flat = scores.ravel()
    least = np.partition(flat, -most)[-most] if len(flat) > most else 0
    places = np.flatnonzero((flat > 0) & (flat >= least))
    for place in places[np.argsort(-flat[places], kind="stable")][:most].tolist():
        yield divmod(place, scores.shape[1])
