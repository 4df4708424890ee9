"""What a task with no `achieves` line is for, from the states at its ends and from the goals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tracelore.htn.actions.history import History
from tracelore.htn.held_literals import Use, always_held
from tracelore.htn.model import Domain, Literal, Parameter, Pattern, Task, every, in_order

ASKED = 0.5
"""Goals may leave out some of what their tasks do, but they name it more often than this."""


class Span(NamedTuple):
    """One use of a task."""

    start: Use
    end: Use
    at_top: bool


def with_achievements(domain: Domain, histories: Sequence[History], noise: float) -> Domain:
    spans = defaultdict(list)
    for history in histories:
        top = {item.given for item in history.plan.items}
        for index, given in enumerate(history.plan.given):
            if not domain.tasks[given.call[0]].achieves:
                ends = (Use(history, given.call[1:], time) for time in (given.start, given.end))
                spans[given.call[0]].append(Span(next(ends), next(ends), index in top))
    inferred = {
        name: replace(task, achieves=achieved(task, spans[name], domain, noise), inferred=True)
        for name, task in domain.tasks.items()
        if name in spans
    }
    return replace(domain, tasks={**domain.tasks, **inferred})


def achieved(
    task: Task, spans: Sequence[Span], domain: Domain, noise: float
) -> tuple[Literal, ...]:
    """What holds wherever the task ends, and that a goal asks for or the task brings about.

    Work has side effects, so only the plainest kind of literal that there is counts.
    """
    ends = [span.end for span in spans]
    for literals in outcomes(task.parameters, domain):
        held = always_held(literals, ends, noise)
        wanted = [each for each in held if asked_share(each, spans) > ASKED]
        made = [each for each in held if not all(span.start.allows(each) for span in spans)]
        if found := wanted or made:
            own = [each for each in found if each.pattern.variables]
            return in_order(own or found)
    return ()


def outcomes(parameters: Sequence[Parameter], domain: Domain) -> Iterator[list[Literal]]:
    """What a task could be for: atoms, then statements about all objects, then negations."""
    atoms = [each for each in domain.candidates(parameters) if each.name in domain.fluents]
    yield [Literal(atom) for atom in atoms if atom.variables]
    yield universals(parameters, domain)
    yield [Literal(atom, False) for atom in atoms if atom.variables]
    yield [Literal(atom) for atom in atoms if not atom.variables]


def universals(parameters: Sequence[Parameter], domain: Domain) -> list[Literal]:
    """That a predicate holds of all objects, or of none, with parameters for its other terms."""
    found: list[Literal] = []
    for name in sorted(domain.fluents):
        kinds = domain.predicates[name]
        for position, kind in enumerate(kinds):
            others = replace(
                domain, constants={}, predicates={name: kinds[:position] + kinds[position + 1 :]}
            )
            for _, terms in others.candidates(parameters):
                pattern = Pattern(name, (*terms[:position], every(kind), *terms[position:]))
                found += Literal(pattern), Literal(pattern, False)
    return found


def asked_share(literal: Literal, spans: Sequence[Span]) -> float:
    """Of the task's uses at the top of a plan, those for which the goal has the literal."""

    def asked(history: History, values: Sequence[str]) -> bool:
        atom, positive = literal.ground(values)
        last = history.plan.observations[-1:]
        return any(history.plan.is_goal(seen) and seen.says(atom) is positive for seen in last)

    tops = [span.end for span in spans if span.at_top]
    return sum(asked(use.history, use.values) for use in tops) / max(len(tops), 1)
