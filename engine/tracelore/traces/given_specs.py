"""Gathering the specs that a command or a function was given."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeAlias

from tracelore.logic.options import SpecOptions
from tracelore.model.slicing import keys_of
from tracelore.model.spec import Spec, SpecFile
from tracelore.traces.detection import format_of
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions
from tracelore.traces.paths import expand
from tracelore.traces.saved_reading import joined_readings
from tracelore.traces.specs import load_spec_file
from tracelore.traces.text import Source, plain_suffix
from tracelore_grammar.formula import Formula
from tracelore_grammar.names import normalize
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import NOWHERE, InputError, Place


class HasSpecs(Protocol):
    """A result or a mined rule, which can be checked against other traces."""

    @property
    def spec_file(self) -> SpecFile: ...


OneOfSpecs: TypeAlias = str | Path | Formula | Spec | HasSpecs
Specs: TypeAlias = OneOfSpecs | Iterable[OneOfSpecs]


def parse_closed(given: str | Formula, source: str) -> Formula:
    """A formula that may have no holes."""
    formula = given if isinstance(given, Formula) else parse_formula(given, source)
    if hole := formula.first_hole():
        message = f"{hole} is a hole; fill it in yourself, or let learn or mine do so"
        raise InputError.at(Place(source), message)
    return formula


def split_names(text: str) -> list[str]:
    return [normalize(name.strip()) for name in text.split(",") if name.strip()]


def given_specs(formulas: Sequence[str], paths: Sequence[str]) -> SpecFile:
    typed = (_typed(text, "--formula", Place("--formula")) for text in formulas)
    files = [SpecFile(tuple(typed))]
    for path in paths:
        files.append(load_spec_file(path))
        if not files[-1].specs:
            raise InputError.at(Place(path), "there are no specs here; add a line spec FORMULA")
    return _joined(files)


def file_or_formula(argument: str) -> SpecFile:
    # Path.is_file would raise on a formula that is too long for a file's name.
    is_file = os.path.isfile(argument)  # noqa: PTH113
    if is_file or plain_suffix(Path(argument)) in (".lore", ".decl"):
        return given_specs([], [argument])
    return SpecFile((_typed(argument, "formula"),))


def any_specs(given: Specs) -> SpecFile:
    """Formulas, files of specs, mined rules and results, alone or in a list."""
    if isinstance(given, str):
        return file_or_formula(given)
    if isinstance(given, Path):
        return given_specs([], [str(given)])
    if isinstance(given, Formula):
        return SpecFile((Spec(parse_closed(given, "formula")),))
    if isinstance(given, Spec):
        return SpecFile(
            (
                replace(
                    given, formula=parse_closed(given.formula, "formula"), per=keys_of(given.per)
                ),
            )
        )
    if hasattr(given, "spec_file"):
        return given.spec_file
    if isinstance(given, Iterable):
        return _joined(map(any_specs, given))
    raise TypeError(f"cannot check {given!r}; give formulas, files or results")


def own_specs(inputs: Sequence[str], options: ReadOptions) -> SpecFile:
    """The specs that stand in the inputs themselves."""
    paths = (path for name in inputs for path in expand(name))
    files = [load_spec_file(path) for path in paths if format_of(Source(path), options) == "lore"]
    found = _joined(files)
    if not found.specs:
        raise InputError.because("there is nothing to check; give --formula F or --spec FILE")
    return found


def refuse_stray_specs(inputs: Sequence[str]) -> None:
    """In `--spec a.lore b.lore` the second file is an input, and its specs would go unchecked."""
    for path in inputs if inputs[1:] else ():
        is_lore = plain_suffix(Path(path)) == ".lore" and Path(path).is_file()
        if is_lore and load_spec_file(path).specs and not len(load(path)):
            message = "this input has specs and no traces; give it a --spec of its own"
            raise InputError.at(Place(path), message)


def with_settings(rules: SpecFile, options: SpecOptions) -> SpecFile:
    """The flags are for the specs that have no such setting of their own."""
    per = keys_of(options.per)
    specs = (
        replace(
            s,
            per=s.per or per,
            window=s.window or options.window,
            tolerance=s.tolerance or options.tolerance,
        )
        for s in rules.specs
    )
    return replace(rules, specs=tuple(specs))


def _typed(text: str, source: str, place: Place = NOWHERE) -> Spec:
    return Spec(parse_closed(text, source), place=place, text=text)


def _joined(files: Iterable[SpecFile]) -> SpecFile:
    files = list(files)
    specs = tuple(spec for file in files for spec in file.specs)
    declared = tuple(name for file in files for name in file.declared)
    return SpecFile(specs, declared, joined_readings(file.reading for file in files))
