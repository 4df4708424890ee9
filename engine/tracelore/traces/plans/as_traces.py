"""Plans as traces, so that `learn`, `mine` and `check` find and test temporal control rules.

A trace has a step for each action: the completed state before it, the action, and its bare name.
A last step holds the final state.

Rules over objects' own names say little about other plans. So a trace can instead follow one task,
or one object, with objects named by the part that they play and all others written `_`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from tracelore.htn.actions.history import History
from tracelore.htn.learner import HtnLearner
from tracelore.htn.model import Atom, Domain
from tracelore.htn.options import HtnOptions
from tracelore.htn.plans import Corpus, PlacedPlan, call_text
from tracelore.htn.trees import walk
from tracelore.model.log import Label, Trace
from tracelore.traces.plans.loading import load_plans, options_in
from tracelore.traces.plans.lore_reader import LoreReader
from tracelore_grammar.document import Block
from tracelore_grammar.source import InputError, Place, refuse_errors

ANY_OBJECT = "_"
_LABELS = {"+": Label.POSITIVE, "-": Label.NEGATIVE, "?": Label.UNLABELLED}


def plan_traces(
    blocks: Iterable[Block], task: str | None = None, *, labelled_only: bool = False
) -> list[Trace]:
    """The plans of a document. `task` names a task or a type, to follow each instance of it."""
    blocks = list(blocks)
    return _traces(LoreReader().read(blocks), options_in(blocks), task, labelled_only)


def file_traces(paths: Iterable[str | Path], task: str | None = None) -> list[Trace]:
    return _traces(*load_plans(paths), task, labelled_only=False)


def _traces(
    corpus: Corpus, options: HtnOptions, task: str | None, labelled_only: bool
) -> list[Trace]:
    def wanted(placed: PlacedPlan) -> bool:
        return bool(placed.label or placed.class_name or not labelled_only)

    if not any(map(wanted, corpus.plans)) and not corpus.problems:
        return []
    learner = HtnLearner(options)
    learner.update(corpus)
    learner.require_valid()
    replay = learner.replay()
    refuse_errors(replay.conflicts)
    domain = replay.domain
    if task is not None and task in domain.tasks:
        return list(_task_traces(learner, task, wanted))
    plans = [(p, h) for (p, _), h in zip(replay.cases, replay.histories, strict=True) if wanted(p)]
    if task is None:
        return [_trace(p, h, 0, len(p.plan.steps), None, p.name, p.place) for p, h in plans]
    known = {*domain.tasks, *(kind for history in replay.histories for kind in history.members)}
    if task not in known:
        error = InputError.because(f'"{task}" is neither a task nor a type of these plans')
        raise error.guessing(task, known, f"; there are {', '.join(sorted(known)) or 'none'}")
    return [trace for plan in plans for trace in _object_traces(*plan, task, domain)]


def _task_traces(
    learner: HtnLearner, task: str, wanted: Callable[[PlacedPlan], bool]
) -> Iterator[Trace]:
    result = learner.learn()
    parameters = result.domain.tasks[task].parameters
    for plan in (plan for plan in result.plans if wanted(plan.source)):
        for _, node in walk(plan.trees):
            if node.is_task and node.call[0] == task:
                parts = zip(node.call[1:], (each.name for each in parameters), strict=True)
                roles, name = _roles(parts, result.domain), f"{plan.name}: {node.text}"
                yield _trace(
                    plan.source, plan.history, node.start, node.end, roles, name, node.place
                )


def _object_traces(
    placed: PlacedPlan, history: History, kind: str, domain: Domain
) -> Iterator[Trace]:
    for name in history.members.get(kind, ()):
        roles, title = _roles([(name, kind)], domain), f"{placed.title}: {name}"
        yield _trace(placed, history, 0, len(placed.plan.steps), roles, title, placed.place)


def _roles(parts: Iterable[tuple[str, str]], domain: Domain) -> dict[str, list[str]]:
    """The names that each object goes by. Constants mean the same in every plan."""
    roles = {name: [name] for name in domain.constants}
    for name, role in parts:
        roles.setdefault(name, []).append(role)
    return roles


def _trace(
    placed: PlacedPlan,
    history: History,
    start: int,
    end: int,
    roles: Mapping[str, Sequence[str]] | None,
    name: str,
    place: Place,
) -> Trace:
    def spellings(atom: Atom) -> list[str]:
        if roles is None:
            return [call_text(atom)]
        if atom[1:] and not any(each in roles for each in atom[1:]):
            return []
        choices = (roles.get(each, [ANY_OBJECT]) for each in atom[1:])
        return [call_text((atom[0], *arguments)) for arguments in product(*choices)]

    atoms = [(times, spellings(atom)) for atom, times in history.true.items() if times]
    states = []
    for time in range(start, end + 1):
        state = {text for times, texts in atoms if times >> time & 1 for text in texts}
        if time < end:
            step = placed.plan.steps[time]
            state.update([step[0], *spellings(step)])
        states.append(frozenset(state))
    unsigned = Label.CLASS_MEMBER if placed.class_name else Label.POSITIVE
    label = _LABELS[placed.label] if placed.label else unsigned
    return Trace(tuple(states), label, name, placed.class_name, place)
