"""What a user can say about how inputs are read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from tracelore.options import Options, option

Format = Literal[
    "lore",
    "trace",
    "bolt",
    "words",
    "texada",
    "csv",
    "tsv",
    "jsonl",
    "parquet",
    "xes",
    "log",
    "otlp",
    "zipkin",
    "plan",
]

NONE = "none"
"""As `case` or `time`: the input has no such column."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    format: Format | None = option(  # noqa: RUF009 (it gives an immutable default)
        None,
        "lore, trace, bolt, words, texada, csv, tsv, jsonl, parquet, xes, log, otlp, zipkin or "
        "plan; by default told from the file.",
        metavar="NAME",
    )
    negative: tuple[str, ...] = option(
        (), "Add these traces as negative ones.", metavar="INPUT...", in_files=False
    )
    case: tuple[str, ...] = option(
        (),
        "The column, or in a raw log the regex, that names a row's trace; none for a trace a file. "
        "Repeat it for a compound case.",
        metavar="COLUMN|REGEX",
    )
    event: tuple[str, ...] = option(
        (), "A column that names events, or in a raw log NAME=REGEX. Repeatable.", metavar="COLUMN"
    )
    time: tuple[str, ...] = option(
        (), "The column that orders events; none for file order. Repeatable.", metavar="COLUMN"
    )
    label: str | None = option(None, "The column with each case's class.", metavar="COLUMN")
    positive: tuple[str, ...] = option(
        (), "A label that is positive; all others are negative.", metavar="VALUE"
    )
    prop: tuple[str, ...] = option(
        (), "Define a proposition, as in 'hot=temp > 30'. Repeatable.", metavar="NAME=TEST"
    )
    wide: bool = option(False, "A row is a state, and each column a signal.")
    ties: Literal["keep", "merge"] = option(
        "keep", "Events at the same instant keep their order, or merge into one state."
    )
    lifecycle: Literal["all", "complete", "named"] = option(
        "all", "Keep every stage, completions only, or put the stage in the event's name."
    )
    classifier: str | None = option(None, "The XES classifier that names events.", metavar="NAME")
    gap: str | None = option(
        None, "Start a new trace after a longer pause, as in 30s or 5m.", metavar="DURATION"
    )
    separate_files: bool = option(False, "Never join cases of the same name from several files.")
    skip_incomplete: bool = option(False, "Leave out rows with no case, event or time.")
    time_format: str | None = option(
        None, "day-first, month-first, year-first, or a pattern such as %d.%m.%Y.", metavar="FORMAT"
    )
    separator: str | None = option(None, "The character between a table's cells.", metavar="CHAR")
    encoding: str | None = option(None, "For text that is not Unicode, as cp1252.", metavar="NAME")
    templates: str | None = option(None, "Name a raw log's lines by these.", metavar="FILE")
    save_templates: str | None = option(
        None, "Write a raw log's templates, to edit and reuse.", metavar="FILE", in_files=False
    )
    task: str | None = option(None, "Of plans, a trace for each use of this task.", metavar="NAME")
