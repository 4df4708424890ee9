"""Declare models, in the `.decl` form of Declare4Py and RuM."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import permutations

from tracelore.logic.patterns.catalogue import MAX_COUNT, declare_template, event_forms, family
from tracelore.logic.patterns.pattern import Pattern, fill
from tracelore.model.attribute import tidy
from tracelore.model.spec import Spec, SpecFile
from tracelore.wording import counted
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError, Place, Problem, did_you_mean

_ACTIVITY = re.compile(r"activity\s+(.+)", re.I)
_CONSTRAINT = re.compile(r"([A-Za-z][\w -]*?)\s*\[(.*?)\]\s*(\|.*)?")
_DATA_DECLARATION = re.compile(r"bind\s.*:.*|[^\[]+:\s.*|[^\[]+:", re.I)
_UNWRITABLE = re.compile(r"[|\n\r\]]|, |^\s|\s$|^$")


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
        if constraint := _CONSTRAINT.fullmatch(line):
            try:
                specs.append(_spec(constraint, activities, place))
            except InputError as error:
                problems += error.problems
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
    return SpecFile(tuple(specs), tuple(activities))


def write_declare(specs: Iterable[Spec | Formula], activities: Iterable[str] = ()) -> str:
    """Raises an error that names each formula which is no Declare constraint."""
    names = dict.fromkeys(activities)
    lines, problems = [], []
    for spec in (Spec(given) if isinstance(given, Formula) else given for given in specs):
        names |= dict.fromkeys(spec.formula.propositions())
        if spec.class_name is None and (line := constraint_text(spec.formula)):
            lines.append(line)
        else:
            problems.append(
                Problem(f"Declare cannot say {spec.title}; save it as .lore", spec.place)
            )
    problems += [
        Problem(f'.decl cannot hold the name "{name}"; save the rules as .lore')
        for name in filter(_UNWRITABLE.search, names)
    ]
    if problems:
        raise InputError(*problems)
    return "".join(f"{line}\n" for line in [*(f"activity {name}" for name in names), *lines])


def constraint_text(formula: Formula) -> str | None:
    """The line for an instance of a Declare template, or `None` for any other formula."""
    names = formula.propositions()
    if not 1 <= len(names) <= 2:
        return None
    for pattern in _templates(counting=len(names) == 1):
        for arguments in permutations(names) if len(pattern.holes) == len(names) else ():
            filling = dict(zip(pattern.holes, arguments, strict=True))
            if any(
                fill(each, filling) is formula for each in (pattern.formula, *pattern.spellings)
            ):
                return f"{_title(pattern)}[{', '.join(arguments)}] |{' |' * len(names)}"
    return None


def _templates(*, counting: bool) -> Iterator[Pattern]:
    yield from (*family("declare"), *event_forms())
    for times in range(3, MAX_COUNT + 1) if counting else ():
        names = (f"{kind}{times}" for kind in ("existence", "absence", "exactly"))
        yield from filter(None, map(declare_template, names))


def _title(pattern: Pattern) -> str:
    return pattern.name.replace("-", " ").title().replace("Co Existence", "Co-Existence")


def _spec(constraint: re.Match[str], activities: Collection[str], place: Place) -> Spec:
    title = f"{constraint[1]}[{constraint[2]}]"
    pattern = declare_template(constraint[1])
    if pattern is None:
        remedy = did_you_mean(constraint[1], map(_title, family("declare")))
        remedy = remedy or "; `tracelore patterns` lists them"
        raise InputError.at(place, f'"{constraint[1]}" is not a Declare template{remedy}')
    if conditions := [part.strip() for part in (constraint[3] or "").split("|") if part.strip()]:
        shown = " | ".join(part if len(part) < 80 else f"{part[:77]}..." for part in conditions)
        raise InputError.at(
            place,
            f'{title} has the data or time condition "{shown}", which cannot be checked; remove '
            "it, or define a proposition with --prop and write the rule as a .lore spec",
        )
    names = _arguments(constraint[2], len(pattern.holes), activities)
    if len(names) != len(pattern.holes) or not all(names):
        raise InputError.at(place, f"{constraint[1]} takes {counted(len(pattern.holes), 'name')}")
    for name in names:
        if activities and name not in activities:
            remedy = did_you_mean(name, activities) or f"; add the line `activity {name}`"
            raise InputError.at(place, f'"{name}" is not a declared activity{remedy}')
    return Spec(pattern.instance(*names), title, place=place)


def _arguments(text: str, count: int, activities: Collection[str]) -> list[str]:
    """A comma may also stand inside a declared name."""
    cuts = [[text[: comma.start()], text[comma.end() :]] for comma in re.finditer(",", text)]
    for parts in [[text]] if count == 1 else cuts:
        if all(part.strip() in activities for part in parts):
            return [part.strip() for part in parts]
    return [part.strip() for part in text.split(",")]
