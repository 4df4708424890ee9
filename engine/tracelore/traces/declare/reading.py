"""From a model's text to specs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from tracelore.logic.patterns.catalogue import declare_template, family
from tracelore.model.attribute import tidy
from tracelore.model.spec import Spec, SpecFile
from tracelore.traces.declare.conditions import TIME, Unsupported, read_condition, read_time
from tracelore.traces.declare.constraints import formula_of, title_of
from tracelore.wording import counted, shortened
from tracelore_grammar.source import InputError, Place, Problem, closest, did_you_mean

_ACTIVITY = re.compile(r"activity\s+(.+)", re.I)
_CONSTRAINT = re.compile(r"([A-Za-z][\w -]*?)\s*\[(.*?)\]\s*(\|.*)?")
_POSITIONAL = re.compile(r"!?(\w*(?:pos|payload|time)\w*)\(")
_DATA_DECLARATION = re.compile(r"bind\s.*:.*|[^\[]+:\s.*|[^\[]+:", re.I)


def read_declare(text: str, source: str) -> SpecFile:
    lines = [(Place(source, n), tidy(line)) for n, line in enumerate(text.split("\n"), 1)]
    activities = dict.fromkeys(
        found[1] for _, line in lines if (found := _ACTIVITY.fullmatch(line))
    )
    specs = []
    problems: list[Problem] = []
    for place, line in lines:
        if not line or line.startswith(("#", "//")) or _ACTIVITY.fullmatch(line):
            continue
        if _CONSTRAINT.fullmatch(line):
            try:
                specs.append(read_constraint(line, activities, place))
            except InputError as error:
                problems += error.problems
        elif found := _POSITIONAL.match(line):
            message = f"{found[1]}(...) is for generating logs by position, and is not checked"
            raise InputError.at(place, f"{message}; use constraints such as Response[a, b]")
        elif not _DATA_DECLARATION.fullmatch(line):
            problems.append(
                Problem("expected `activity NAME`, or a constraint such as Response[a, b]", place)
            )
    if not (specs or problems):
        problems.append(
            Problem("this model has no constraints; was it written in full?", Place(source))
        )
    if problems:
        raise InputError(*problems)
    named = [name for spec in specs for name in spec.formula.propositions()]
    declared = dict.fromkeys([*activities, *named]) if activities else ()
    return SpecFile(tuple(_told_apart(specs)), tuple(declared))


def read_constraint(line: str, activities: Collection[str], place: Place) -> Spec:
    found = _CONSTRAINT.fullmatch(line)
    if found is None:
        raise InputError.at(place, "expected a constraint such as Response[a, b]")
    template, title = found[1], f"{found[1]}[{found[2]}]"
    pattern = declare_template(template)
    if pattern is None:
        remedy = did_you_mean(template, map(title_of, family("declare")))
        remedy = remedy or "; `tracelore patterns` lists them"
        raise InputError.at(place, f'"{template}" is not a Declare template{remedy}')
    names = _arguments(found[2], len(pattern.holes), activities)
    if len(names) != len(pattern.holes) or not all(names):
        raise InputError.at(place, f"{template} takes {counted(len(pattern.holes), 'name')}")
    for name in names:
        if meant := _misspelt_activity(name, activities):
            remedy = f'did you mean "{meant}"? If not, add the line `activity {name}`'
            raise InputError.at(place, f'"{name}" is not a declared activity; {remedy}')
    try:
        of_activation, of_target, of_time = _conditions(found[3] or "")
        activation = read_condition(of_activation, of_target=False)
        target = read_condition(of_target, of_target=True)
        time = read_time(of_time) if of_time else None
        formula = formula_of(pattern, names, activation, target, time)
    except Unsupported as error:
        raise InputError.at(place, f"{title} {error}") from None
    return Spec(formula, title, place=place, per=target.same, keys_compared=bool(target.same))


def _conditions(text: str) -> list[str]:
    """On the activation, the target and the time. With no target, its place may be left out."""
    parts = [part.strip() for part in text.split("|")[1:]]
    if parts[1:] and not any(parts[2:]) and TIME.fullmatch(parts[1]):
        parts[1:] = "", parts[1]
    if any(parts[3:]):
        raise Unsupported(f'has a fourth condition, "{shortened("".join(parts[3:]))}"; remove it')
    return [*parts, "", "", ""][:3]


def _misspelt_activity(name: str, activities: Collection[str]) -> str | None:
    """Models often leave an activity undeclared, and `Release B` is no slip for `Release A`."""
    meant = None if name in activities else closest(name, activities)
    differing = set(name.casefold().split()) ^ set((meant or "").casefold().split())
    is_sibling = differing and all(len(word) < 3 or word[-1].isdigit() for word in differing)
    return None if is_sibling else meant


def _told_apart(specs: list[Spec]) -> list[Spec]:
    """Constraints that differ only in their conditions get their lines in their names."""
    counts = Counter(name for name, *_ in {(spec.name, spec.formula, spec.per) for spec in specs})
    return [
        replace(spec, name=f"{spec.name} (line {spec.place.line})")
        if counts[spec.name] > 1
        else spec
        for spec in specs
    ]


def _arguments(text: str, count: int, activities: Collection[str]) -> list[str]:
    """A comma may also stand inside a declared name."""
    cuts = [[text[: comma.start()], text[comma.end() :]] for comma in re.finditer(",", text)]
    for parts in [[text]] if count == 1 else cuts:
        if all(part.strip() in activities for part in parts):
            return [part.strip() for part in parts]
    return [part.strip() for part in text.split(",")]
