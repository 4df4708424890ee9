"""Who does what in a case: activities that one person does both of, and those that take four eyes.

Both are rules about each person's part of a case. The evidence is against handing out the work at
random, among the people who do each activity and as often as they do. So two activities that
different teams do are no finding, and nor are two that a robot does.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tracelore.logic.patterns.catalogue import resolve
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.counts.corpus import Corpus
from tracelore.mining.counts.measures import Rows, traces_where
from tracelore.mining.counts.packing import Ints
from tracelore.mining.discovery import significant_score
from tracelore.mining.evidence import FEW_TRACES, Floats, bits_of_evidence
from tracelore.mining.instances import tallied
from tracelore.mining.population import Population
from tracelore.mining.result import Rule
from tracelore.model.log import Log
from tracelore.model.slicing import Slices
from tracelore_grammar.parser import parse_formula

SAME_PERSON, FOUR_EYES = "same-person", "four-eyes"
LEAST_PEOPLE = 3
MOST_ACTIVITIES = 300
"""Every pair is counted."""
MOST_BY_CHANCE = 0.5
"""Where one person does most of the work anyway, that they do both is no news."""
_CHANCE_SAMPLE = 1e9
"""The rate by chance is worked out and not sampled, so it counts as known exactly."""
_PERSON = re.compile(
    r"(?:^|[\W_])(?:resource|user|person|performer|originator|employee|staff|worker|clerk|actor"
    r"|agent|operator|assignee|author|who|by)(?:[\W_]?(?:id|name))?$",
    re.I,
)
_BOTH = Pattern.of(parse_formula("F ?a & F ?b"))
_IN_ORDER = Pattern.of(parse_formula("F(?a & F ?b)"))


def person_attribute(log: Log) -> str | None:
    """In a log of many cases, the first attribute that is named for people and has a few."""
    if len(log) < FEW_TRACES or any(len(letter) > 1 for letter in log.letters):
        return None
    named = (name for name in log.attributes if _PERSON.search(name))
    return next((name for name in named if _changes_hands(log, name)), None)


def _changes_hands(log: Log, name: str) -> bool:
    codes = log.attributes[name].distinct().codes
    changes = (codes[1:] != codes[:-1]) & (codes[1:] >= 0) & (codes[:-1] >= 0)
    changes[log.offsets[1:-1] - 1] = False
    return bool(changes.any()) and codes.max() + 1 >= LEAST_PEOPLE


def people_rules(slices: Slices, parts: Population, cases: Corpus) -> list[Rule]:
    """`parts` has the `slices`: what each person does in each of the `cases`."""
    often = parts.corpus.frequencies
    names = sorted(sorted(often, key=lambda name: -often[name])[:MOST_ACTIVITIES])
    pairs = np.column_stack(np.triu_indices(len(names), 1))
    together, shared = (_count(c, _BOTH, names, pairs) for c in (cases, parts.corpus))
    chance = _by_chance(slices, parts.corpus, cases, names)[pairs[:, 0], pairs[:, 1]]
    shared, expected = np.minimum(shared, together), chance * _CHANCE_SAMPLE
    same = bits_of_evidence(shared, together, expected, np.array(_CHANCE_SAMPLE))
    apart = bits_of_evidence(
        together - shared, together, _CHANCE_SAMPLE - expected, np.array(_CHANCE_SAMPLE)
    )
    spared = 1 - parts.demands.confidence
    same[(together - shared > spared * together) | (chance > MOST_BY_CHANCE)] = 0
    apart[shared > spared * chance * together] = 0
    same[together < FEW_TRACES] = 0  # a few cases in one pair of hands are no policy
    significant = significant_score(int(np.count_nonzero(chance * together)))

    # Activities that one person does form a set, and a rule for each pair in it would be tiresome.
    leader, rules = list(range(len(names))), []
    for scores, kind in ((same, SAME_PERSON), (apart, FOUR_EYES)):
        for place in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= significant)]:
            a, b = pairs[place].tolist()
            sets = frozenset((leader[a], leader[b]))
            if len(sets) == 1:
                continue
            forms = _forms(kind, (names[a], names[b]), cases)
            if rule := _most_reliable(forms, kind, parts):
                score = round(float(scores[place]), 2)
                rules.append(replace(rule, score=score, otherwise=float(chance[place])))
                if kind == SAME_PERSON:
                    leader = [min(sets) if each in sets else each for each in leader]
    return sorted(rules, key=lambda rule: -rule.score)


def _rows(corpus: Corpus, names: list[str], places: Ints) -> Rows:
    return np.asarray(corpus.vocabulary.ids(names)[places])


def _count(corpus: Corpus, pattern: Pattern, names: list[str], places: Ints) -> Ints:
    return corpus.counts.of(
        traces_where(pattern.formula), pattern.holes, _rows(corpus, names, places)
    )


def _by_chance(slices: Slices, parts: Corpus, cases: Corpus, names: list[str]) -> Floats:
    """For each two activities, the share of cases in which someone would do both."""
    person = next(iter(slices.values.values())).codes[parts.traces]
    log, people = parts.log, int(person.max()) + 1
    having = (np.logical_or.reduceat(log.holds(name), log.offsets[:-1]) for name in names)
    does = np.array([np.bincount(person[chosen], minlength=people) for chosen in having])
    in_cases = _count(cases, resolve("existence")[0], names, np.arange(len(names))[:, None])
    shares = does / in_cases[:, None]
    # Several people may share an activity in one case, and any of them may do the other.
    return np.asarray((shares @ shares.T).clip(max=1 - 1 / math.sqrt(_CHANCE_SAMPLE)))


def _forms(kind: str, names: tuple[str, str], cases: Corpus) -> Iterator[tuple[str, list[str]]]:
    """Patterns that say it, with their arguments. The likelier order comes first."""
    forth, back = _count(cases, _IN_ORDER, list(names), np.array([[0, 1], [1, 0]]))
    a, b = names if forth >= back else names[::-1]
    if kind == FOUR_EYES:
        yield "not-responded-existence" if min(forth, back) else "not-response", [a, b]
    else:
        yield from (("precedence", [a, b]), ("response", [a, b]))
        yield from (("responded-existence", [b, a]), ("responded-existence", [a, b]))


def _most_reliable(
    forms: Iterator[tuple[str, list[str]]], kind: str, parts: Population
) -> Rule | None:
    rules = []
    for name, arguments in forms:
        pattern = replace(resolve(name)[0], name=kind, family="")
        rows = _rows(parts.corpus, arguments, np.array([[0, 1]]))
        rules += parts.rules(parts.settled(tallied(parts.uncut, pattern, rows)))
    # The earlier forms say more, and are worth a few exceptions unless another has none.
    best = max((rule.confidence for rule in rules), default=0)
    return next((rule for rule in rules if 1 - rule.confidence <= 2 * (1 - best)), None)
