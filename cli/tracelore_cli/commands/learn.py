from __future__ import annotations

import typer

from tracelore.learning.options import LearnOptions
from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import Html, Inputs, Json
from tracelore_cli.status import Status


def learn(
    inputs: Inputs,
    options: LearnOptions,
    reading: ReadOptions,
    json: Json = False,
    html: Html = None,
) -> None:
    """Find the smallest formula that separates positive from negative traces."""
    from tracelore import api
    from tracelore.views.json.learn import learned_json
    from tracelore.views.reports.learn import outline
    from tracelore_cli.presenting import present

    result = api.learn(inputs, **vars(options), **vars(reading))
    report = outline(result, listed=len(result.formulas) if options.all else 0)
    present(result, report, learned_json, json, html, inputs)
    raise typer.Exit(Status.NO if result.formula is None else Status.DONE)
