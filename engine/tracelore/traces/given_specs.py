"""Gathering the specs that a command or a function was given."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeAlias

from tracelore.model.spec import Spec, SpecFile
from tracelore.traces.detection import expand, format_of
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions
from tracelore.traces.saved_reading import joined_readings
from tracelore.traces.specs import load_spec_file
from tracelore.traces.text import STANDARD_INPUT, Source, plain_suffix
from tracelore_grammar.formula import Formula
from tracelore_grammar.names import normalize
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError, Place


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
    typed = (Spec(parse_closed(text, "--formula"), place=Place("--formula")) for text in formulas)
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
    return SpecFile((Spec(parse_closed(argument, "formula")),))


def any_specs(given: Specs) -> SpecFile:
    """Formulas, files of specs, mined rules and results, alone or in a list."""
    if isinstance(given, str):
        return file_or_formula(given)
    if isinstance(given, Path):
        return given_specs([], [str(given)])
    if isinstance(given, Formula):
        return SpecFile((Spec(parse_closed(given, "formula")),))
    if isinstance(given, Spec):
        return SpecFile((replace(given, formula=parse_closed(given.formula, "formula")),))
    if hasattr(given, "spec_file"):
        return given.spec_file
    if isinstance(given, Iterable):
        return _joined(map(any_specs, given))
    raise TypeError(f"cannot check {given!r}; give formulas, files or results")


def own_specs(inputs: Sequence[str], options: ReadOptions) -> SpecFile:
    """The specs that stand in the inputs themselves."""
    files = []
    for path in (path for name in inputs for path in expand(name)):
        with _unread(path):
            is_lore = format_of(Source(path), options) == "lore"
        if is_lore:
            with _unread(path):
                files.append(load_spec_file(path))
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


@contextmanager
def _unread(path: str) -> Iterator[None]:
    """Put standard input back afterwards, since the traces are still to be read from it."""
    if path != STANDARD_INPUT:
        yield
        return
    data = sys.stdin.buffer.read()
    sys.stdin = io.TextIOWrapper(io.BytesIO(data))
    yield
    sys.stdin = io.TextIOWrapper(io.BytesIO(data))


def _joined(files: Iterable[SpecFile]) -> SpecFile:
    files = list(files)
    specs = tuple(spec for file in files for spec in file.specs)
    declared = tuple(name for file in files for name in file.declared)
    return SpecFile(specs, declared, joined_readings(file.reading for file in files))
