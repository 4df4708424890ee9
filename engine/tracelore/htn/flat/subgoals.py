"""A hierarchy of subgoals: to make an atom hold, see to an action's preconditions, then take it.

That is how HTN-Maker (Hogg, Muñoz-Avila and Kuter, 2008) reads a plan, but here there is one method
for each action and effect, however many ways the plans interleave them. The plans decide which
actions serve for an atom, which preconditions are worked for, and in what order:

    deliver(?p, ?l)    by drop      achieve-in(?p, ?v), achieve-at(?v, ?l), drop(?v, ?l, ?p, ...)
    achieve-in(?p, ?v) by pick_up   achieve-at(?v, ?l), pick_up(?v, ?l, ?p, ...)
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

from tracelore.htn.decomposition.lifting import canonical
from tracelore.htn.flat.habits import Habit, habits_of
from tracelore.htn.flat.purposes import Job, Need
from tracelore.htn.held_literals import Use, always_held
from tracelore.htn.matching import in_matching_order
from tracelore.htn.model import (
    Action,
    Basis,
    Domain,
    Evidence,
    Literal,
    Method,
    Parameter,
    Pattern,
    Structure,
    Task,
)
from tracelore.htn.naming import method_parameters, named_methods, named_parameters

OFTEN = 0.15
"""Planners take detours, and what they did in a smaller share of the plans may be one."""

_Key = tuple[str, Literal | None]
"""An action and one of its effects, or a top-level task and perhaps an aside."""


@dataclass
class Recipe:
    """One way to an atom: an action, or a top-level task's own goals, and what is seen to first."""

    schema: Action | Task
    effect: Literal | None
    jobs: list[Job] = field(default_factory=list)
    subgoals: list[Literal] = field(default_factory=list)
    habit: Habit = field(default_factory=Habit)
    is_aside: bool = False
    """Whether it sees to something beside the task's goals, and then goes on with the task."""


class Aim(NamedTuple):
    """The atoms of one predicate that a task makes true, or false."""

    predicate: str
    positive: bool
    types: tuple[str, ...]


class Breadth(Enum):
    """Which preconditions become subgoals. More of them solve more problems, with more search."""

    USUAL = auto()  # those that some step was for, whatever the action itself was for
    LEAN = auto()  # only those that steps were often for, when the action served the same effect
    WIDE = auto()  # all that some step supplied, even by the way


