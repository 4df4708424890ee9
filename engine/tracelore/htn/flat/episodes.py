"""Which steps of a flat plan were for which of its problem's tasks, and what those achieve."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from tracelore.htn.achievements import Span, achieved, is_asked_for, outcomes
from tracelore.htn.actions.history import History
from tracelore.htn.held_literals import Use
from tracelore.htn.model import Atom, Domain, Literal, Task, in_order

Agenda = tuple[History, Sequence[Atom]]
"""A plan, and the tasks that it was made for, in order."""


class Episode(NamedTuple):
    """A top-level task and its steps, `start:end`."""

    history: History
    call: Atom
    start: int
    end: int
    given: int | None = None
    """Its index in the plan, if it was recorded."""


def with_root_achievements(domain: Domain, agendas: Sequence[Agenda]) -> Domain:
    spans = defaultdict(list)
    for history, calls in agendas:
        for name, *values in calls:
            start, end = (Use(history, tuple(values), t) for t in (0, len(history.plan.steps)))
            spans[name].append(Span(start, end, True))
    tasks = dict(domain.tasks)
    for name in (name for name in spans if not tasks[name].achieves):
        goals = _goals_of(tasks[name], spans[name], agendas, domain)
        tasks[name] = replace(tasks[name], achieves=goals, inferred=True)
    return replace(domain, tasks=tasks)


def _goals_of(
    task: Task, spans: Sequence[Span], agendas: Sequence[Agenda], domain: Domain
) -> tuple[Literal, ...]:
    """No task's end is known but the last, and a later task may undo an earlier one's work.

    So an atom must hold for each task in turn. Best are those that the problems' goals ask for,
    then those that last to the end, and of those the ones about the most parameters.
    """

    def holds_in_turn(literal: Literal, history: History, calls: Sequence[Atom]) -> bool:
        time = 0
        for call in (call for call in calls if call[0] == task.name):
            if (time := _first(history.holds(literal.ground(call[1:])), time)) < 0:
                return False
        return True

    atoms = next(outcomes(task.parameters, domain))
    passing = [each for each in atoms if all(holds_in_turn(each, *a) for a in agendas)]
    if wanted := [each for each in passing if is_asked_for(each, spans)]:
        return in_order(wanted)
    made = [each for each in passing if not all(span.start.allows(each) for span in spans)]
    lasting = [each for each in made if all(span.end.allows(each) for span in spans)]
    whole = [each for each in made if len(each.pattern.variables) == len(task.parameters)]
    if found := lasting or whole[:1]:
        most = max(len(each.pattern.variables) for each in found)
        return in_order(each for each in found if len(each.pattern.variables) == most)
    # What holds of all objects in the end may be the work of any of a plan's tasks.
    alone = all(len(calls) == 1 for _, calls in agendas if any(c[0] == task.name for c in calls))
    own = achieved(task, spans, domain, 0)
    return tuple(e for e in own if alone or (e.pattern.variables and not e.pattern.universal))


def episodes_of(history: History, calls: Sequence[Atom], domain: Domain) -> Iterator[Episode]:
    start, last = 0, len(history.plan.steps)
    for position, call in enumerate(calls, 1):
        others = calls[position:]
        end = _end_of(call, others, history, start, domain) if others else last
        yield Episode(history, call, start, end)
        start = end


def _end_of(call: Atom, later: Sequence[Atom], history: History, start: int, domain: Domain) -> int:
    """When it is first done, or after the steps that follow and are about its objects alone.

    With no known goal, it lasts as long as steps mention an object that no later task has.
    """
    steps, goals = history.plan.steps, domain.tasks[call[0]].achieves
    own = set(call[1:]).difference(domain.constants, *(each[1:] for each in later))
    done = history.always
    for goal in goals:
        done &= history.holds(goal.ground(call[1:]))
    if goals and (end := _first(done, start)) >= 0:
        if not any(name.startswith("?") for name in call[1:]):
            own_steps = takewhile(lambda s: own & {*s[1:]} and {*s[1:]} <= {*call[1:]}, steps[end:])
            return end + len(list(own_steps))
        start = end
    about = (time + 1 for time in range(start, len(steps)) if own.intersection(steps[time][1:]))
    return max(about, default=start)


def _first(times: int, start: int) -> int:
    """The first of the times from `start` on, or -1."""
    later = times >> start << start
    return (later & -later).bit_length() - 1
