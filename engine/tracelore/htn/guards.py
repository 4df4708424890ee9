"""Preconditions that say when a method is chosen, and with which objects.

Wherever a task was done, each of its methods could have been tried with any objects that its
preconditions allow. A literal that held at all `n` uses of a method, and for only a share `q` of
those options, would do so by chance with the probability `q**n`. The least likely one is kept, the
options are drawn again, and so on. This needs no annotation, but states that are fully known.

The reason for a choice may be an object that no subtask mentions, such as the block below. Where an
atom ties exactly one such object to the parameters, it becomes a parameter too.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from random import Random
from typing import NamedTuple

from tracelore.deadline import Deadline
from tracelore.htn.achievements import universals
from tracelore.htn.actions.history import History
from tracelore.htn.held_literals import Use, always_held, spread
from tracelore.htn.matching import UNBOUND, Effort, bindings, in_matching_order, well_typed
from tracelore.htn.model import EQUALS, Atom, Domain, Literal, Method, Pattern, Term, unify
from tracelore.htn.naming import named_parameters

SITUATIONS = 100
USES = 100
"""For finding candidates. One that is chosen is checked against every use."""
DRAWS = 300
"""Options in all, from which a share is known to a few percent."""
VALUES_PER_DRAW = 2000
MOST_HIDDEN = 8
"""The candidates grow with the square of the parameters."""
USES_PER_PLAN = 4
"""Uses in one plan share its accidents, so no more than these count as independent."""

EVIDENCE = 7.0
"""In nats: a chance of one in a thousand, since about a hundred literals are tried."""
EVIDENCE_IF_IDLE = 2.0
"""A planner prefers a method that does nothing, so any gap in its guard gives wrong plans."""
NEGATION, HIDDEN, CONSTANT = 1.5, 2.0, 1.5
"""More evidence for the kinds of literal of which many more hold by chance."""
TIE = -4.0
"""Less for an atom that ties down a free parameter, since few methods take any object at all."""
NEARLY = 0.7
"""Shares near zero are the least exact, so evidence within this factor counts as the same."""


class Situation(NamedTuple):
    """A task that was to be done, and the state."""

    history: History
    call: Atom
    time: int


def with_guards(
    domain: Domain,
    uses: Mapping[str, Sequence[Use]],
    tasks: Iterable[str],
    share: float,
    deadline: Deadline,
) -> Domain:
    """Give guards to the learned methods of these tasks. `uses` are by the methods' names.

    A literal needs this `share` of the usual evidence.
    """
    guarded = {}
    for task in tasks:
        methods = [m for m in domain.methods_of(task) if not m.written and uses.get(m.name)]
        if not all(use.history.determined for m in methods for use in uses[m.name]):
            continue
        situations = [
            Situation(use.history, method.task.ground(use.values), use.time)
            for method in methods
            for use in uses[method.name]
        ]
        for method in methods:
            if not deadline.passed():
                guard = _Guard(method, uses[method.name], spread(situations, SITUATIONS), domain)
                guarded[method.name] = guard.grown(share)
        siblings = [guarded[method.name] for method in methods if method.name in guarded]
        guarded |= {m.name: _otherwise(m, siblings, uses[m.name]) for m in siblings}
    return replace(domain, methods=tuple(guarded.get(m.name, m) for m in domain.methods))


def _otherwise(method: Method, siblings: Sequence[Method], uses: Sequence[Use]) -> Method:
    """Where one literal is all that another method needs beyond this one, this is for the rest.

    If the other is rare, no share of options shows that. But no situation is left without a method.
    """
    denials = []
    for other in siblings:
        own: dict[Term, Term] = dict(zip(other.task.terms, method.task.terms, strict=True))
        terms = tuple(own.get(v, -1) for v in range(len(other.parameters)))
        apart = {each.through(Pattern("", terms)) for each in other.requires} - {*method.requires}
        if len(apart) == 1 and -1 not in (literal := apart.pop()).pattern.terms:
            denials += [] if literal.pattern.universal else [literal.negated()]
    held = always_held([each for each in denials if each not in method.requires], uses, 0)
    requires = in_matching_order([*method.requires, *held], method.task.variables)
    return replace(method, requires=requires) if held else method


class _Guard:
    def __init__(
        self, method: Method, uses: Sequence[Use], situations: Sequence[Situation], domain: Domain
    ) -> None:
        self._method, self._domain, self._situations = method, domain, situations
        self._own = len(method.parameters)
        self._idle = domain.is_idle(method)
        self._chance = Random(0)
        self._anchors = self._find_anchors(spread(uses, USES))
        self._parameters = named_parameters([*method.parameters, *self._hidden_parameters()])
        self._uses = [self._extended(use) for use in uses]
        distinct = Counter(history for history, _ in {(use.history, use.values) for use in uses})
        if not method.parameters:
            distinct = Counter(use.history for use in uses)
        self._independent = sum(min(count, USES_PER_PLAN) for count in distinct.values())
        self._kept = list(method.requires)

    def grown(self, share: float) -> Method:
        seen = [self._lifted(use) for use in spread(self._uses, USES)]
        always, ever = set.intersection(*seen), set.union(*seen)
        candidates = {Literal(pattern) for pattern in always}
        if self._idle:
            about_all = universals(self._method.parameters, self._domain)
            candidates.update(each for each in about_all if self._always_held(each))
        while True:
            options = dict(self._options())
            true = {option: self._lifted(option) for option in options}
            denied = (Literal(pattern, False) for pattern in set().union(*true.values()) - ever)
            ranked = self._ranked(
                candidates.union(denied).difference(self._kept), options, true, share
            )
            if (best := next(filter(self._always_held, ranked), None)) is None:
                return self._finished()
            self._kept += [
                each for each in (*self._anchors_of(best), best) if each not in self._kept
            ]

    def _ranked(
        self,
        literals: Iterable[Literal],
        options: Mapping[Use, float],
        true: Mapping[Use, set[Pattern]],
        share: float,
    ) -> list[Literal]:
        """Those with enough evidence: the plainest of those with nearly the most, then the rest."""
        total, margins = sum(options.values()), {}
        half = min(options.values(), default=1) / 2
        for literal in literals:
            pattern, positive = literal
            if pattern.universal:
                left = sum(weight for use, weight in options.items() if use.allows(literal))
            else:
                hidden = [v for v in pattern.variables if v >= self._own]
                left = sum(
                    weight
                    for use, weight in options.items()
                    if (pattern in true[use]) == positive
                    and not (hidden and any(use.values[v] == UNBOUND for v in hidden))
                )
            # Half an option more, since a sample cannot show that a share is zero.
            evidence = self._independent * math.log((total + half) / (left + half))
            if (margin := evidence - share * self._evidence_needed(literal)) > 0:
                margins[literal] = round(margin, 6)
        near = NEARLY * max(margins.values(), default=0)

        def rank(literal: Literal) -> tuple[object, ...]:
            doubts = self._evidence_needed(literal) if margins[literal] >= near else math.inf
            return doubts, -margins[literal], literal.order()

        return sorted(margins, key=rank)

    def _evidence_needed(self, literal: Literal) -> float:
        new = set(self._anchors_of(literal)).difference(self._kept)
        constant = not literal.pattern.universal and len(literal.pattern.variables) < len(
            literal.pattern.terms
        )
        doubts = NEGATION * (not literal.positive) + HIDDEN * len(new) + CONSTANT * constant
        if self._idle:
            return EVIDENCE_IF_IDLE + doubts
        tied = {*self._method.task.variables, *(v for k in self._kept for v in k.pattern.variables)}
        own = set(literal.pattern.variables)
        return (
            EVIDENCE
            + doubts
            + TIE * bool(not new and literal.positive and own - tied and own & tied)
        )

    def _always_held(self, literal: Literal) -> bool:
        needed = (*self._anchors_of(literal), literal)
        return all(use.allows(each) for use in self._uses for each in needed)

    def _options(self) -> Iterator[tuple[Use, float]]:
        """Choices that the literals kept so far allow. Each situation has a weight of one."""
        method, kept, weights = self._method, tuple(self._kept), defaultdict[Use, float](float)
        for history, call, time in self._situations:
            known = unify(method.task, call, {})
            named = {v: name for v, name in (known or {}).items() if not name.startswith("?")}
            if known is None or not well_typed(method.parameters, named, history.members):
                continue
            draws = DRAWS // len(self._situations) if len(known) < self._own else 1
            for _ in range(draws):
                found = bindings(
                    self._parameters,
                    kept,
                    known,
                    history.members,
                    history.holding_at(time),
                    range(self._own),
                    index=history.index,
                    effort=Effort(VALUES_PER_DRAW),
                    chance=self._chance,
                )
                if (values := next(found, None)) is None:
                    break
                weights[self._extended(Use(history, values, time))] += 1 / draws
        yield from weights.items()

    def _lifted(self, use: Use) -> set[Pattern]:
        """The atoms and equalities over the parameters that are true at a use."""
        terms = self._terms(use.values)
        found = {
            Pattern(atom[0], row)
            for atom in use.history.atoms_about(terms, use.time)
            if all(name in terms for name in atom[1:])
            for row in product(*[terms[name] for name in atom[1:]])
            if not row or any(isinstance(term, int) for term in row)
        }
        pairs = (pair for same in terms.values() for pair in combinations(same, 2))
        # A hidden object that equals another says no more than its atom does of that one.
        visible = (pair for pair in pairs if not any(self._is_hidden(term) for term in pair))
        return found | {Pattern(EQUALS, pair) for pair in visible}

    def _terms(self, values: Sequence[str]) -> dict[str, list[Term]]:
        terms: dict[str, list[Term]] = {}
        for position, name in enumerate(values):
            if name != UNBOUND:
                terms.setdefault(name, []).append(position)
        for name in self._domain.constants:
            terms.setdefault(name, []).append(name)
        return terms

    def _is_hidden(self, term: Term) -> bool:
        return isinstance(term, int) and term >= self._own

    def _find_anchors(self, uses: Sequence[Use]) -> list[Pattern]:
        """Atoms that give each use exactly one more object. The nth has the nth hidden variable."""
        terms, own = self._terms(uses[0].values), self._own
        shapes = {
            Pattern(atom[0], (*row[:free], own, *row[free:]))
            for atom in uses[0].history.state(uses[0].time)
            for free in range(len(atom) - 1)
            for row in product(*[terms.get(o, ()) for i, o in enumerate(atom[1:]) if i != free])
            if not row or any(isinstance(term, int) for term in row)
        }
        anchors: list[Pattern] = []
        known = [[use.values[position] for use in uses] for position in range(own)]
        for shape in sorted(shapes, key=Pattern.order):
            found = [self._witnesses(shape, use) for use in uses]
            if all(len(each) == 1 for each in found) and [each[0] for each in found] not in known:
                number = own + len(anchors)
                anchors.append(
                    shape._replace(terms=tuple(number if t == own else t for t in shape.terms))
                )
        return anchors[:MOST_HIDDEN]

    def _witnesses(self, anchor: Pattern, use: Use) -> list[str]:
        (name, terms), history = anchor, use.history
        free = next(i for i, term in enumerate(terms) if self._is_hidden(term))
        given = tuple(i for i in range(len(terms)) if i != free)
        key = Pattern(name, tuple(terms[i] for i in given)).ground(use.values)[1:]
        kind = self._domain.predicates[name][free]
        possible = history.index.values(name, free, kind, given, key) if history.index else ()
        atoms = ((each, (name, *key[:free], each, *key[free:])) for each in possible)
        return [each for each, atom in atoms if history.true[atom] >> use.time & 1]

    def _hidden_parameters(self) -> Iterator[tuple[str, str]]:
        for number, (name, terms) in enumerate(self._anchors, self._own):
            kind = self._domain.predicates[name][terms.index(number)]
            yield kind, kind

    def _extended(self, use: Use) -> Use:
        values = [*use.values, *[UNBOUND] * (len(self._parameters) - len(use.values))]
        for number, anchor in enumerate(self._anchors, self._own):
            if values[number] == UNBOUND:
                values[number] = next(iter(self._witnesses(anchor, use)), UNBOUND)
        return use._replace(values=tuple(values))

    def _anchors_of(self, literal: Literal) -> list[Literal]:
        hidden = (v for v in literal.pattern.variables if v >= self._own)
        return [Literal(self._anchors[variable - self._own]) for variable in hidden]

    def _finished(self) -> Method:
        """The method with the hidden parameters that it came to need."""
        used = sorted({*range(self._own), *(v for k in self._kept for v in k.pattern.variables)})
        renumbering = Pattern(
            "", tuple(used.index(v) if v in used else v for v in range(len(self._parameters)))
        )
        hidden = [(self._parameters[v].type,) * 2 for v in used[self._own :]]
        requires = [literal.through(renumbering) for literal in self._kept]
        return replace(
            self._method,
            parameters=named_parameters([*self._method.parameters, *hidden]),
            requires=in_matching_order(requires, self._method.task.variables),
        )
