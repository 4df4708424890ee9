"""`tracelore inspect`."""

from __future__ import annotations

from typing import Annotated

import typer

from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import Html, Inputs, Json


def inspect(
    inputs: Inputs,
    reading: ReadOptions,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many variants to show.")] = 5,
    per: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY[,KEY...]", help="Show the slices under these attributes."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List every event and attribute, and traces in full.")
    ] = False,
    json: Json = False,
    html: Html = None,
) -> None:
    """Show what was read: cases, events, variants, frequencies and keys."""
    from tracelore import api
    from tracelore.views.json.summary import summary_json
    from tracelore.views.reports.summary import outline
    from tracelore_cli.presenting import present

    summary = api.inspect(inputs, per=per or (), top=top, **vars(reading))
    present(summary, outline(summary, everything=everything), summary_json, json, html, inputs)
