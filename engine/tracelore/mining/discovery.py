"""What is tried when no pattern is given, and which findings are more than accidents."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from tracelore.logic.patterns.catalogue import resolve
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.proofs.contexts import Names, names_of, parts
from tracelore.mining.proofs.implication import implies
from tracelore.mining.proofs.prover import Prover
from tracelore.mining.result import Rule

_EVERY_LOG = [
    *("init", "end", "existence", "absence2", "G(?a -> last)"),
    *("chain-response", "chain-precedence", "response", "precedence"),
    *("alternate-response", "alternate-precedence"),
    *("responded-existence", "not-responded-existence", "not-response"),
]
_STATES_ONLY = ["universality", "G(?a -> ?b)", "G(?a -> !?b)", "G(?a -> N !?b)", "G(?a -> N ?a)"]
_TO_SEPARATE = ["absence", "existence2", "existence3", "absence3", "not-chain-response"]

FALSE_DISCOVERY_RATE = 0.01
"""The share of logs in which a rule that is pure chance gets listed."""
WEAKEST_SHARE_OF_BEST = 1 / 8
"""In a log too small to prove anything, weaker rules would bury the few that stand out."""
LEAST_BITS_PER_TRACE = 0.02
"""Brings the bar up to significance by about a thousand traces."""
LEAST_GAIN = 1.05
"""A further proposition must add this much evidence, or it only fits the noise."""
LEAST_REPEATS = 1.05
"""Triggers for each trace, below which one in twenty or fewer tests an alternation."""


def default_patterns(one_event: bool, separating: bool = False) -> list[Pattern]:
    texts = _EVERY_LOG + _STATES_ONLY * (not one_event) + _TO_SEPARATE * separating
    return [pattern for text in texts for pattern in resolve(text)]


def significant_score(candidates: int) -> float:
    """Chance reaches a score of s bits about once in 2**s candidates."""
    return math.log2(max(1, candidates) / FALSE_DISCOVERY_RATE)


def least_score(significant: float, best: float, traces: int) -> float:
    """A log too small to prove anything still gets its best rules."""
    return min(significant, max(best * WEAKEST_SHARE_OF_BEST, traces * LEAST_BITS_PER_TRACE))


def without_overreach(rules: Sequence[Rule], prover: Prover) -> list[Rule]:
    """Leave out a rule that would hide another by saying more, with no more evidence."""
    by_names: dict[Names, list[Rule]] = defaultdict(list)
    for rule in rules:
        by_names[names_of(rule)].append(rule)

    def overreaches(rule: Rule) -> bool:
        return any(
            _is_safer(other, rule) and implies(rule, other, prover)
            for part in parts(names_of(rule))
            for other in by_names.get(part, ())
        )

    return [rule for rule in rules if not (_never_alternates(rule) or overreaches(rule))]


def _is_safer(other: Rule, rule: Rule) -> bool:
    if len(other.names) < len(rule.names):
        return other.score * LEAST_GAIN > rule.score and other.confidence >= rule.confidence
    return other.score > rule.score and other.confidence > rule.confidence


def _never_alternates(rule: Rule) -> bool:
    """With a trigger that hardly ever repeats, the plain response or precedence says it all."""
    rare = rule.events.triggered < LEAST_REPEATS * rule.cases.triggered
    return rare and rule.pattern.name.startswith("alternate-") and not rule.pattern.fillers
