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
    everything: Annotated[
        bool, typer.Option("--all", help="List every event and attribute, and traces in full.")
    ] = False,
    json: Json = False,
    html: Html = None,
) -> None:
    """Show what was read: cases, events, variants and frequencies."""
    from tracelore import api
    from tracelore.traces.summary import summarize
    from tracelore.views.json.summary import summary_json
    from tracelore.views.reports.summary import outline
    from tracelore_cli.presenting import present

    summary = summarize(api.load(inputs, **vars(reading)), top)
    present(summary, outline(summary, everything=everything), summary_json, json, html, inputs)
