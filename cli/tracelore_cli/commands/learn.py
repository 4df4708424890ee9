from __future__ import annotations

import typer

from tracelore.learning.options import LearnOptions
from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import Html, Inputs, Json
from tracelore_cli.status import Status
from tracelore_grammar.source import refuse_errors


def learn(
    inputs: Inputs,
    options: LearnOptions,
    reading: ReadOptions,
    json: Json = False,
    html: Html = None,
) -> None:
    """Find the smallest formula that separates positive from negative traces."""
    from tracelore.learning.learner import Learner
    from tracelore.views.json.learn import learned_json
    from tracelore_cli.inputs import read_inputs
    from tracelore_cli.pages import save_page
    from tracelore_cli.reports.learn import follow, show_learned
    from tracelore_cli.terminal import interruptible, show_json, show_problems

    learner = Learner(read_inputs(inputs, reading), options)
    show_problems(refuse_errors(learner.misspellings()))
    streamed = options.all and not json
    with interruptible() as deadline:
        result = follow(learner.improve(deadline), stream=streamed)
        if json:
            show_json(learned_json(result))
        else:
            show_learned(result, streamed=streamed)
        save_page(html, result, inputs)
    if result.formula is None:
        raise typer.Exit(Status.NO)