class Subgoals:
    """`episodes` has the jobs of each."""

    def __init__(self, episodes: Sequence[list[Job]], domain: Domain, breadth: Breadth) -> None:
        self._domain, self._breadth = domain, breadth
        self._jobs: dict[str, list[Job]] = defaultdict(list)
        for job in (job for jobs in episodes for job in jobs if not job.aside):
            self._jobs[job.call[0]].append(job)
        self._habits = habits_of({k: own for k, own in self._jobs.items() if k in domain.actions})
        self.recipes: dict[_Key, Recipe] = {}
        self._gather(roots := [jobs[0] for jobs in episodes], {})
        if breadth is Breadth.LEAN:
            earlier, self.recipes = self.recipes, {}
            self._gather(roots, {key: recipe.jobs for key, recipe in earlier.items()})
        self._aims = self._merged_aims()
        self._add_common_subgoals()
        self._tasks: dict[Aim, tuple[Task, tuple[int, ...]]] = {}
        """Each with the position in the atom of each of its parameters."""
        for aim in dict.fromkeys(self._aims.values()):
            self._tasks[aim] = self._declared_task(aim) or self._new_task(aim)
        tasks = {task.name: task for task, _ in self._tasks.values()}
        self.domain = replace(domain, tasks={**domain.tasks, **tasks})

    def methods(self) -> list[Method]:
        methods = [method for aim in self._tasks for method in self._idle_methods(aim)]
        serving: dict[str, list[Job]] = defaultdict(list)
        for recipe in self.recipes.values():
            serving[self._task_of(recipe)] += recipe.jobs
        for recipe in self.recipes.values():
            usual = self._is_usual(recipe.jobs, serving[self._task_of(recipe)])
            if usual and not self.is_shortcut(recipe):
                evidence = Evidence(Basis.SUGGESTED, _plans(recipe.jobs), len(recipe.jobs))
                methods += (replace(m, evidence=evidence) for m in self._methods_of(recipe))
        written = {method.structure for method in self._domain.methods}
        methods = [method for method in methods if method.structure not in written]
        order = list(self.domain.tasks)
        methods.sort(key=lambda m: (order.index(m.task.name), len(m.subtasks)))
        return named_methods(methods, self.domain, [m.name for m in self._domain.methods])

    def call_for(self, literal: Literal, schema: Action | Task) -> Pattern:
        """The task that sees to a literal of an action or task."""
        task, positions = self._tasks[self._aims[self._aim_of(literal, schema)]]
        return Pattern(task.name, tuple(literal.pattern.terms[i] for i in positions))

    def is_shortcut(self, recipe: Recipe) -> bool:
        """Whether a top-level task is itself the task of its one subgoal."""
        calls = [self.call_for(each, recipe.schema).name for each in recipe.subgoals]
        return recipe.effect is None and calls == [recipe.schema.name]

    def needs_of(self, job: Job) -> list[Need]:
        return [need for need in job.needs if need.is_purpose or self._breadth is Breadth.WIDE]

    def effect_for(self, job: Job, literal: Literal, need: Need) -> Literal:
        """The supplier's effect that gave the job the literal."""
        fact, call = literal.ground(job.call[1:]), need.supplier.call
        return next(e for e in self._domain.actions[call[0]].effects if e.ground(call[1:]) == fact)

    def _task_of(self, recipe: Recipe) -> str:
        schema, effect = recipe.schema, recipe.effect
        return self.call_for(effect, schema).name if effect else schema.name

    def _gather(self, roots: Sequence[Job], jobs: Mapping[_Key, list[Job]]) -> None:
        """Where `jobs` has none for a recipe, its subgoals come from every use of the action."""
        pending: list[tuple[Job, Literal | None]] = [(job, job.aside) for job in roots]
        seen = set(pending)
        for job, effect in pending:
            key, schema = (job.call[0], effect), self._domain.schema(job.call[0])
            if job.aside:
                self.recipes.setdefault(key, Recipe(schema, None, [], [job.aside], is_aside=True))
            elif key not in self.recipes:
                habit = self._habits.get(schema.name, Habit())
                own = jobs.get(key) or self._jobs[schema.name]
                subgoals = self._subgoals(own, effect, len(habit.before))
                if isinstance(schema, Task) and not schema.inferred:
                    subgoals = _with_every_goal(subgoals, schema, own)
                self.recipes[key] = Recipe(schema, effect, [], subgoals, habit)
            self.recipes[key].jobs.append(job)
            for need in job.needs:
                for literal in (
                    each for each in self.recipes[key].subgoals if each in need.literals
                ):
                    if (below := (need.supplier, self.effect_for(job, literal, need))) not in seen:
                        seen.add(below)
                        pending.append(below)

    def _subgoals(
        self, jobs: Sequence[Job], effect: Literal | None, habitual: int
    ) -> list[Literal]:
        """Few literals that account for every supplier, in the order in which they mostly came.

        The last `habitual` steps before the action come with it anyway.
        """
        needs = [[n for n in self.needs_of(j) if n.supplier.time < j.time - habitual] for j in jobs]
        useless = {each for own in needs for need in own for each in need.literals}
        useless = {each for each in useless if effect and self._presupposes(each, effect)}
        open_ = [
            need.literals for own in needs for need in own if useless.isdisjoint(need.literals)
        ]
        subjects = set(effect.pattern.variables if effect else ())
        chosen: list[Literal] = []
        while counts := Counter(literal for literals in open_ for literal in literals):
            best = max(
                counts,
                key=lambda each: (
                    counts[each],
                    each.positive,
                    len(subjects.intersection(each.pattern.variables)),
                    len(each.pattern.terms),
                ),
            )
            showing = (j for j in jobs if any(best in n.literals for n in self.needs_of(j)))
            chosen += [best] if self._is_usual(showing, jobs) else []
            open_ = [literals for literals in open_ if best not in literals]
        before = Counter(
            (first, second)
            for own in needs
            for earlier, later in combinations(own, 2)
            for first in earlier.literals
            for second in later.literals
        )
        lead = {a: sum(_sign(before[a, b] - before[b, a]) for b in chosen) for a in chosen}
        return sorted(chosen, key=lambda literal: -lead[literal])

    def _presupposes(self, subgoal: Literal, goal: Literal) -> bool:
        """Whether the subgoal needs the goal first, as getting hold of a block needs a hand."""

        def needs_goal(action: Action, effect: Literal) -> bool:
            same = dict(zip(effect.pattern.terms, subgoal.pattern.terms, strict=True))
            call = Pattern("", tuple(same.get(i, -1) for i in range(len(action.parameters))))
            return any(each.through(call) == goal for each in action.requires)

        return all(
            needs_goal(action, effect)
            for action in self._domain.actions.values()
            for effect in action.effects
            if (effect.pattern.name, effect.positive) == (subgoal.pattern.name, subgoal.positive)
        )

    def _is_usual(self, some: Iterable[Job], among: Iterable[Job]) -> bool:
        return self._breadth is not Breadth.LEAN or _plans(some) >= OFTEN * _plans(among)

    def _aim_of(self, literal: Literal, schema: Action | Task) -> Aim:
        types = (self._domain.type_of(term, schema.parameters) for term in literal.pattern.terms)
        return Aim(literal.pattern.name, literal.positive, tuple(types))

    def _merged_aims(self) -> dict[Aim, Aim]:
        """Aims whose types overlap are one. Vans and parcels get to places in different ways."""
        types, merged = self._domain.types, dict[Aim, Aim]()
        for recipe in self.recipes.values():
            for literal in filter(None, (recipe.effect, *recipe.subgoals)):
                aim = self._aim_of(literal, recipe.schema)
                alike = {aim}.union(
                    other
                    for other in merged.values()
                    if other[:2] == aim[:2] and all(map(types.overlap, other.types, aim.types))
                )
                columns = zip(*(each.types for each in alike), strict=True)
                whole = aim._replace(types=tuple(map(types.join, columns)))
                merged = {k: whole if v in alike else v for k, v in merged.items()} | {aim: whole}
        return merged

    def _add_common_subgoals(self) -> None:
        """What several actions work for, such as a van's place, may need work for any other."""
        users = defaultdict(set)
        for recipe in self.recipes.values():
            for literal in recipe.subgoals:
                user = recipe.schema.name if recipe.effect else None
                users[self._aims[self._aim_of(literal, recipe.schema)]].add(user)
        common = [aim for aim, own in users.items() if len(own) > 1 and None not in own]
        for recipe in self.recipes.values():
            action = recipe.schema
            for literal in action.requires if isinstance(action, Action) else ():
                own = self._aim_of(literal, action)
                kept = literal.negated() not in self._domain.outcome(action.name)
                for aim in common if kept and literal not in recipe.subgoals else ():
                    if own[:2] == aim[:2] and all(
                        map(self._domain.types.fits, own.types, aim.types)
                    ):
                        self._aims[own] = aim
                        recipe.subgoals.append(literal)

    def _declared_task(self, aim: Aim) -> tuple[Task, tuple[int, ...]] | None:
        """The task that achieves just this."""
        for task in (t for t in self._domain.tasks.values() if len(t.achieves) == 1):
            terms, own = task.achieves[0].pattern.terms, range(len(task.parameters))
            if self._aim_of(task.achieves[0], task) == aim and Counter(terms) == Counter(own):
                return task, tuple(map(terms.index, own))
        return None

    def _new_task(self, aim: Aim) -> tuple[Task, tuple[int, ...]]:
        stem = f"achieve-{'' if aim.positive else 'not-'}{aim.predicate}"
        shared = sum(other[:2] == aim[:2] for other in set(self._aims.values())) > 1
        name = "-".join([stem, *aim.types[: 1 if shared else 0]])
        taken = {*self._domain.tasks, *self._domain.actions}
        while name in taken.union(task.name for task, _ in self._tasks.values()):
            name += f"-{aim.types[-1]}" if aim.types else "-2"
        positions = tuple(range(len(aim.types)))
        parameters = named_parameters(zip(aim.types, aim.types, strict=True))
        goal = Literal(Pattern(aim.predicate, positions), aim.positive)
        return Task(name, parameters, (), (goal,), inferred=True), positions

    def _idle_methods(self, aim: Aim) -> Iterable[Method]:
        task = self._tasks[aim][0]
        head = Pattern(task.name, tuple(range(len(task.parameters))))
        yield self._method(head, self.marker(task), task.achieves, task.parameters)

    def marker(self, task: Task) -> tuple[Pattern, ...]:
        """The step by which the plans show that the task was done already, if they do."""
        (goal,) = task.achieves
        for action in self._domain.actions.values():
            if not action.effects and action.evidence.uses and len(action.requires) == 1:
                (name, terms), positive = action.requires[0]
                own = range(len(action.parameters))
                kinds = [self._domain.type_of(term, action.parameters) for term in terms]
                same = (name, positive) == (goal.pattern.name, goal.positive)
                wanted = self._aim_of(goal, task).types
                fits = same and all(map(self._domain.types.fits, wanted, kinds))
                if fits and Counter(terms) == Counter(own):
                    return (
                        Pattern(
                            action.name, tuple(goal.pattern.terms[terms.index(i)] for i in own)
                        ),
                    )
        return ()

    def _methods_of(self, recipe: Recipe) -> Iterable[Method]:
        schema, effect = recipe.schema, recipe.effect
        call = Pattern(schema.name, tuple(range(len(schema.parameters))))
        calls = [self.call_for(each, schema) for each in recipe.subgoals]
        uses = [Use(job.history, job.call[1:], job.start) for job in recipe.jobs]
        if recipe.is_aside:
            undone = (*recipe.subgoals, *self.domain.outcome(schema.name))
            denials = always_held([each.negated() for each in undone], uses, 0)
            yield self._method(call, (*calls, call), denials, schema.parameters)
            return
        if effect is None:
            yield self._method(call, calls, (), schema.parameters)
            return
        head, steps = (
            self.call_for(effect, schema),
            (*recipe.habit.before, call, *recipe.habit.after),
        )
        left = [each for each in schema.requires if each not in recipe.subgoals]
        requires = [*_bearing_on(always_held(left, uses, 0), (head, *calls)), effect.negated()]
        yield self._method(head, (*calls, *steps), requires, schema.parameters)
        if self.marker(self.domain.tasks[head.name]):
            # Without its marker, a recursion needs a first step to end on.
            for subgoal, own in zip(recipe.subgoals, calls, strict=True):
                if own.name == head.name:
                    others = [each for each in calls if each != own]
                    yield self._method(
                        head, (*others, *steps), [*requires, subgoal], schema.parameters
                    )

    def _method(
        self,
        head: Pattern,
        subtasks: Sequence[Pattern],
        requires: Iterable[Literal],
        parameters: Sequence[Parameter],
    ) -> Method:
        """From patterns over an action's or a task's parameters, all of which they must use."""
        written = Structure(head, tuple(subtasks))
        order = list(dict.fromkeys(v for call in written.calls for v in call.variables))
        renumbering = Pattern("", tuple(map(order.index, range(len(parameters)))))
        structure = canonical(written)
        literals = (each.through(renumbering) for each in requires)
        return Method(
            "",
            method_parameters(structure, self.domain),
            *structure,
            in_matching_order(literals, structure.task.variables),
            evidence=Evidence(Basis.SUGGESTED),
        )


def _with_every_goal(subgoals: Sequence[Literal], task: Task, jobs: Sequence[Job]) -> list[Literal]:
    """A goal is left out only if it always came with one that settles all of its objects."""
    supplied, kept = [need.literals for job in jobs for need in job.needs], list(subgoals)

    def comes_with(goal: Literal, other: Literal) -> bool:
        together = all((goal in each) == (other in each) for each in supplied)
        return together and {*goal.pattern.variables} <= {*other.pattern.variables}

    for goal in task.achieves:
        if not (goal.pattern.universal or any(comes_with(goal, other) for other in kept)):
            kept.append(goal)
    return kept


def _bearing_on(literals: Sequence[Literal], calls: Sequence[Pattern]) -> list[Literal]:
    """Those that narrow the choice of the calls' objects. The action will check the others."""
    variables = {variable for call in calls for variable in call.variables}
    for _ in literals:
        variables.update(
            *(v for each in literals if variables.intersection(v := each.pattern.variables))
        )
    return [each for each in literals if variables.issuperset(each.pattern.variables)]


def _plans(jobs: Iterable[Job]) -> int:
    return len({job.history for job in jobs})


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
