"""Chooses the mined rules that are safe to enforce on tomorrow's log, and says how safe.

The traces are split into stretches in the order in which they began, and each is held out in turn.
A rule whose exceptions all lie in one stretch would have been mined from the others as one that
never fails, and would have stopped those traces. Such false alarms are commoner among rules with
little evidence, so rules that never failed are kept from the best score down, as far as the
held-out traces stay quiet. A rule with exceptions gets a tolerance, unless its rate drifts.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.compliance import Tally
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.normal_form import nnf
from tracelore.logic.patterns.pattern import Pattern
from tracelore.logic.tolerance import tolerates
from tracelore.logic.vocabulary import with_comparisons
from tracelore.logic.window import Lenient
from tracelore.mining.counts.packing import Ints
from tracelore.mining.evidence import Floats
from tracelore.mining.instances import breach
from tracelore.mining.miner import Miner
from tracelore.mining.options import USUAL_CONFIDENCE
from tracelore.mining.result import MineResult, Part, Rule
from tracelore.mining.window import taken, telling_edges
from tracelore.model.log import Label
from tracelore_grammar.formula import Op
from tracelore_grammar.source import InputError

STRETCHES = 5
LEAST_TRACES = 50
"""With fewer, even a log in which nothing ever went wrong leaves a risk above 2%."""
QUIET = 0.002
"""Rules of a kind all stay if they stop no more of the held-out traces than this share. Otherwise
the cut is at half of it, since whatever is chosen to look quiet does worse on new traces."""
LEAST_IN_NOISE = 30
"""Where other rules have exceptions, one that fewer traces tested has yet to meet its own."""
LEAST_TRIGGERS = 5
"""Fewer make a coincidence. In a stream, triggers come in bursts and count for less."""
MARGIN = 3
"""A tolerance lies this many standard errors above the rate that was seen."""
CHANGE = 0.0075
"""What real processes were seen to add in later months, with no drift in the months before."""
DRIFTING, LEEWAY = 0.1, 5
"""Where this share of the rules with exceptions drift, the process is changing, and the others may
be next. Their rates, and the false alarms, may then grow so many times."""
HABIT = 0.03
"""A rule with more exceptions tells of the mix of cases, which is the first thing to change."""


class Enforced(NamedTuple):
    rule: Rule
    tolerance: float | None
    """`None` if the rule is left out and only its limits are enforced."""


@dataclass(frozen=True)
class Gate:
    part: Part
    enforced: tuple[Enforced, ...]
    false_alarms: float | None
    """The share of new traces or slices that it may stop; `None` if there are too few to tell."""
    drifts: bool = False

    @property
    def left_out(self) -> int:
        return len(self.part.rules) - sum(each.tolerance is not None for each in self.enforced)


def gates(result: MineResult) -> list[Gate]:
    """One for each part. Rules that separate groups were tested as they were chosen."""
    options, found = result.options, []
    testing = bool(options.holdout) and not result.separates
    rivals = cache(lambda: _rivals(result))
    for part in (part for part in result.parts if part.rules):
        if testing and part.traces >= LEAST_TRACES:
            own = [rule for other in rivals() if other.per == part.per for rule in other.found]
            found.append(_tested(part, own))
        else:
            found.append(_untested(part, testing and not (options.pattern or options.all)))
    return found


def _rivals(result: MineResult) -> tuple[Part, ...]:
    """The instances that nearly hold, however weak: one exception can cost a rule its place."""
    options = replace(
        result.options,
        confidence=min(result.options.least_confidence, USUAL_CONFIDENCE),
        all=not result.patterns,
        top=1,
        thresholds=False,
        deadlines=False,
    )
    try:
        return Miner(result.log, options, result.patterns).mine().parts
    except InputError:  # too many hold at that confidence
        return result.parts


def _untested(part: Part, choosy: bool) -> Gate:
    """Too few traces to hold out. Of a real log's rules, those that few triggers tested go."""
    least = LEAST_IN_NOISE if part.endless else LEAST_TRIGGERS
    tried = [r for r in part.rules if not r.window or r.events.triggered >= least]
    kept = tried if choosy and (tried or part.endless) else part.rules
    return Gate(part, tuple(Enforced(rule, _tolerance([rule.cases])) for rule in kept), None)


