"""From specs to a model's text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product, starmap

from tracelore.logic.patterns.catalogue import MAX_COUNT, declare_template, event_forms, family
from tracelore.logic.patterns.pattern import Pattern
from tracelore.model.spec import Spec
from tracelore.traces.declare.conditions import (
    Condition,
    Unsupported,
    is_test,
    write_test,
    write_time,
)
from tracelore.traces.declare.constraints import (
    event_formula,
    formula_of,
    has_target,
    is_activated_by_second,
    title_of,
)
from tracelore.traces.declare.reading import read_constraint
from tracelore.wording import counted
from tracelore_grammar.formula import Formula, Op, conjunction, operands, prop
from tracelore_grammar.source import NOWHERE, InputError, Problem

# Declare4Py takes a line with a colon for the values of an attribute.
_UNWRITABLE = re.compile(r"[|\n\r[\]:]|, |^\s|\s$|^$")
Event = tuple[str, Formula | None]
"""An activity, and a test of its attributes."""


def write_declare(specs: Iterable[Spec | Formula], activities: Iterable[str] = ()) -> str:
    """Raises an error that names each formula which is no Declare constraint."""
    names = dict.fromkeys(activities)
    lines, problems = [], []
    for spec in (Spec(given) if isinstance(given, Formula) else given for given in specs):
        names |= dict.fromkeys(spec.formula.propositions())
        if line := constraint_text(spec):
            lines.append(line)
        else:
            problems.append(
                Problem(f"Declare cannot say {spec.title}; save it as .lore", spec.place)
            )
    declared = [name for name in names if not is_test(prop(name))]
    if unwritable := list(filter(_UNWRITABLE.search, declared)):
        problems = [
            Problem(f'.decl cannot hold the name "{name}"; save the rules as .lore')
            for name in unwritable
        ]
    if not (lines or problems):
        problems.append(Problem("there is no rule that Declare can say; save the rules as .lore"))
    if problems:
        raise InputError(*problems)
    return "".join(f"{line}\n" for line in [*(f"activity {name}" for name in declared), *lines])


def dropped_settings(specs: Sequence[Spec]) -> Iterator[str]:
    """What a model has no place for, though the constraint itself can be written."""
    if windows := sum(spec.window for spec in specs):
        yield (
            f"Declare has no place for the window of {counted(windows, 'spec')}, so a case that "
            "the log cuts short may fail; give check --window, or use a .lore file"
        )
    if tolerant := sum(bool(spec.tolerance) for spec in specs):
        yield (
            f"Declare has no place for the tolerance of {counted(tolerant, 'spec')}, so one "
            "exception will fail; give check --tolerance, or use a .lore file"
        )


def constraint_text(spec: Spec) -> str | None:
    """The line that reads back as this spec, if there is one."""
    formula, events = spec.formula, _events(spec.formula)
    names = {name for name, _ in events}
    if spec.class_name is not None or not 1 <= len(names) <= 2 or len(set(formula.bounds())) > 1:
        return None
    for pattern in _templates(counting=len(names) == 1):
        for chosen in product(events, repeat=len(pattern.holes)):
            if {name for name, _ in chosen} == names and (line := _line(spec, pattern, chosen)):
                return line
    return None


def _events(formula: Formula) -> list[Event]:
    """Each activity, with the tests that stand beside it."""
    events: dict[Event, None] = {}
    pending, seen = [formula], set[Formula]()
    while pending:
        parts = operands(pending.pop(), Op.AND)
        tests = [part for part in parts if is_test(part)]
        for part in parts:
            if part.op is Op.PROP and part not in tests:
                events[part.name, conjunction(tests) if tests else None] = None
            pending += (child for child in part.children if child not in seen)
            seen.update(part.children)
    return list(events)


def _line(spec: Spec, pattern: Pattern, events: Sequence[Event]) -> str | None:
    names, tests = [name for name, _ in events], [test for _, test in events]
    tests = tests[::-1] if is_activated_by_second(pattern) else tests
    activation = Condition(tests[0])
    target = Condition(tests[1] if has_target(pattern) else None, spec.per)
    time = next(iter(spec.formula.bounds()), None)
    with suppress(Unsupported, InputError):
        formula = formula_of(pattern, names, activation, target, time)
        filling = dict(zip(pattern.holes, starmap(event_formula, events), strict=True))
        spellings = (each.substitute(filling) for each in (pattern.formula, *pattern.spellings))
        if spec.formula is not formula and (time or spec.formula not in spellings):
            return None
        conditions = [_written(activation, "A"), _written(target, "T")][: len(names)]
        conditions.append(write_time(time) if time else "")
        line = f"{title_of(pattern)}[{', '.join(names)}]" + "".join(f" |{c}" for c in conditions)
        # Odd names and values, and bounds in steps, do not survive this.
        again = read_constraint(line, names, NOWHERE)
        known = declare_template(pattern.name) or pattern
        if (again.formula, again.per) == (
            formula_of(known, names, activation, target, time),
            spec.per,
        ):
            return line
    return None


def _written(condition: Condition, side: str) -> str:
    same = [f"same {key}" for key in condition.same]
    if condition.test is None:
        return " and ".join(same)
    test = write_test(condition.test, side)
    return " and ".join([f"({test})", *same]) if same else test


def _templates(*, counting: bool) -> Iterator[Pattern]:
    yield from (*family("declare"), *event_forms())
    for times in range(3, MAX_COUNT + 1) if counting else ():
        names = (f"{kind}{times}" for kind in ("existence", "absence", "exactly"))
        yield from filter(None, map(declare_template, names))
