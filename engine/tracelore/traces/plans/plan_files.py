"""Plans as planners write them: with trees as in IPC 2020, as steps alone, or as trajectories."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tracelore.htn.model import Atom, Fact, is_plain
from tracelore.htn.plans import PlacedPlan, PlanBuilder, PlanningProblem
from tracelore.traces.plans.sexpressions import Form, as_written, folded, read_forms
from tracelore_grammar.source import InputError, Place

_NAME = re.compile(r"\.(plan|soln?|traj|trajectory)\b|_traj\b|^sas_plan", re.IGNORECASE)
_START = re.compile(r"^==>[ \t]*$", re.MULTILINE)
_LISTED = re.compile(
    r"\s*(?P<first>.+\.[hp]ddl)[ \t]*\n(?P<second>.+\.[hp]ddl)[ \t]*(?:\n|\Z)", re.IGNORECASE
)
"""The plans of IPC 2020's corpus: the domain's path, the problem's, then `a[x,y];b[x]`."""
_ANNOUNCED = re.compile(r"found legal plan as follows|Actual search time", re.IGNORECASE)
_ANNOUNCED_STEP = re.compile(
    r"[ \t]*(?:step)?[ \t]*\d+:[ \t]+([^\s()][^()]*)|([^\s()\[][^()]*) \(\d+\)\s*", re.IGNORECASE
)
"""A step as FF prints it, `step 0: MOVE A B`, or as Fast Downward does, `move a b (1)`."""


def is_plan_file(path: str | Path) -> bool:
    return bool(_NAME.search(Path(path).name))


def looks_like_plan(text: str) -> bool:
    marked = _START.search(text) or _LISTED.match(text)
    return bool(marked or re.match(r"(?:\s|;.*\n)*(?:[\d.]+\s*:\s*)?\(", text))


def is_planner_output(text: str) -> bool:
    return bool(_ANNOUNCED.search(text))


def paths_named(text: str) -> list[str]:
    """The domain and the problem, in either order, if the plan starts by naming them."""
    return [path.strip() for path in match.groups()] if (match := _LISTED.match(text)) else []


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
        elif start := _LISTED.match(text):
            _read_list(text, start.end(), source, builder)
        elif start := _ANNOUNCED.search(text):
            _read_announced(text, start.end(), source, builder)
        else:
            _read_steps(read_forms(text, source), builder)
        if problem and problem.goal:
            goal = [fact for fact in problem.goal if is_plain(fact[0])]
            builder.observe(*_by_truth(goal), False, problem.goal_place)
    placed = builder.finish(Path(source).name, Place(source, 1, 0, text.count("\n") + 1))
    return replace(placed, problem=problem)


def _by_truth(facts: Sequence[Fact]) -> tuple[frozenset[Atom], frozenset[Atom]]:
    return frozenset(a for a, true in facts if true), frozenset(a for a, true in facts if not true)


def _read_steps(file: Form, builder: PlanBuilder) -> None:
    """Steps that have start times are put in their order."""
    steps: list[tuple[float | None, Form]] = []
    time = None
    for item in file:
        if isinstance(item, Form):
            steps.append((time, item))
            time = None
        elif stamp := re.fullmatch(r"(\d+\.?\d*|\.\d+):?", item):
            time = float(stamp[1])
        elif not re.fullmatch(r":|\[(d:)?[\d.]*\]?", item):
            raise file.error(
                f'expected steps such as (move a b), not "{item}"; ";" starts a comment'
            )
    untimed = [step for time, step in steps if time is None]
    if 0 < len(untimed) < len(steps):
        raise untimed[0].error("this step has no time, though others have; give it one")
    for _, step in sorted(steps, key=lambda timed: timed[0] or 0):
        builder.step(step.atom(), step.place)


def _read_list(text: str, start: int, source: str, builder: PlanBuilder) -> None:
    for number, line in _lines(text, start):
        for step in filter(str.strip, line.split(";")):
            place = Place(source, number, 0, number)
            if not re.fullmatch(r"\s*[^\s,\[\]]+\s*(\[[^\[\]]*\])?\s*", step):
                raise InputError.at(place, f'expected steps such as move[a,b], not "{step}"')
            builder.step(words_of(step), place)


def _read_announced(text: str, start: int, source: str, builder: PlanBuilder) -> None:
    for number, line in _lines(text, start):
        step = _ANNOUNCED_STEP.fullmatch(line)
        # FF adds a step of its own for a goal with a disjunction.
        if step and (call := words_of(step[1] or step[2])) != ("reach-goal",):
            builder.step(call, Place(source, number, 0, number))


def _lines(text: str, start: int) -> Iterator[tuple[int, str]]:
    return enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1)


def words_of(text: str) -> Atom:
    """A name and its arguments, whatever brackets and commas are among them."""
    return tuple(map(folded, re.findall(r"[^\s(),\[\]]+", text)))


def _read_trajectory(file: Form, builder: PlanBuilder) -> None:
    wrapped = [form for form in file.forms() if form.head in (":trajectory", "")]
    if len(wrapped) > 1:
        raise wrapped[1].error("this is a second trajectory; give each a file of its own")
    forms = (wrapped[0] if wrapped else file).forms()
    # Where any state lists what is false, what a state leaves out is unknown.
    partial = any(part.head == "not" for form in forms for part in form.forms())
    for form in forms:
        if form.head in (":state", ":init"):
            true, false = _by_truth([part.literal() for part in form.forms() if part.head != "="])
            complete = not (false if form.head == ":init" else partial)
            builder.observe(true, false, complete, form.place)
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
    method: str = ""


class _HierarchicalPlan:
    """Numbered steps, a `root` line, and `ID TASK -> METHOD ID...` lines, after `==>`."""

    def __init__(self, text: str, start: int, source: str) -> None:
        self._lines: dict[str, _Line] = {}
        self._root: _Line | None = None
        for number, line in _lines(text[:start] + text[start:].split("<==")[0], start):
            if words := words_of(line.split(";")[0]):
                self._read(words, Place(source, number, 0, number))

    def _read(self, words: Atom, place: Place) -> None:
        label, *rest = words
        if label == "root":
            self._root = _Line((), rest, place)
            return
        arrow = rest.index("->") if "->" in rest else len(rest)
        if not label.isdigit() or not arrow or label in self._lines:
            message = "expected a new number, then an action, or a task and -> METHOD NUMBER..."
            raise InputError.at(place, message)
        subtasks = rest[arrow + 2 :] if "->" in rest else None
        method = as_written(rest[arrow + 1]) if rest[arrow + 1 :] else ""
        self._lines[label] = _Line(tuple(rest[:arrow]), subtasks, place, method)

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
                    builder.open(line.call, True, line.place, line.method)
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
