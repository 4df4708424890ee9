"""Labels that come in a table of their own, with a row for each case."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.log import Label, Log
from tracelore.traces.detection import format_of
from tracelore.traces.options import ReadOptions
from tracelore.traces.readers import reader_of
from tracelore.traces.tables.table import Table
from tracelore.traces.text import Source, plain_suffix
from tracelore.wording import counted, listed
from tracelore_grammar.source import Place, Problem, Severity

_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".parquet")


def label_file(label: str | None, folder: str | Path | None) -> Path | None:
    """The file that `--label` names, unless it names a column."""
    return Path(folder or "", label) if label and plain_suffix(Path(label)) in _SUFFIXES else None


def with_labels_from(source: Source, log: Log, options: ReadOptions) -> Log:
    from tracelore.traces.tables.classes import named_labels, of_each_case

    table = _table(source)
    case, label = _roles(table, log)
    cases = table.columns[case].distinct()
    of_case = of_each_case(table.columns[label].distinct(), cases, table.error)
    known = {name: of_case[code] for code, name in enumerate(cases.values)}
    names = [_name_among(name, known) for name in log.names]
    values = Attribute.of([known.get(name, "") for name in names])
    classes, labels, notes = named_labels(values, options)
    if missing := np.count_nonzero(~values.present):
        example = log.title(int(values.present.argmin()))
        notes.append(f'{counted(missing, "trace")}, such as "{example}", not labelled here')
    if unused := len(known.keys() - set(names)):
        notes.append(f"{counted(unused, 'case')} here not in the log")
    log = replace(log.with_label(Label.UNLABELLED), labels=labels, classes=classes)
    return log.with_notes(*(Problem(note, Place(source.name), Severity.NOTE) for note in notes))


def _table(source: Source) -> Table:
    format = "csv" if source.suffix == ".txt" else format_of(source, ReadOptions())
    table = reader_of(format)(source, ReadOptions())
    if not isinstance(table, Table) or len(table.columns) < 2:
        raise source.error("a file of labels needs a header, a column of cases and one of labels")
    return table


def _roles(table: Table, log: Log) -> tuple[str, str]:
    """The cases are the column that names the most traces."""
    from tracelore.traces.tables.columns import is_label_name

    def matches(name: str) -> int:
        values = set(table.columns[name].values)
        return sum(_name_among(trace, values) in values for trace in log.names)

    case = max(table.columns, key=matches)
    if not matches(case):
        raise table.error(
            f'no column here names a trace of the log, such as "{log.title(0)}"; '
            "give the log's cases with --case"
        )
    others = [name for name in table.columns if name != case]
    labels = list(filter(is_label_name, others)) or others
    if labels[1:]:
        raise table.error(f'{listed(labels)} could each be the label; name that column "label"')
    return case, labels[0]


def _name_among(name: str, known: Collection[str]) -> str:
    """`--gap` numbers the pieces of a case, and a trace that is a file has an extension."""
    spellings = name, re.sub(r"#\d+$", "", name), re.sub(r"(\.[a-z]+)+(#\d+)?$", "", name)
    return next((spelling for spelling in spellings if spelling in known), name)
