"""`tracelore active`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from tracelore.learning.active.options import ActiveOptions, CommandOptions
from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import Json
from tracelore_cli.status import Status
from tracelore_grammar.source import InputError

_USUAL_JOURNAL = Path("answers.lore")


def active(
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT...]", help="Examples to start from.")
    ] = None,
    *,
    props: Annotated[str, typer.Option(metavar="P,Q,R", help="The propositions.")] = "",
    target: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="Let this formula answer.")
    ] = None,
    oracle: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Let this command answer; it reads each trace."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE.lore",
            help=f"Add each answer here, and resume from it; yours go to {_USUAL_JOURNAL}.",
        ),
    ] = None,
    command: CommandOptions,
    options: ActiveOptions,
    reading: ReadOptions,
    json: Json = False,
) -> None:
    """Learn a formula by asking about traces: you, a target formula, or a command."""
    from tracelore.learning.active.loops import learn_from, learn_target
    from tracelore.learning.active.oracles import CommandOracle
    from tracelore.learning.active.result import Ending
    from tracelore.queries.asking import propositions_in, resumed
    from tracelore.traces.given_specs import parse_closed
    from tracelore.views.json.active import active_json
    from tracelore.views.reports.active import outline
    from tracelore_cli.dialogue import converse
    from tracelore_cli.drawing import draw
    from tracelore_cli.presenting import show_json
    from tracelore_cli.progress import progress

    if target is not None and oracle is not None:
        raise InputError.because("--target and --oracle both answer the questions; give one")
    if oracle is not None and not oracle.strip():
        raise InputError.because("--oracle is empty; give a command")
    inputs, names = inputs or [], propositions_in(props)
    formula = None if target is None else parse_closed(target, "--target")
    by_person = target is None and oracle is None
    if by_person and "-" in inputs:
        raise InputError.because("your answers come on standard input; give the examples as a file")
    if by_person and output is None:
        own = len(inputs) == 1 and inputs[0].endswith(".lore") and Path(inputs[0]).is_file()
        output = Path(inputs[0]) if own else _USUAL_JOURNAL
    if formula and not (names or inputs):
        names = formula.propositions()
    learner, status = resumed(names, options, inputs, reading, output), Status.DONE
    try:
        if by_person:
            result = converse(learner, str(output))
        else:
            with progress() as report:
                if formula:
                    result = learn_target(learner, formula, report)
                else:
                    result = learn_from(learner, CommandOracle(str(oracle), command), report)
    except KeyboardInterrupt:
        result, status = learner.interrupted(), Status.INTERRUPTED
    if json:
        show_json(active_json(result))
    else:
        draw(outline(result, output, history=formula is not None))
    missed = result.ending is not Ending.EXACT if formula else result.ending is Ending.OUT_OF_TIME
    raise typer.Exit(status or (Status.NO if missed or result.formula is None else Status.DONE))
