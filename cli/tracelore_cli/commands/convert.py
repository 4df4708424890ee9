"""`tracelore convert`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from tracelore.outputs import guard
from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import Inputs
from tracelore_grammar.source import InputError

_FORMATS = "lore, trace, bolt, words, texada, csv, tsv, jsonl, parquet, xes, decl or sv"


def convert(
    inputs: Inputs,
    reading: ReadOptions,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Where to write; - is standard output."
        ),
    ] = "-",
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT", help=f"{_FORMATS}; by default as the output's name says, or lore."
        ),
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="KIND",
            help="Write only the positive, negative or unlabelled traces, or one class.",
        ),
    ] = None,
    plain: Annotated[bool, typer.Option("--plain", help="Leave out times and attributes.")] = False,
) -> None:
    """Write traces in another format, or specs as SystemVerilog or to and from Declare."""
    from tracelore import api
    from tracelore.queries.caller import working
    from tracelore.traces.text import plain_suffix
    from tracelore.traces.writing import (
        assertions_bytes,
        format_for,
        log_bytes,
        only_events,
        only_kind,
        specs_bytes,
        write_bytes,
    )
    from tracelore_cli.terminal import show_problems

    _check_paths(inputs, output)
    to = to or ("lore" if output == "-" else format_for(output))
    if to == "sv":
        data = assertions_bytes(inputs, reading)
    elif to == "decl" or all(plain_suffix(Path(name)) == ".decl" for name in inputs):
        data, notes = specs_bytes(inputs, to)
        show_problems(notes)
    else:
        log = api.load(inputs, **vars(reading))
        log = only_events(log) if plain else log
        with working(f"writing {to}"):
            data, notes = log_bytes(only_kind(log, only) if only else log, to)
        show_problems(notes)
    if output == "-":
        sys.stdout.buffer.write(_shown_safely(data, to) if sys.stdout.isatty() else data)
        sys.stdout.buffer.flush()
    else:
        write_bytes(output, data)


def _check_paths(inputs: list[str], output: str) -> None:
    last = Path(inputs[-1])
    if output == "-" and inputs[1:] and last.suffix and "*" not in inputs[-1] and not last.exists():
        raise InputError.because(f'there is no file "{last}"; to write it, give -o {last}')
    guard().claim(None if output == "-" else output)


def _shown_safely(data: bytes, format: str) -> bytes:
    from tracelore_grammar.names import escape_unprintable

    if format == "parquet":
        raise InputError.because("Parquet is not text; write it to a file with -o")
    rows = (map(escape_unprintable, row.split("\t")) for row in data.decode().split("\n"))
    return "\n".join(map("\t".join, rows)).encode()
