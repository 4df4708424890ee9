"""Where a rule might be proved. A context is the propositions that a proof may mention.

A probe that satisfies every other rule of a context, and not this one, shows that no proof is
there. That settles nearly every context with one AND of bit sets.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations
from operator import and_

from tracelore.mining.proofs.prover import Claim, Prover
from tracelore.mining.result import Rule

Names = tuple[str, ...]
MAX_RELATED = 8
"""A rule over more propositions is compared only with rules over the very same ones."""


class Contexts:
    def __init__(
        self,
        rules: Sequence[Rule],
        by_names: Mapping[Names, Sequence[int]],
        prover: Prover,
        wider: bool,
    ) -> None:
        """`wider` allows contexts with names that the rule lacks."""
        self._rules, self._by_names, self._prover = rules, by_names, prover
        self._one_more: dict[Names, list[tuple[str, Names]]] = defaultdict(list)
        self._several_more: dict[Names, list[Names]] = defaultdict(list)
        self._joint: dict[tuple[Names, tuple[int, ...], int], int] = {}
        for names in filter(by_names.get, by_names) if wider else ():
            for part in parts(names):
                if len(part) == len(names) - 1:
                    self._one_more[part].append((_beyond(names, part)[0], names))
                elif len(part) < len(names) and part in by_names:
                    self._several_more[part].append(names)

    def promising(self, names: Names) -> dict[int, list[Names]]:
        """The contexts of each rule over exactly these names."""
        members = self._by_names[names]
        inner = [part for part in parts(names) if part != names and self._by_names.get(part)]
        contexts: dict[int, list[Names]] = defaultdict(list)
        for size, allowed_by in self._surroundings(names).items() if members else ():
            base = self._prover.everything(size)
            base = reduce(and_, (self._allowed(part, names, size) for part in inner), base)
            own = [self._prover.models(claim(self._rules[index], names), size) for index in members]
            for index, models, others in zip(members, own, _all_but_one(own), strict=True):
                doubt = base & others & ~models
                if found := [context for context, allowed in allowed_by if not doubt & allowed]:
                    contexts[index] += found
        return contexts

    def _surroundings(self, names: Names) -> dict[int, list[tuple[Names, int]]]:
        """By size, each context with the probes that its rules with further names allow."""
        size = len(names) + 1
        allowed_with: dict[str, int] = {}
        for part in parts(names):
            for extra, others in self._one_more.get(part, ()):
                if extra not in names:
                    allowed = self._allowed(others, (*names, extra), size)
                    allowed_with[extra] = allowed_with.get(extra, -1) & allowed
        found = {len(names): [(names, -1)]}
        if allowed_with:
            found[size] = [((*names, extra), allowed) for extra, allowed in allowed_with.items()]
        for others in self._several_more.get(names, ()):
            context = names + _beyond(others, names)
            allowed = self._allowed(others, context, len(context))
            found.setdefault(len(context), []).append((context, allowed))
        return found

    def _allowed(self, names: Names, context: Names, size: int) -> int:
        """The probes that satisfy every rule over exactly these names."""
        key = names, tuple(map(context.index, names)), size
        if key not in self._joint:
            claims = (claim(self._rules[index], context) for index in self._by_names[names])
            self._joint[key] = reduce(and_, (self._prover.models(each, size) for each in claims))
        return self._joint[key]


def claim(rule: Rule, context: Names) -> Claim:
    return rule.pattern, tuple(map(context.index, rule.propositions)), rule.cases.broken > 0


def names_of(rule: Rule) -> Names:
    return tuple(sorted(set(rule.propositions)))


def parts(names: Names) -> Iterator[Names]:
    """Its subsets, each sorted as `names_of` does."""
    ordered = sorted(names)
    sizes = range(len(names) + 1) if len(names) <= MAX_RELATED else [len(names)]
    return (part for size in sizes for part in combinations(ordered, size))


def _beyond(names: Names, part: Names) -> Names:
    return tuple(name for name in names if name not in part)


def _all_but_one(sets: Sequence[int]) -> list[int]:
    """For each bit set, the intersection of the others."""
    others, running = [], -1
    for bits in sets:
        others.append(running)
        running &= bits
    running = -1
    for place in reversed(range(len(sets))):
        others[place] &= running
        running &= sets[place]
    return others
