"""From whatever a user has to one `Log`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from tracelore.deadline import Progress, no_progress
from tracelore.model.building import join, redacted
from tracelore.model.log import Label, Log
from tracelore.model.reading import NO_READING, Reading
from tracelore.traces.detection import expand, format_of
from tracelore.traces.lookalikes import lookalike_warnings
from tracelore.traces.objects import is_one_input, read_object
from tracelore.traces.options import Format, ReadOptions
from tracelore.traces.readers import Part, reader_of
from tracelore.traces.saved_reading import options_under, settings_of
from tracelore.traces.tables.table import Table
from tracelore.traces.text import STANDARD_INPUT, Source
from tracelore_grammar.source import InputError, Place, Problem, Severity

_TABLE_OPTIONS = (
    "case",
    "event",
    "time",
    "label",
    "prop",
    "wide",
    "classifier",
    "gap",
    "templates",
    "save_templates",
)


def load(
    sources: Any,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
    progress: Progress = no_progress,
    *,
    negative: Any = (),
    folder: str | Path | None = None,
    saved: Reading = NO_READING,
) -> Log:
    """Read files, folders, globs, frames, logs or lists of traces: one, or a list of them.

    `negative` takes the same, and adds to `options.negative`. Relative paths start at `folder`.
    `saved` is how an earlier log was read, and fills in the options that are not given.
    """
    if folder is not None and options.templates:
        options = replace(options, templates=str(Path(folder, options.templates)))
    inputs = [
        _inputs(sources, folder),
        _inputs(options.negative, folder) + _inputs(negative, folder),
    ]
    given, options = options, options_under(saved, options)
    reading = _Reading(options, progress)
    sides = [list(reading.parts(side)) for side in inputs]
    reading.check_options(given, [*sides[0], *sides[1]])
    templates: dict[str, str] = {}
    if "log" in reading.formats:
        from tracelore.traces.rawlogs.naming import name_lines

        sides, templates = name_lines(sides, options, progress)
    progress("ordering events", 0, None)
    log = reading.log(sides[0])
    if sides[1]:
        log = join([log, reading.log(sides[1]).with_label(Label.NEGATIVE)])
    if not len(log) and reading.empty:
        raise InputError(*log.notes, *(replace(p, severity=Severity.ERROR) for p in reading.empty))
    lookalikes = () if reading.formats <= {"lore", "plan"} else lookalike_warnings(log)
    notes = _condensed([*log.notes, *reading.empty, *lookalikes])
    own = Reading(settings_of(options), tuple(templates.items()))
    return replace(
        log if reading.formats <= {"lore", "plan"} and reading.formats else redacted(log),
        notes=notes,
        templates={**log.templates, **templates},
        reading=own or log.reading,
    )


def _inputs(sources: Any, folder: str | Path | None) -> list[Any]:
    """File names and objects."""
    found: list[Any] = []
    for item in [sources] if is_one_input(sources) else sources:
        if not isinstance(item, str | os.PathLike):
            found.append(item)
        elif folder is None:
            found += expand(os.fspath(item))
        elif item == STANDARD_INPUT:
            raise InputError.because("a file cannot use standard input; name a file")
        else:
            found += expand(str(Path(folder, item)))
    return found


class _Reading:
    def __init__(self, options: ReadOptions, progress: Progress) -> None:
        self.options, self.progress = options, progress
        self.formats: set[Format] = set()
        self.empty: list[Problem] = []

    def parts(self, inputs: Sequence[Any]) -> Iterator[Part]:
        plans = []
        for item in inputs:
            if not isinstance(item, str):
                yield read_object(item)
                continue
            source = Source(item, self.options.encoding, self.progress)
            self.formats.add(kind := format_of(source, self.options))
            if kind == "plan":
                plans.append(item)
            elif kind == "lore":
                yield self._lore(source)
            else:
                yield self._file(source, kind)
        if plans:
            from tracelore.traces.plans.as_traces import file_traces

            yield Log.of(file_traces(plans, task=self.options.task))

    def check_options(self, options: ReadOptions, parts: Sequence[Part]) -> None:
        """An option that nothing would obey is a mistake."""
        given = [name for name in _TABLE_OPTIONS if getattr(options, name)]
        if given and not any(isinstance(part, Table) for part in parts):
            kinds = " and ".join(sorted(self.formats)) or "traces"
            raise InputError.because(
                f"--{given[0].replace('_', '-')} is for tables, XES, spans and raw logs, and the "
                f"input was read as {kinds}; leave it out, or give --format"
            )
        if options.task and not self.formats & {"lore", "plan"}:
            raise InputError.because("--task is for plans, and the input has none; leave it out")

    def log(self, parts: Sequence[Part]) -> Log:
        logs = []
        for are_tables, run in groupby(parts, key=lambda part: isinstance(part, Table)):
            if are_tables:
                from tracelore.traces.tables.grouping import log_of_tables

                tables = [part for part in run if isinstance(part, Table)]
                logs.append(log_of_tables(tables, self.options, alone=len(tables) == 1))
            else:
                logs += [part for part in run if isinstance(part, Log)]
        return join(logs)

    def _lore(self, source: Source) -> Log:
        from tracelore.traces.lore import read_lore

        return read_lore(source.text(), source.name, self.progress, task=self.options.task)

    def _file(self, source: Source, kind: Format) -> Part:
        try:
            part = reader_of(kind)(source, self.options)
        except RecursionError as error:
            raise source.error("the values here are nested too deeply; flatten them") from error
        if not len(part):
            message = f"there are no traces in this file, read as {kind}; was it written in full?"
            self.empty.append(Problem(message, Place(source.name), Severity.WARNING))
        return part


def _condensed(notes: Sequence[Problem]) -> tuple[Problem, ...]:
    """Say once what many files of a folder would each say."""
    alike: dict[str, list[Problem]] = {}
    for note in notes:
        alike.setdefault(note.message, []).append(note)
    return tuple(
        replace(same[0], message=f"{message} (and {len(same) - 1} more like it)")
        if same[1:]
        else same[0]
        for message, same in alike.items()
    )
