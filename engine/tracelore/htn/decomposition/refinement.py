"""Planning with the model, and adding preconditions where its plans miss their tasks' goals.

Each method is tried in situations that its preconditions allow and that no plan has shown. The
failures are the negative examples that plans lack, and the source of most negative preconditions
and inequalities.
"""

from __future__ import annotations

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from tracelore.deadline import Deadline
from tracelore.htn.actions.history import History
from tracelore.htn.held_literals import VALUES_TRIED, Use, always_held, restrictions
from tracelore.htn.matching import Effort, bindings
from tracelore.htn.maxsat import Clause, optimum
from tracelore.htn.memory import Memory
from tracelore.htn.model import EQUALS, Domain, Literal, Method, in_order
from tracelore.htn.planner import Application, Search, network_of

ROUNDS = 3
"""A mended method can uncover a fault in its caller, one level in each round."""
PLANS_PROBED = 40
STATES_PROBED = 60
PROBES_PER_LITERAL = 6
"""A needed literal shows at nearly every probe that breaks it, so a few are enough."""
STEPS_PER_PROBE = 600
STEPS_PER_ROUND = 16_000
"""Refinement reruns after edits, so it has to stay within a fraction of a second."""


def refine(
    domain: Domain,
    uses: Mapping[str, Sequence[Use]],
    histories: Sequence[History],
    noise: float,
    tasks: Collection[str],
    memory: Memory,
    deadline: Deadline,
) -> Domain:
    """Mend the methods of these `tasks`. `uses` has each method's uses, by its name."""
    worlds = [history for history in histories if history.determined][:PLANS_PROBED]
    spare = {
        method.name: _spare_literals(method, uses[method.name], domain, noise)
        for method in domain.methods
        if worlds
        and not method.written
        and method.task.name in tasks
        and not _surely_achieves(method, domain)
    }
    for round_ in range(ROUNDS):
        if deadline.passed():
            break
        earlier, mend = domain, partial(_mended, domain, spare, worlds, round_)
        added = memory.recall(f"refinement {round_}", (domain, spare, worlds), mend)
        methods = (
            replace(m, requires=in_order([*m.requires, *added[m.name]])) if m.name in added else m
            for m in domain.methods
        )
        if (domain := replace(domain, methods=tuple(methods))) == earlier:
            break
    return domain


def _spare_literals(
    method: Method, uses: Sequence[Use], domain: Domain, noise: float
) -> list[Literal]:
    """What held at every use of the method, and yet is not required."""
    literals = [*map(Literal, domain.candidates(method.parameters))]
    literals += restrictions(domain, method.parameters)
    return always_held([each for each in literals if each not in method.requires], uses, noise)


def _mended(
    domain: Domain, spare: Mapping[str, list[Literal]], worlds: Sequence[History], seed: int
) -> dict[str, list[Literal]]:
    """For each method, the fewest spare literals that rule out all of its failures."""
    added = {}
    for method in (method for method in domain.methods if method.name in spare):
        numbered = dict(enumerate(spare[method.name], 1))
        steps = STEPS_PER_ROUND // len(spare)
        failures, successes = _try_out(method, spare[method.name], domain, worlds, seed, steps)
        clauses = {tuple(n for n in numbered if not use.allows(numbered[n])) for use in failures}
        # A literal costs more for each working decomposition that it would rule out too.
        costs: dict[Clause, int] = {
            (-n,): 2
            + (each.pattern.name != EQUALS)
            + 2 * sum(not u.allows(each) for u in successes)
            for n, each in numbered.items()
        }
        chosen = optimum(sorted(clauses), costs) if clauses else set()
        added[method.name] = [literal for number, literal in numbered.items() if number in chosen]
    return added


def _try_out(
    method: Method,
    spare: Sequence[Literal],
    domain: Domain,
    worlds: Sequence[History],
    seed: int,
    steps: int,
) -> tuple[list[Use], list[Use]]:
    """Novel uses in which the method misses its goal, and those in which it reaches it."""
    failures: list[Use] = []
    successes: list[Use] = []
    task = domain.tasks[method.task.name]
    for use in _novel_uses(method, spare, domain, worlds, random.Random(seed)):
        subtasks = [call.ground(use.values) for call in method.subtasks]
        state = use.history.state(use.time)
        search = Search(domain, use.history.members, state, network_of(subtasks))
        steps -= search.run(STEPS_PER_PROBE)
        # A subtask that misses its own goal is another method's fault.
        if search.solution is not None and all(
            _achieved(p, domain, search) for p in search.solution
        ):
            test = search.holding(search.solution[-1].after if subtasks else state)
            goals = (goal.through(method.task).ground(use.values) for goal in task.achieves)
            (successes if all(map(test, goals)) else failures).append(use)
        if steps <= 0:
            break
    return failures, successes


def _novel_uses(
    method: Method,
    spare: Sequence[Literal],
    domain: Domain,
    worlds: Sequence[History],
    chance: random.Random,
) -> Iterator[Use]:
    """Uses that each break a spare literal, taking the literals in turn."""
    assumed = [each.through(method.task) for each in domain.tasks[method.task.name].requires]

    def breaking(literal: Literal) -> Iterator[Use]:
        conditions = (*method.requires, *assumed, literal.negated())
        for world in chance.choices(worlds, k=STATES_PROBED):
            time = chance.randint(0, len(world.plan.steps))
            found = bindings(
                method.parameters,
                conditions,
                {},
                world.nearby,
                world.holding_at(time),
                index=world.index,
                effort=Effort(VALUES_TRIED),
            )
            if options := list(islice(found, 20)):
                yield Use(world, chance.choice(options), time)

    streams = [breaking(literal) for literal in spare if literal not in method.requires]
    for _ in range(PROBES_PER_LITERAL):
        yield from (use for stream in streams if (use := next(stream, None)))


def _achieved(application: Application, domain: Domain, search: Search) -> bool:
    call, test = application.call, search.holding(application.after)
    goals = domain.tasks[call[0]].achieves if application.method else ()
    return all(test(goal.ground(call[1:])) for goal in goals)


def _surely_achieves(method: Method, domain: Domain) -> bool:
    """Whether each goal is required or achieved at some point, and cannot be undone after it."""

    def lasts(goal: Literal) -> bool:
        for call in reversed(method.subtasks):
            if goal in (literal.through(call) for literal in domain.outcome(call.name)):
                return True
            if (goal.pattern.name, not goal.positive) in domain.possible_effects(call.name):
                return False
        return goal in method.requires

    return all(lasts(goal.through(method.task)) for goal in domain.tasks[method.task.name].achieves)
