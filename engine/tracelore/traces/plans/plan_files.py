"""Plans as planners write them: IPC 2020 hierarchical plans, PDDL plans and AMLGym trajectories."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tracelore.htn.model import Atom, Fact
from tracelore.htn.plans import PlacedPlan, PlanBuilder, PlanningProblem
from tracelore.traces.plans.sexpressions import Form, read_forms
from tracelore_grammar.source import InputError, Place

_NAME = re.compile(r"\.(plan|soln?|traj|trajectory)\b|_traj\b|^sas_plan", re.IGNORECASE)
_START = re.compile(r"^==>[ \t]*$", re.MULTILINE)


def is_plan_file(path: str | Path) -> bool:
    return bool(_NAME.search(Path(path).name))


def looks_like_plan(text: str) -> bool:
    return bool(_START.search(text) or re.match(r"(?:\s|;.*\n)*(?:[\d.]+\s*:\s*)?\(", text))


def is_trajectory(text: str) -> bool:
    return bool(re.search(r"\(\s*:(state|init)\b", text, re.IGNORECASE))


def read_plan(text: str, source: str, problem: PlanningProblem | None) -> PlacedPlan:
    if not text.strip():
        raise InputError.at(Place(source), "this plan is empty; write it again, or leave it out")
    builder = PlanBuilder()
    if problem:
        builder.objects.update(problem.objects)
    if is_trajectory(text):
        _read_trajectory(read_forms(text, source), builder)
    else:
        if problem:
            builder.observe(problem.state, frozenset(), True, problem.place)
        if start := _START.search(text):
            _HierarchicalPlan(text, start.end(), source).build(builder)
        else:
            _read_steps(read_forms(text, source), builder)
        if problem and problem.goal:
            builder.observe(*_by_truth(problem.goal), False, problem.goal_place)
    return builder.finish(Path(source).name, Place(source, 1, 0, text.count("\n") + 1))


def _by_truth(facts: Sequence[Fact]) -> tuple[frozenset[Atom], frozenset[Atom]]:
    return frozenset(a for a, true in facts if true), frozenset(a for a, true in facts if not true)


def _read_steps(file: Form, builder: PlanBuilder) -> None:
    for item in file:
        if isinstance(item, Form):
            builder.step(item.atom(), item.place)
        elif not re.fullmatch(r"[\d.]*:?|\[[\d.]*\]", item):
            raise file.error(
                f'expected steps such as (move a b), not "{item}"; ";" starts a comment'
            )


def _read_trajectory(file: Form, builder: PlanBuilder) -> None:
    wrapped = [form for form in file.forms() if form.head in (":trajectory", "")]
    if len(wrapped) > 1:
        raise wrapped[1].error("this is a second trajectory; give each a file of its own")
    for form in (wrapped[0] if wrapped else file).forms():
        if form.head in (":state", ":init"):
            true, false = _by_truth([part.literal() for part in form.forms() if part.head != "="])
            # A state that lists what is false leaves the rest unknown.
            builder.observe(true, false, not false, form.place)
        elif form.head in (":action", "operator:") and len(form.forms()) == 1:
            builder.step(form.forms()[0].atom(), form.place)
        elif form.head == ":objects":
            builder.objects.update(form.typed_names(1))
        else:
            raise form.error("expected (:state ATOM...) or (:action (NAME OBJECT...))")


class _Line(NamedTuple):
    call: Atom
    subtasks: list[str] | None
    place: Place


class _HierarchicalPlan:
    """Numbered steps, a `root` line, and `ID TASK -> METHOD ID...` lines, after `==>`."""

    def __init__(self, text: str, start: int, source: str) -> None:
        self._lines: dict[str, _Line] = {}
        self._root: _Line | None = None
        body = text[start:].lower().split("<==")[0]
        for number, line in enumerate(body.split("\n"), text.count("\n", 0, start) + 1):
            if words := re.findall(r"[^\s(),\[\]]+", line.split(";")[0]):
                self._read(words, Place(source, number, 0, number))

    def _read(self, words: list[str], place: Place) -> None:
        label, *rest = words
        if label == "root":
            self._root = _Line((), rest, place)
            return
        arrow = rest.index("->") if "->" in rest else len(rest)
        if not label.isdigit() or not arrow or label in self._lines:
            message = "expected a new number, then an action, or a task and -> METHOD NUMBER..."
            raise InputError.at(place, message)
        subtasks = rest[arrow + 2 :] if "->" in rest else None
        self._lines[label] = _Line(tuple(rest[:arrow]), subtasks, place)

    def build(self, builder: PlanBuilder) -> None:
        steps = [label for label, line in self._lines.items() if line.subtasks is None]
        root = self._root or _Line((), steps.copy(), Place())
        unused, steps = dict(self._lines), steps[::-1]
        stack = [(root, iter(root.subtasks or ()))]
        while stack:
            parent, labels = stack[-1]
            if (label := next(labels, None)) is None:
                if _is_real(stack.pop()[0]):
                    builder.close()
            elif (line := unused.pop(label, None)) is None:
                fault = "is used twice" if label in self._lines else "has no line"
                raise InputError.at(parent.place, f"the subtask {label} {fault}; check the numbers")
            elif line.subtasks is not None:
                stack.append((line, iter(line.subtasks)))
                if _is_real(line):
                    builder.open(line.call, True, line.place)
            elif label != steps.pop():
                message = "this step is out of the order that its tasks give; only totally ordered "
                raise InputError.at(line.place, message + "plans can be learned from")
            elif _is_real(line):
                builder.step(line.call, line.place)
        if steps:
            message = "this step is under no task; list it in the root line or under a task"
            raise InputError.at(self._lines[steps[-1]].place, message)


def _is_real(line: _Line) -> bool:
    """Planners add tasks of their own, such as `__top`."""
    return bool(line.call) and not line.call[0].startswith("__")