def _tested(part: Part, found: Sequence[Rule]) -> Gate:
    held_out = _HeldOut(part)
    too_low, stopped = {}, 0
    for demands in (True, False):
        kin = [rule for rule in (*found, *part.rules) if _demands(rule.pattern) == demands]
        own = (r for r in part.rules if _demands(r.pattern) == demands and not r.cases.broken)
        alarms = held_out.alarms(kin, min((rule.score for rule in own), default=math.inf))
        spared = round(QUIET * part.traces)
        too_low[demands] = -1 if len(alarms) <= spared else alarms[spared // 2]
        stopped += int(np.count_nonzero(alarms > too_low[demands]))
    tallies = {rule: held_out.tallies(rule) for rule in part.rules}
    steady = {rule: _is_steady(tallies[rule]) for rule in part.rules if rule.cases.broken}
    drifts = sum(steady.values()) < (1 - DRIFTING) * len(steady)
    leeway = LEEWAY if drifts else 1
    steady |= {rule: False for rule in steady if drifts and 1 - rule.confidence > HABIT}
    enforced = []
    for rule in part.rules:
        recurs = sum(bool(each.triggered) for each in tallies[rule]) > 1
        recurs &= not steady or rule.cases.triggered >= LEAST_IN_NOISE
        if steady.get(rule, recurs and rule.score > too_low[_demands(rule.pattern)]):
            enforced.append(Enforced(rule, _tolerance(tallies[rule], leeway)))
        elif rule.limits:
            limits = tuple(limit._replace(formula=limit.if_answered) for limit in rule.limits)
            enforced.append(Enforced(replace(rule, limits=limits), None))
    late = sum(r.risk + sum(limit.risk for limit in r.limits) for r, _ in enforced)
    # One more than were seen, and their standard error, since the next may be of a new kind.
    expected = (stopped + 1 + math.sqrt(stopped + 1)) / part.traces + late
    return Gate(part, tuple(enforced), expected * leeway + CHANGE * held_out.dated, drifts)


@cache
def _demands(pattern: Pattern) -> bool:
    """Whether it asks for something to happen sooner or later. Such rules are judged apart from
    those that forbid or ask for a neighbour, which hold by accident far more often."""
    nodes = nnf(pattern.formula).subformulas()
    return any(node.op in (Op.EVENTUALLY, Op.ONCE) for node in nodes)


def _score_if_flawless(rule: Rule) -> float:
    """An exception in n triggers costs log2(e n) bits, and its odds by chance a few more."""
    regained = rule.cases.broken * math.log2(4 * math.e * rule.cases.triggered)
    # A rule that does little better than chance even so has no such evidence to regain.
    return min(rule.score + regained, 4 * rule.score)


class _HeldOut:
    def __init__(self, part: Part) -> None:
        traces = part.slices.log.labelled(Label.POSITIVE, Label.CLASS_MEMBER)
        log = with_comparisons(part.slices.log.select(traces), [r.spec for r in part.rules])[0]
        window = any(rule.window for rule in part.rules)
        edges = taken(telling_edges(part.slices), traces) if window else None
        self._strict = Evaluator(log)
        self._lenient = Lenient(log, edges) if edges else self._strict
        self.dated = log.dates is not None
        starts = log.times[log.offsets[:-1]] if log.times is not None else traces
        self.stretch: Ints = np.argsort(np.argsort(starts, kind="stable")) * STRETCHES // len(log)

    def alarms(self, rules: Sequence[Rule], weakest: float) -> Floats:
        """For each trace that would be stopped, the best score of a rule that would; best first."""
        scores = np.full(len(self.stretch), -1.0)
        for rule in rules:
            if rule.cases.broken and (score := _score_if_flawless(rule)) >= weakest:
                failing = self.failing(rule)
                if len(set(self.stretch[failing].tolist())) == 1:
                    scores[failing] = np.maximum(scores[failing], score)
        return np.sort(scores[scores >= 0])[::-1]

    def failing(self, rule: Rule) -> NDArray[np.bool_]:
        evaluator = self._lenient if rule.pending else self._strict
        return ~evaluator.verdicts(rule.fill(~breach(rule.pattern)))

    def tallies(self, rule: Rule) -> list[Tally]:
        met = self._strict.verdicts(rule.activation & rule.formula)
        counts = (
            np.bincount(self.stretch[x], minlength=STRETCHES) for x in (met, self.failing(rule))
        )
        return [Tally(int(good + bad), int(good)) for good, bad in zip(*counts, strict=True)]


def _is_steady(tallies: list[Tally]) -> bool:
    """Whether no stretch stands out from the others, for better or worse."""
    whole = _sum(tallies)
    for own in tallies:
        rest = Tally(whole.triggered - own.triggered, whole.met - own.met)
        if not (tolerates(_upper(rest, 1), own) and tolerates(_upper(own, 1), rest)):
            return False
    return True


def _tolerance(tallies: Sequence[Tally], leeway: float = 1) -> float:
    """Rounded up to two digits. No stretch is above it, unless by the luck of being small."""
    if not (whole := _sum(tallies)).broken:
        return 0.0
    worst = max(
        1 - each.rate for each in tallies if each.triggered * 2 * STRETCHES >= whole.triggered
    )
    share = min(0.99, max(_upper(whole, MARGIN), worst, leeway * (1 - whole.rate)))
    digits = 1 - math.floor(math.log10(share))
    return round(math.ceil(share * 10.0**digits) / 10.0**digits, digits)


def _upper(cases: Tally, errors: float) -> float:
    """The upper end of Wilson's interval for the share that break the rule."""
    n, square = cases.triggered, errors**2
    spread = errors * math.sqrt(cases.broken * cases.rate + square / 4)
    return min(1.0, (cases.broken + square / 2 + spread) / (n + square))


def _sum(tallies: Sequence[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))
