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
    from tracelore_cli.pages import save_page
    from tracelore_cli.reports.learn import show_learned
    from tracelore_cli.terminal import show_json

    result = api.learn(inputs, **vars(options), **vars(reading))
    show_json(learned_json(result)) if json else show_learned(result, streamed=options.all)
    save_page(html, result, inputs)
    raise typer.Exit(Status.NO if result.formula is None else Status.DONE)
