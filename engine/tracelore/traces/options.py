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
    "ocel",
    "wave",
    "plan",
]

NONE = "none"
"""As `case`, `time` or `label`: the input has no such column."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    format: Format | None = option(  # noqa: RUF009 (it gives an immutable default)
        None,
        "lore, trace, bolt, words, texada, csv, tsv, jsonl, parquet, xes, log, otlp, zipkin, "
        "ocel, wave or plan; by default told from the file.",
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
        (),
        "The column of times, or none. A second one gives the time of day or breaks ties.",
        metavar="COLUMN",
    )
    time_unit: Literal["ns", "us", "ms", "s", "m", "h", "d", "w"] | None = option(
        None, "What a time that is a number counts; by default seconds."
    )
    order: Literal["time", "file"] | None = option(
        None, "Sort events by their times, or keep the file's order and still read the times."
    )
    label: str | None = option(
        None,
        "The column with each case's class, or a table of cases and classes.",
        metavar="COLUMN|FILE",
    )
    positive: tuple[str, ...] = option(
        (), "A label that is positive; all others are negative.", metavar="VALUE"
    )
    prop: tuple[str, ...] = option(
        (), "Define a proposition, as in 'hot=temp > 30'. Repeatable.", metavar="NAME=TEST"
    )
    wide: bool = option(False, "A row is a state, and each column a signal.")
    blanks: Literal["carry", "false"] | None = option(
        None, "A signal's empty cell repeats the value before it, or is false."
    )
    lists: Literal["state", "sequence"] | None = option(
        None, "Events listed in one cell hold together, or follow one another."
    )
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
    join_files: bool = option(False, "Always join them, even where no times show their order.")
    skip_incomplete: bool = option(
        False, "Leave out rows with no case, event or time, and lines that are not JSON."
    )
    time_format: str | None = option(
        None, "day-first, month-first, year-first, or a pattern such as %d.%m.%Y.", metavar="FORMAT"
    )
    header: Literal["yes", "no"] | None = option(
        None, "Whether a table's first row names its columns. If not, give them by number."
    )
    separator: str | None = option(None, "The character between a table's cells.", metavar="CHAR")
    encoding: str | None = option(None, "For text that is not Unicode, as cp1252.", metavar="NAME")
    text: str | None = option(
        None, "The column whose cells are lines of a raw log, or none.", metavar="COLUMN"
    )
    unstamped: Literal["join", "keep"] | None = option(
        None, "A raw line with no time stamp joins the entry before it, or is kept as an event."
    )
    templates: str | None = option(None, "Name a raw log's lines by these.", metavar="FILE")
    save_templates: str | None = option(
        None, "Write a raw log's templates, to edit and reuse.", metavar="FILE", in_files=False
    )
    clock: str | None = option(
        None, "Sample a waveform just before this rises; !clk for falls, or none.", metavar="SIGNAL"
    )
    scope: str | None = option(None, "Read only this part of a waveform.", metavar="SCOPE")
    signal: tuple[str, ...] = option(
        (), "Read only the signals that fit this. Repeatable.", metavar="GLOB"
    )
    reset: str | None = option(
        None, "Rules rest while this is high; !rst_n for low, or none.", metavar="SIGNAL"
    )
    task: str | None = option(None, "Of plans, a trace for each use of this task.", metavar="NAME")
