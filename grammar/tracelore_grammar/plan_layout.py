"""The body of a plan: cuts it into lines, and nests their steps by indentation."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tracelore_grammar import limits
from tracelore_grammar.faults import BadSyntax, Fault
from tracelore_grammar.syntax import (
    ActionStep,
    Name,
    Objects,
    Observation,
    PlanStep,
    Span,
    TaskStep,
)
from tracelore_grammar.tokens import COMMENT, STRING

PlanLine = PlanStep | Objects | None
"""What one line says, with spans that count from its start. `pass` is None."""

_LINE = re.compile(r"^([^\S\n]*)([^\s#].*)", re.MULTILINE)
_NOT_CODE = re.compile(f"{STRING}|{COMMENT}")


class Line(NamedTuple):
    """A step's text, with the lines that continue it."""

    indent: str
    span: Span
    opens_task: bool


def plan_lines(body: str) -> Iterator[Line]:
    """A line goes on below if the next is indented further, or closes its bracket."""
    current: Line | None = None
    for match in _LINE.finditer(body):
        indent, code = match[1].replace("\xa0", " "), match[2]
        if "#" in code:
            code = _NOT_CODE.sub("_", code + " ").removesuffix("_")
        opens_task = code.rstrip().endswith(":")
        if current and not current.opens_task and (code[0] in "})" or _deeper(indent, current)):
            current = Line(current.indent, Span(current.span.start, match.end()), opens_task)
            continue
        if current:
            yield current
        current = Line(indent, Span(*match.span(2)), opens_task)
    if current:
        yield current


@dataclass
class _Level:
    """A task whose subtasks are still being read, or the plan itself."""

    header: Line | None
    task: TaskStep | None = None
    indent: str | None = None
    steps: list[PlanStep] = field(default_factory=list)


class PlanBody:
    def __init__(self, body: str, offset: int, parse_line: Callable[[str], PlanLine]) -> None:
        self.objects: list[Objects] = []
        self._levels = [_Level(None)]
        self._faults: list[Fault] = []
        self._offset = offset
        for line in plan_lines(body):
            self._enter_level_of(line)
            said: PlanLine = None
            try:
                said = parse_line(body[line.span.start : line.span.end])
            except BadSyntax as error:
                self._faults += error.shifted(offset + line.span.start)
            self._add(line, said)
            if len(self._faults) >= limits.FAULTS_IN_A_PLAN:
                raise BadSyntax(*sorted(self._faults))
        while len(self._levels) > 1:
            self._close_level()
        if self._faults:
            raise BadSyntax(*sorted(self._faults))
        self.steps = tuple(self._levels[0].steps)

    def _enter_level_of(self, line: Line) -> None:
        while (header := self._levels[-1].header) and not _deeper(line.indent, header):
            if not header.indent.startswith(line.indent):
                break
            self._close_level()
        level = self._levels[-1]
        if level.indent is None and (header is None or _deeper(line.indent, header)):
            level.indent = line.indent
        elif level.indent != line.indent:
            above = level.indent or (header.indent if header else "")
            level.indent = above
            if len(set(line.indent + above)) > 1:
                self._fault(line, "this plan is indented with both tabs and spaces; use one kind")
            else:
                self._fault(line, "this line lines up with no step above it; indent it like one")

    def _add(self, line: Line, said: PlanLine) -> None:
        offset = self._offset + line.span.start
        steps = self._levels[-1].steps
        if isinstance(said, ActionStep):
            steps.append(ActionStep(said.span.shifted(offset), said.atom))
        elif isinstance(said, Observation):
            steps.append(
                Observation(said.span.shifted(offset), said.true, said.false, said.complete)
            )
        elif isinstance(said, Objects):
            names = tuple(_shifted(name, offset) for name in said.names)
            self.objects.append(Objects(names, said.type and _shifted(said.type, offset)))
        elif line.opens_task:
            self._levels.append(_Level(line, said))
            if len(self._levels) > limits.PLAN_DEPTH + 1:
                message = f"tasks nest more than {limits.PLAN_DEPTH} deep; leave some levels out"
                raise BadSyntax.at(line.span.shifted(self._offset), message)

    def _close_level(self) -> None:
        level = self._levels.pop()
        if level.header is None or (task := level.task) is None:
            return
        if level.indent is None:
            self._fault(level.header, 'this task has no subtasks; indent them, or "pass", below it')
        span = task.span.shifted(self._offset + level.header.span.start)
        self._levels[-1].steps.append(TaskStep(span, task.atom, task.during, tuple(level.steps)))

    def _fault(self, line: Line, message: str) -> None:
        self._faults.append(Fault(line.span.shifted(self._offset), message))


def _deeper(indent: str, line: Line) -> bool:
    return len(indent) > len(line.indent) and indent.startswith(line.indent)


def _shifted(name: Name, offset: int) -> Name:
    return replace(name, span=name.span.shifted(offset))
