"""Which steps of a flat plan were for which of its problem's tasks, and what those achieve."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import takewhile
from operator import and_
from typing import NamedTuple

from tracelore.htn.achievements import ASKED, Span, achieved, asked_share, outcomes
from tracelore.htn.actions.history import History
from tracelore.htn.held_literals import Use
from tracelore.htn.matching import UNBOUND, bindings
from tracelore.htn.model import Atom, Domain, Literal, Task, in_order
from tracelore.htn.plans import Item

Agenda = tuple[History, Sequence[Atom]]
"""A plan, and the tasks that it was made for, in order."""
Shape = tuple[str, ...]
"""The names of some steps."""

ASKED_BESIDE = 0.25
"""Beside an atom that most goals ask for, one that this share asks for is no accident either."""


class Episode(NamedTuple):
    """A top-level task and its steps, `start:end`."""

    history: History
    call: Atom
    start: int
    end: int
    given: int | None = None
    """Its index in the plan, if it was recorded."""

    @property
    def items(self) -> tuple[Item, ...]:
        steps = self.history.plan.steps
        return tuple(Item(steps[time], time, time + 1) for time in range(self.start, self.end))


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

    def hold_in_turn(literals: Sequence[Literal]) -> bool:
        for history, calls in agendas:
            time = 0
            for call in (call for call in calls if call[0] == task.name):
                if (time := _first(_times(literals, call, history), time)) < 0:
                    return False
        return True

    def given(literal: Literal) -> list[Span]:
        """A problem may leave an argument to the planner."""
        return [span for span in spans if _is_ground(literal.pattern.ground(span.end.values))]

    atoms = [a for a in next(outcomes(task.parameters, domain)) if given(a)]
    passing = [each for each in atoms if hold_in_turn([each])]
    asked = {each: asked_share(each, given(each)) for each in passing}
    wanted: list[Literal] = []
    for literal in sorted(passing, key=lambda each: -asked[each]):
        if asked[literal] > (ASKED_BESIDE if wanted else ASKED) and hold_in_turn(
            [*wanted, literal]
        ):
            wanted.append(literal)
    if wanted:
        return in_order(wanted)
    passing = [each for each in passing if 2 * len(given(each)) > len(spans)]
    made = [each for each in passing if not all(s.start.allows(each) for s in given(each))]
    lasting = [each for each in made if all(span.end.allows(each) for span in given(each))]
    whole = [each for each in made if len(each.pattern.variables) == len(task.parameters)]
    if found := lasting or whole[:1]:
        most = max(len(each.pattern.variables) for each in found)
        return in_order(each for each in found if len(each.pattern.variables) == most)
    # What holds of all objects in the end may be the work of any of a plan's tasks.
    alone = all(_is_one_job(*a) for a in agendas if any(call[0] == task.name for call in a[1]))
    own = achieved(task, spans, domain, 0)
    return tuple(e for e in own if alone or (e.pattern.variables and not e.pattern.universal))


def _is_one_job(history: History, calls: Sequence[Atom]) -> bool:
    """Whether the first task leaves nothing to do: no step is about the objects of the others."""
    first, *others = calls
    idle = {name for step in history.plan.steps for name in step[1:]}.difference(first[1:])
    return all(call[0] == first[0] and idle.isdisjoint(call[1:]) for call in others)


def episodes_in(agendas: Sequence[Agenda], domain: Domain) -> list[Episode]:
    """Only the last task of a plan shows what is done after the goal, such as tidying up.

    Where the same actions follow an earlier use of that task, they go with it too.
    """
    endings = defaultdict(set)
    for history, calls in agendas:
        *_, (_, call, start, end, _) = _episodes(history, calls, domain, {})
        if (done := _done(call, history, start, domain)) > start:
            endings[call[0]].add(tuple(step[0] for step in history.plan.steps[done:end]))
    return [episode for agenda in agendas for episode in _episodes(*agenda, domain, endings)]


def _episodes(
    history: History, calls: Sequence[Atom], domain: Domain, endings: Mapping[str, set[Shape]]
) -> Iterator[Episode]:
    start, steps, chosen = 0, history.plan.steps, dict[str, str]()
    for position, asked in enumerate(calls, 1):
        call, later = tuple(chosen.get(name, name) for name in asked), calls[position:]
        done = _done(call, history, start, domain)
        end = _end_of(call, later, history, start, done, domain) if later else len(steps)
        if later and done > start and call[0] in endings and _is_ground(call):
            ahead = tuple(step[0] for step in steps[done:])
            fitting = (each for each in endings[call[0]] if ahead[: len(each)] == each)
            end = done + max(map(len, fitting), default=0)
        ways = _ways(call, history, domain)
        held = (each for each in ways if ways[each] >> end & 1)
        call = max(held, key=lambda each: _first(ways[each], start), default=call)
        chosen.update(zip(asked[1:], call[1:], strict=True))
        yield Episode(history, call, start, end)
        start = end


def _end_of(
    call: Atom, later: Sequence[Atom], history: History, start: int, done: int, domain: Domain
) -> int:
    """When it is `done`, or after the steps that follow and are about its objects alone.

    With no known goal, it lasts as long as steps mention an object that no later task has.
    """
    steps = history.plan.steps
    own = set(call[1:]).difference(domain.constants, *(each[1:] for each in later))
    if done < 0:
        about = (t + 1 for t in range(start, len(steps)) if own.intersection(steps[t][1:]))
        return max(about, default=start)

    def is_its(step: Atom) -> bool:
        return bool(own & {*step[1:]}) and ({*step[1:]} <= {*call[1:]} or not _is_ground(call))

    end = done + len(list(takewhile(is_its, steps[done:])))
    # Steps that together change nothing, such as a check, are for what comes next.
    return end if end > done and history.state(end) != history.state(done) else done


def _done(call: Atom, history: History, start: int, domain: Domain) -> int:
    """When all that the task achieves first holds, or -1. A choice that takes work comes first."""
    ways = _ways(call, history, domain).values() if domain.tasks[call[0]].achieves else ()
    times = {_first(each, start) for each in ways} - {-1}
    return min(times - {start} or times, default=-1)


def _ways(call: Atom, history: History, domain: Domain) -> dict[Atom, int]:
    """The task with objects for what was left to the planner, and when it is done with those."""
    task = domain.tasks[call[0]]
    known = {position: name for position, name in enumerate(call[1:]) if _is_ground((name,))}
    rows = bindings(task.parameters, task.achieves, known, history.members, history.holds, ())
    filled = (
        (call[0], *(old if new == UNBOUND else new for old, new in zip(call[1:], row, strict=True)))
        for row in rows
    )
    return {each: _times(task.achieves, each, history) for each in filled}


def _times(literals: Sequence[Literal], call: Atom, history: History) -> int:
    """Those at which the literals hold, but for any about an argument that is still open."""
    facts = (each.ground(call[1:]) for each in literals)
    return reduce(and_, (history.holds(f) for f in facts if _is_ground(f[0])), history.always)


def _is_ground(atom: Atom) -> bool:
    return not any(name.startswith("?") for name in atom)


def _first(times: int, start: int) -> int:
    """The first of the times from `start` on, or -1."""
    later = times >> start << start
    return (later & -later).bit_length() - 1
