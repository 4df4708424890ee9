"""Hides the rules that other rules imply.

A proof may use any rules over a rule's own propositions and one more, or any one rule over its
propositions and several more. Hidden rules serve too, so proofs chain. Each formula is first
evaluated on a few thousand probe traces, which rules out nearly every would-be proof with one AND.
Automata then confirm what is left, once for each shape of proof.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, product
from operator import and_

from tracelore.deadline import Deadline, Progress
from tracelore.mining.prover import Claim, Proof, Prover
from tracelore.mining.result import Rule

Names = tuple[str, ...]
"""Sorted and distinct."""
MAX_RELATED = 8
"""A rule over more propositions is compared only with rules over the very same ones."""


def hide_implied(
    rules: Sequence[Rule], prover: Prover, deadline: Deadline, progress: Progress
) -> list[Rule]:
    """The rules that remain, which imply the others. Of equivalent rules, the first remains."""
    theory = _Theory(rules, prover)
    contexts = {}
    for done, names in enumerate(theory.by_names):
        if deadline.passed():
            return list(rules)
        progress("comparing rules", done, len(theory.by_names))
        contexts.update(theory.promising_contexts(names))
    hidden: set[int] = set()
    equivalents: dict[int, list[Rule]] = defaultdict(list)
    # Single premises go first, so that a rule is not traded for several weaker ones.
    attempts = list(product([prover.prove_from_one, prover.prove_jointly], sorted(contexts)[::-1]))
    for done, (prove, index) in enumerate(attempts):
        if deadline.passed():
            break
        if index in hidden:
            continue
        progress("hiding implied rules", done, len(attempts))
        if (premises := theory.derive(index, contexts[index], prove)) is not None:
            hidden.add(index)
            if len(premises) == 1 and implies(rules[index], rules[premises[0]], prover):
                equivalents[premises[0]] += [*equivalents.pop(index, []), rules[index]]
    return [
        replace(rule, equivalents=tuple(reversed(equivalents[index])))
        if index in equivalents
        else rule
        for index, rule in enumerate(rules)
        if index not in hidden
    ]


def implies(premise: Rule, conclusion: Rule, prover: Prover) -> bool:
    context = tuple(dict.fromkeys(conclusion.propositions + premise.propositions))
    return prover.implies(_claim(premise, context), _claim(conclusion, context))


class _Theory:
    """Rules, known by their rank. A context is the propositions that a proof may mention."""

    def __init__(self, rules: Sequence[Rule], prover: Prover) -> None:
        self._rules = rules
        self._prover = prover
        self.by_names: dict[Names, list[int]] = defaultdict(list)
        for index, rule in enumerate(rules):
            self.by_names[names_of(rule)].append(index)
        self._one_more: dict[Names, list[tuple[str, Names]]] = defaultdict(list)
        self._several_more: dict[Names, list[Names]] = defaultdict(list)
        sizes = {len(names) for names in self.by_names}
        for names in self.by_names:
            for part in parts(names):
                if len(part) == len(names) - 1:
                    self._one_more[part].append((_beyond(names, part)[0], names))
                elif part and len(part) < len(names) and len(part) in sizes:
                    self._several_more[part].append(names)
        self._relied_on_by: dict[int, list[int]] = defaultdict(list)
        self._joint: dict[tuple[Names, tuple[int, ...], int], int] = {}

    def promising_contexts(self, names: Names) -> dict[int, list[Names]]:
        """For the rules over these names, the contexts where no probe shows them independent."""
        members = self.by_names[names]
        contexts: dict[int, list[Names]] = defaultdict(list)
        for size, allowed_by in self._surroundings(names).items():
            inner = [part for part in parts(names) if part != names and part in self.by_names]
            base = reduce(and_, (self._allowed(part, names, size) for part in inner), -1)
            own = [
                self._prover.models(_claim(self._rules[index], names), size) for index in members
            ]
            for index, models, others in zip(members, own, _all_but_one(own), strict=True):
                doubt = self._prover.everything(size) & base & others & ~models
                if found := [context for context, allowed in allowed_by if not doubt & allowed]:
                    contexts[index] += found
        return contexts

    def derive(
        self,
        index: int,
        contexts: Sequence[Names],
        prove: Callable[[Claim, Iterable[Claim], int], Proof],
    ) -> Proof:
        """Premises that imply the rule and do not rest on it. It then counts as resting on them."""
        barred = self._resting_on(index)
        for context in contexts:
            usable = sorted(
                other
                for part in parts(context)
                for other in self.by_names.get(part, ())
                if other not in barred
            )
            premises = prove(
                _claim(self._rules[index], context),
                (_claim(self._rules[other], context) for other in usable),
                len(context),
            )
            if premises is not None:
                for place in premises:
                    self._relied_on_by[usable[place]].append(index)
                return [usable[place] for place in premises]
        return None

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
            claims = (_claim(self._rules[index], context) for index in self.by_names[names])
            self._joint[key] = reduce(and_, (self._prover.models(claim, size) for claim in claims))
        return self._joint[key]

    def _resting_on(self, index: int) -> set[int]:
        found, stack = {index}, [index]
        while stack:
            for other in self._relied_on_by.get(stack.pop(), ()):
                if other not in found:
                    found.add(other)
                    stack.append(other)
        return found


def _claim(rule: Rule, context: Names) -> Claim:
    return rule.pattern, tuple(map(context.index, rule.propositions)), rule.cases.broken > 0


def names_of(rule: Rule) -> Names:
    return tuple(sorted(set(rule.propositions)))


def parts(names: Names) -> Iterator[Names]:
    ordered = tuple(sorted(names))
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
