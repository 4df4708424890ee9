"""The tree of an episode as a hierarchy of subgoals would have it.

A step that fits no subgoal stays in place, under the action whose objects it is about: the next
one, or else the one that is being prepared for, or else the last.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import replace

from tracelore.htn.decomposition.readings import Branch
from tracelore.htn.flat.episodes import Episode
from tracelore.htn.flat.purposes import Job
from tracelore.htn.flat.subgoals import Recipe, Subgoals
from tracelore.htn.model import Atom
from tracelore.htn.plans import Item

_Below = tuple[Atom, Job, Recipe, int, Job]
"""A task, the step that does it and how, when it starts, and the job that it is for."""


def subgoal_trees(
    episodes: Sequence[Episode], jobs: Sequence[list[Job]], subgoals: Subgoals
) -> list[Branch]:
    return [_Nesting(e, own, subgoals).tree() for e, own in zip(episodes, jobs, strict=True)]


class _Nesting:
    def __init__(self, episode: Episode, jobs: Sequence[Job], subgoals: Subgoals) -> None:
        self._episode, self._root, self._subgoals = episode, jobs[0], subgoals
        self._steps, self._needed = episode.history.plan.steps, {job.time for job in jobs}

    def tree(self) -> Branch:
        episode, root = self._episode, self._root
        recipe = self._subgoals.recipes[episode.call[0], None]
        # A chain of a thousand moves is as deep, so each level hands the next back to this loop.
        stack = [self._branch(episode.call, root, recipe, episode.start, root)]
        done: Branch | None = None
        while stack:
            try:
                stack.append(self._branch(*stack[-1].send(done)))
                done = None
            except StopIteration as finished:
                stack.pop()
                done = finished.value
        assert done is not None
        first = done.parts[0] if self._subgoals.is_shortcut(recipe) and done.parts else None
        if isinstance(first, Branch) and first.call == done.call:
            return replace(done, parts=(*first.parts, *done.parts[1:]))
        return done

    def _branch(
        self, call: Atom, job: Job, recipe: Recipe, start: int, above: Job
    ) -> Generator[_Below, Branch | None, Branch]:
        steps, time = self._steps, start
        parts: list[Branch | Item] = []
        for literal in recipe.subgoals:
            pattern = self._subgoals.call_for(literal, recipe.schema)
            task = pattern.ground(job.call[1:])
            need = next((n for n in job.needs if literal in n.literals), None)
            if need and need.supplier.time >= time:
                effect = self._subgoals.effect_for(job, literal, need)
                below = self._subgoals.recipes[need.supplier.call[0], effect]
                while recipe.effect and self._goes_with(time, job):
                    parts.append(Item(steps[time], time, time + 1))
                    time += 1
                part = yield task, need.supplier, below, time, job
            else:
                marker = self._subgoals.marker(self._subgoals.domain.tasks[pattern.name])
                marks = [step.ground(task[1:]) for step in marker]
                marked = list(steps[time : min(time + len(marks), job.time)]) == marks
                marked &= bool(job.history.may(literal.ground(job.call[1:])) >> time & 1)
                items = tuple(Item(step, time, time + 1) for step in marks)
                part = Branch(task, time, time + len(items), items) if marked else None
            if part:
                parts.append(part)
                time = part.end
        end = max(time, job.time + (recipe.effect is not None) + len(recipe.habit.after))
        while self._goes_with(end, job) and not self._goes_with(end, above):
            end += 1
        parts += (Item(steps[each], each, each + 1) for each in range(time, end))
        return Branch(call, start, end, tuple(parts))

    def _goes_with(self, time: int, job: Job) -> bool:
        """Whether a step that nothing needs is about the job's objects, and not the next one's."""
        ahead = next((t for t in range(time, self._episode.end) if t in self._needed), time)
        if ahead == time:
            return False
        objects = {*self._steps[time][1:]}
        return objects <= {*job.call[1:]} and not objects <= {*self._steps[ahead][1:]}
