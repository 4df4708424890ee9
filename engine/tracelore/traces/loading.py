"""From whatever a user has to one `Log`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from tracelore.deadline import Progress, no_progress
from tracelore.model.building import join, redacted
from tracelore.model.log import Label, Log
from tracelore.model.reading import NO_READING, Reading
from tracelore.options import describe
from tracelore.traces.detection import format_of
from tracelore.traces.label_files import label_file, with_labels_from
from tracelore.traces.lookalikes import lookalike_warnings
from tracelore.traces.objects import is_one_input, read_object
from tracelore.traces.options import NONE, Format, ReadOptions
from tracelore.traces.paths import expand
from tracelore.traces.raw_parts import with_texts_read
from tracelore.traces.rawlogs.stream import TextStream
from tracelore.traces.readers import Part, reader_of
from tracelore.traces.saved_reading import options_under
from tracelore.traces.tables.columns import roles_of
from tracelore.traces.tables.table import Table
from tracelore.traces.text import STANDARD_INPUT, Source
from tracelore_grammar.source import InputError, Place, Problem, Severity

_FOR_TABLES = (
    *("case", "event", "time", "time_unit", "time_format", "wide", "blanks", "lists", "ties"),
    *("lifecycle", "gap", "text", "unstamped", "templates", "save_templates"),
)
_WAVEFORMS: set[Format] = {"wave"}
_FOR_FORMATS: dict[str, set[Format]] = {
    "task": {"lore", "plan"},
    "classifier": {"xes"},
    **dict.fromkeys(("clock", "scope", "signal"), _WAVEFORMS),
    "separator": {"csv", "tsv"},
    "header": {"csv", "tsv"},
}


def load(
    sources: Any,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
    progress: Progress = no_progress,
    *,
    negative: Any = (),
    folder: str | Path | None = None,
    saved: Reading = NO_READING,
    keys: Collection[str] | None = None,
    adjust: Callable[[Table], Table] | None = None,
    stream: TextStream | None = None,
) -> Log:
    """Read files, folders, globs, frames, logs or lists of traces: one, or a list of them.

    `negative` takes the same, and adds to `options.negative`. Relative paths start at `folder`.
    With `keys`, the attributes that the log will be sliced by, a table needs no column of cases.
    `saved` is how an earlier log was read, and fills in the options that are not given.
    `adjust` gets each table of rows before they are made into traces. `stream` is for
    an input that comes in batches.
    """
    if folder is not None and options.templates:
        options = replace(options, templates=str(Path(folder, options.templates)))
    inputs = [
        _inputs(sources, folder),
        _inputs(options.negative, folder) + _inputs(negative, folder),
    ]
    given, options = options, options_under(saved, options)
    labels = label_file(options.label, folder)
    reading = _Reading(
        replace(options, label=NONE, positive=()) if labels else options, progress, keys
    )
    sides = [list(reading.parts(side)) for side in inputs]
    if adjust:
        sides = [[adjust(p) if isinstance(p, Table) else p for p in side] for side in sides]
    reading.check_options(given, [*sides[0], *sides[1]])
    sides, own, templates = with_texts_read(sides, reading.options, saved, keys, progress, stream)
    progress("ordering events", 0, None)
    log = reading.log(sides[0])
    if labels and len(log):
        log = with_labels_from(Source(labels, options.encoding), log, options)
    if sides[1]:
        log = join([log, reading.log(sides[1]).with_label(Label.NEGATIVE)])
    if not len(log) and reading.empty:
        raise InputError(*log.notes, *(replace(p, severity=Severity.ERROR) for p in reading.empty))
    if not (reading.formats and reading.formats <= {"lore", "plan"}):  # whose specs spell names out
        log = redacted(log)
    lookalikes = () if reading.formats <= {"lore", "plan", "wave"} else lookalike_warnings(log)
    notes = _condensed([*log.notes, *reading.empty, *lookalikes])
    # A waveform's reader knows the full names of what the options chose.
    found = log.reading.settings if log.wires else ()
    settings = [setting for setting in own.settings if setting[0] not in dict(found)]
    if keys is not None and not keys and len(log) == 1 and _needs_a_case(sides[0], options):
        settings.append(("case", NONE))
    own = replace(own, settings=(*found, *settings))
    return replace(
        log,
        notes=notes,
        templates={**log.templates, **templates},
        reading=own or log.reading,
    )


def _needs_a_case(parts: Sequence[Part], options: ReadOptions) -> bool:
    """Whether reading this table again, with no search for keys, would ask for its cases."""
    try:
        for table in (part for part in parts if isinstance(part, Table) and not part.roles):
            roles_of(replace(table, notes=[]), options)
    except InputError:
        return not options.case
    return False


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
    def __init__(
        self, options: ReadOptions, progress: Progress, keys: Collection[str] | None
    ) -> None:
        self.options, self.progress, self.keys = options, progress, keys
        self.formats: set[Format] = set()
        self.empty: list[Problem] = []

    def parts(self, inputs: Sequence[Any]) -> Iterator[Part]:
        plans = []
        for item in inputs:
            if not isinstance(item, str | Source):
                yield read_object(item)
                continue
            encoding = self.options.encoding
            source = item if isinstance(item, Source) else Source(item, encoding, self.progress)
            self.formats.add(kind := format_of(source, self.options))
            if kind == "plan":
                plans.append(str(item))
            elif kind == "lore":
                yield self._lore(source)
            else:
                yield self._file(source, kind)
        if plans:
            from tracelore.traces.plans.as_traces import file_traces

            yield Log.of(file_traces(plans, task=self.options.task))

    def check_options(self, options: ReadOptions, parts: Sequence[Part]) -> None:
        """An option that nothing would obey is a mistake."""
        given = {i.field: i.name for i in describe(ReadOptions).values() if i.is_given(options)}
        kinds = " and ".join(sorted(self.formats)) or "traces"
        for_tables = {*_FOR_TABLES, *(["label"] if self.options.label not in (None, NONE) else [])}
        for field, flag in given.items():
            if field in for_tables and not any(isinstance(part, Table) for part in parts):
                wanted = "tables, XES, spans and raw logs"
            elif field in _FOR_FORMATS and not self.formats & _FOR_FORMATS[field]:
                wanted = "plans" if field == "task" else " or ".join(sorted(_FOR_FORMATS[field]))
            else:
                continue
            raise InputError.because(
                f"--{flag} is for {wanted}, and the input was read as {kinds}; leave it out, or "
                "give --format"
            )

    def log(self, parts: Sequence[Part]) -> Log:
        logs = []
        for are_tables, run in groupby(parts, key=lambda part: isinstance(part, Table)):
            if are_tables:
                from tracelore.traces.tables.grouping import log_of_tables

                tables = [part for part in run if isinstance(part, Table)]
                logs.append(log_of_tables(tables, self.options, self.keys))
            else:
                logs.append(self._with_props(join([part for part in run if isinstance(part, Log)])))
        return join(logs)

    def _with_props(self, log: Log) -> Log:
        if not (self.options.prop and len(log)):
            return log
        from tracelore.model.conditions import with_definitions

        # A log that was converted or loaded under these options has them already.
        names = [prop.partition("=")[0].strip() for prop in self.options.prop]
        pairs = zip(names, self.options.prop, strict=True)
        return with_definitions(log, [prop for name, prop in pairs if name not in log.propositions])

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
