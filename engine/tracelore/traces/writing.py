"""Writing a log in another format. What would read back as different traces is refused."""

from __future__ import annotations

import gzip
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tracelore.model.log import Label, Log
from tracelore.model.reading import Reading
from tracelore.outputs import write_output
from tracelore.redaction import is_credential
from tracelore.traces.detection import BY_SUFFIX
from tracelore.traces.options import ReadOptions
from tracelore.traces.text import plain_suffix
from tracelore.traces.writers import sequences, tables, xes
from tracelore.wording import listed
from tracelore_grammar.source import InputError, Problem, Severity, did_you_mean

_EVERYTHING = frozenset({"names", "classes", "times", "attributes"})
_SIGNS = frozenset({Label.POSITIVE, Label.NEGATIVE})
_UNSIGNED = frozenset({Label.POSITIVE, Label.CLASS_MEMBER})


@dataclass(frozen=True)
class _Writer:
    write: Callable[[Log], str | bytes]
    keeps: frozenset[str] = frozenset()
    labels: frozenset[Label] = frozenset(Label)


_WRITERS = {
    "lore": _Writer(sequences.write_lore, _EVERYTHING),
    "trace": _Writer(sequences.write_trace, labels=_SIGNS),
    "bolt": _Writer(sequences.write_bolt, labels=_SIGNS),
    "words": _Writer(sequences.write_words, labels=_UNSIGNED),
    "texada": _Writer(sequences.write_texada, labels=_UNSIGNED),
    "csv": _Writer(tables.write_csv, _EVERYTHING),
    "tsv": _Writer(tables.write_tsv, _EVERYTHING),
    "jsonl": _Writer(tables.write_jsonl, _EVERYTHING),
    "parquet": _Writer(tables.write_parquet, _EVERYTHING),
    "xes": _Writer(xes.write_xes, _EVERYTHING),
}
_BY_SUFFIX = {
    **BY_SUFFIX,
    ".json": "bolt",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".txt": "words",
    ".decl": "decl",
    ".sv": "sv",
    ".sva": "sv",
}


def write_log(log: Log, path: str | Path, format: str | None = None) -> list[Problem]:
    """Write atomically, with gzip if the name ends in `.gz`. Returns notes on what was left out."""
    data, notes = log_bytes(log, format or format_for(path))
    write_bytes(path, data)
    return notes


def write_bytes(path: str | Path, data: bytes) -> None:
    zipped = Path(path).suffix.lower() == ".gz"
    write_output(path, gzip.compress(data, 6, mtime=0) if zipped else data)


def format_for(path: str | Path) -> str:
    found = _BY_SUFFIX.get(plain_suffix(Path(path)), "")
    if found not in (*_WRITERS, "decl", "sv") or Path(path).suffix.lower() in (".bz2", ".xz"):
        raise InputError.because(
            f'"{path}" names no format to write; give --to {"|".join(_WRITERS)}'
        )
    return found


def only_kind(log: Log, kind: str) -> Log:
    """The traces with this label or class, as plain positive ones."""
    labels = {label.name.lower(): label for label in (*_SIGNS, Label.UNLABELLED)}
    members = [trace for trace, name in enumerate(log.classes) if name == kind]
    if not members and kind not in labels:
        known = ", ".join([*labels, *dict.fromkeys(filter(None, log.classes))])
        raise InputError.because(f'no trace is "{kind}"; --only takes {known}')
    chosen = log.select(members or log.labelled(labels[kind]))
    return replace(chosen.with_label(Label.POSITIVE), classes=[None] * len(chosen))


def only_events(log: Log) -> Log:
    """Without times and attributes."""
    return replace(log, times=None, attributes={})


def specs_bytes(paths: Sequence[str], format: str) -> tuple[bytes, list[Problem]]:
    """The specs of these files, as `lore` or `decl`, and notes on what that loses."""
    from tracelore.traces.declare.writing import dropped_settings, write_declare
    from tracelore.traces.lore import write_props, write_spec
    from tracelore.traces.specs import load_spec_file

    for path in paths:
        if plain_suffix(Path(path)) not in (".lore", ".decl") or format not in ("lore", "decl"):
            raise InputError.because(
                "a Declare model holds specs, not traces, and converts only to and from .lore; "
                "to find one in a log, use tracelore mine -o rules.decl"
            )
    files = [load_spec_file(path) for path in paths]
    specs = [spec for file in files for spec in file.specs]
    declared = list(dict.fromkeys(name for file in files for name in file.declared))
    if format == "decl":
        notes = [Problem(message, severity=Severity.NOTE) for message in dropped_settings(specs)]
        return write_declare(specs, declared).encode(), notes
    lines = [write_props(declared), ""] if all(file.declared for file in files) else []
    unique = {(spec.name, spec.class_name, spec.written): spec for spec in specs}.values()
    return "".join(f"{line}\n" for line in [*lines, *map(write_spec, unique)]).encode(), []


def assertions_bytes(paths: Sequence[str], options: ReadOptions) -> bytes:
    """The specs of these files as SystemVerilog. Options may name the clock, scope and reset."""
    from tracelore.traces.given_specs import any_specs
    from tracelore.traces.saved_reading import options_under, settings_of
    from tracelore.traces.systemverilog.module import write_assertions

    if any(plain_suffix(Path(path)) not in (".lore", ".decl") for path in paths):
        raise InputError.because(
            "assertions are written from specs; find some with tracelore mine -o rules.lore"
        )
    saved = any_specs(list(map(Path, paths)))
    # A saved name is the full one, of which the same flag again may give only the end.
    known = dict(saved.reading.settings)
    clock, scope = (
        None if given and given in known.get(name, "") else given
        for name, given in (("clock", options.clock), ("scope", options.scope))
    )
    settings = settings_of(options_under(saved.reading, replace(options, clock=clock, scope=scope)))
    return write_assertions(replace(saved, reading=Reading(settings))).encode()


def log_bytes(log: Log, format: str) -> tuple[bytes, list[Problem]]:
    if format not in _WRITERS:
        remedy = did_you_mean(format, _WRITERS) or f"; the formats are {', '.join(_WRITERS)}"
        raise InputError.because(f'"{format}" cannot be written{remedy}')
    if not len(log):
        raise InputError.because("there are no traces to write; nothing was changed")
    writer = _WRITERS[format]
    if lost := sorted(set(map(Label, set(log.labels.tolist()))) - writer.labels):
        kind = (
            "that have only a class"
            if lost[0] is Label.CLASS_MEMBER
            else f"as {lost[0].name.lower()}"
        )
        raise InputError.because(
            f"{format} cannot mark traces {kind}; write one kind at a time with --only, or use lore"
        )
    # A `.lore` file is kept beside code, and shared.
    secret = [name for name in log.attributes if format == "lore" and is_credential(name)]
    log = replace(log, attributes={n: a for n, a in log.attributes.items() if n not in secret})
    data = writer.write(log)
    has = {
        "names": any(log.names),
        "classes": any(log.classes),
        "times": log.timed.any(),
        "attributes": bool(log.attributes),
    }
    dropped = [what for what, present in has.items() if present and what not in writer.keeps]
    notes = [f"{format} has no place for the traces' {', '.join(dropped)}"] if dropped else []
    if secret:
        notes.append(f"the attributes {listed(secret)} hold credentials, and were left out")
    if format == "xes" and log.timed.any() and log.dates is None:
        notes.append("xes holds only dates, so the times count from the start of 1970")
    problems = [Problem(note, severity=Severity.NOTE) for note in notes]
    return data.encode() if isinstance(data, str) else data, problems
