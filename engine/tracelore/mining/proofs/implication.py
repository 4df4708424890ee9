"""Hides the rules that other rules imply.

A proof may use any rules over a rule's own propositions and one more, or any one rule over its
propositions and several more. Hidden rules serve too, so proofs chain.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from tracelore.deadline import Deadline, Progress
from tracelore.logic.holes import polarity
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.proofs.contexts import Contexts, Names, claim, names_of, parts
from tracelore.mining.proofs.prover import Claim, Proof, Prover
from tracelore.mining.result import Rule

Strategy = Callable[[Claim, Iterable[Claim], int], Proof]

MAX_EFFORT = 2_000_000
EFFORT_PER_RULE = 50
"""Effort counts steps and not time, so that the same rules are hidden on every machine."""
MAX_JOINT_EFFORT = 50_000
"""For each pattern. After that, only proofs like those already found are tried."""


def hide_implied(
    rules: Sequence[Rule], one_event: bool, deadline: Deadline, progress: Progress
) -> tuple[list[Rule], bool]:
    """The rules that remain, and whether every proof was tried. Of equivalents, the first stays."""
    prover = Prover(one_event)
    theory = _Theory(rules, prover)
    finished = True
    for done, total in theory.reduce():
        if deadline.passed() or prover.effort > MAX_EFFORT + EFFORT_PER_RULE * len(rules):
            finished = False
            break
        progress("hiding implied rules", done, total)
    return list(theory.remaining()), finished


def implies(premise: Rule, conclusion: Rule, prover: Prover) -> bool:
    context = tuple(dict.fromkeys(conclusion.propositions + premise.propositions))
    return prover.implies(claim(premise, context), claim(conclusion, context))


@cache
def _only_forbids(pattern: Pattern) -> bool:
    return len(pattern.holes) > 1 and all(
        polarity(pattern.formula, hole) < 0 for hole in pattern.holes
    )


class _Theory:
    """Rules, known by their rank."""

    def __init__(self, rules: Sequence[Rule], prover: Prover) -> None:
        self._rules = rules
        self._prover = prover
        self._by_names: dict[Names, list[int]] = defaultdict(list)
        for index, rule in enumerate(rules):
            # Probes have no times, so a rule with a clock bound neither hides nor is hidden.
            if rule.pattern.has_automaton:
                self._by_names[names_of(rule)].append(index)
        self._index = {
            (rule.pattern, rule.propositions, rule.cases.broken > 0): index
            for index, rule in enumerate(rules)
        }
        self._joint_effort: dict[Pattern, int] = defaultdict(int)
        self._hidden: set[int] = set()
        self._equivalents: dict[int, list[int]] = defaultdict(list)
        self._lemmas: dict[tuple[Claim, int], list[list[Claim]]] = defaultdict(list)
        self._relied_on_by: dict[int, list[int]] = defaultdict(list)

    def reduce(self) -> Iterator[tuple[int, int]]:
        """Hide rules, worst first, telling of progress.

        Single premises go first, so that a rule is not traded for several weaker ones. Then
        prohibitions do, since what must happen reads better than what must not.
        """
        one, several = self._prover.prove_from_one, self._prover.prove_jointly
        for wider, strategies in ((False, [one]), (True, [one, several])):
            finder = Contexts(self._rules, self._by_names, self._prover, wider)
            contexts: dict[int, list[Names]] = {}
            for done, names in enumerate(self._by_names):
                yield done, len(self._by_names)
                contexts.update(finder.promising(names))
            for prove in strategies:
                order = sorted(contexts.keys() - self._hidden, reverse=True)
                if prove == several:
                    order.sort(key=lambda index: not _only_forbids(self._rules[index].pattern))
                for done, index in enumerate(order):
                    yield done, len(contexts)
                    self._try_to_hide(index, contexts[index], prove)

    def remaining(self) -> Iterator[Rule]:
        for index, rule in enumerate(self._rules):
            if index not in self._hidden:
                same = tuple(self._rules[other] for other in sorted(self._equivalents[index]))
                yield replace(rule, equivalents=same) if same else rule

    def _try_to_hide(self, index: int, contexts: Sequence[Names], prove: Strategy) -> None:
        rule, barred = self._rules[index], self._resting_on(index)
        # With the rule's own names first, in their order, like proofs have like claims.
        contexts = [tuple(dict.fromkeys(rule.propositions + context)) for context in contexts]
        goal = claim(rule, contexts[0])
        premises = self._by_lemma(goal, contexts, barred)
        if premises is None and self._joint_effort[rule.pattern] < MAX_JOINT_EFFORT:
            before = self._prover.effort
            premises = self._by_search(goal, contexts, barred, prove)
            if prove == self._prover.prove_jointly:
                self._joint_effort[rule.pattern] += self._prover.effort - before
        if premises is None:
            return
        self._hidden.add(index)
        for premise in premises:
            self._relied_on_by[premise].append(index)
        if len(premises) == 1:
            only = self._rules[premises[0]]
            if implies(rule, only, self._prover):
                self._equivalents[premises[0]] += [index, *self._equivalents[index]]
            if set(only.propositions).issubset(rule.propositions):
                self._by_names[names_of(rule)].remove(index)  # its premise serves wherever it would

    def _by_lemma(self, goal: Claim, contexts: Sequence[Names], barred: set[int]) -> Proof:
        """A proof like one that was found before."""
        for context in contexts:
            lemmas = self._lemmas[goal, len(context)]
            self._prover.effort += len(lemmas)
            for lemma in lemmas:
                premises = []
                for pattern, slots, exceptions in lemma:
                    names = tuple(map(context.__getitem__, slots))
                    premise = self._index.get((pattern, names, exceptions))
                    if premise is None or premise in barred:
                        break
                    premises.append(premise)
                else:
                    return premises
        return None

    def _by_search(
        self, goal: Claim, contexts: Sequence[Names], barred: set[int], prove: Strategy
    ) -> Proof:
        for context in contexts:
            within = (other for part in parts(context) for other in self._by_names.get(part, ()))
            usable = sorted(other for other in within if other not in barred)
            if not goal[2]:
                # That a rule never fails is news which no rule with exceptions carries.
                usable = [other for other in usable if not self._rules[other].cases.broken]
            claims = (claim(self._rules[other], context) for other in usable)
            if (places := prove(goal, claims, len(context))) is not None:
                premises = [usable[place] for place in places]
                lemma = [claim(self._rules[premise], context) for premise in premises]
                self._lemmas[goal, len(context)].append(lemma)
                return premises
        return None

    def _resting_on(self, index: int) -> set[int]:
        """The rule, and the hidden ones whose proofs need it."""
        found, stack = {index}, [index]
        while stack:
            for other in self._relied_on_by.get(stack.pop(), ()):
                if other not in found:
                    found.add(other)
                    stack.append(other)
        return found
