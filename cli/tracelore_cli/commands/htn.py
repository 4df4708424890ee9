"""`tracelore htn`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tracelore.htn.options import HtnOptions
from tracelore.outputs import guard
from tracelore_cli.flags import Html, Inputs, Json
from tracelore_cli.status import Status


def htn(
    inputs: Inputs,
    options: HtnOptions,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write the domain: HDDL, or .lore."),
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(metavar="TRUE.hddl", help="Score the domain, and check its plans, by this."),
    ] = None,
    solve: Annotated[
        list[Path] | None,
        typer.Option(metavar="PROBLEM.hddl", help="Plan with the learned domain; may be repeated."),
    ] = None,
    trees: Annotated[
        int, typer.Option(metavar="N", min=0, help="Show the trees of this many plans.")
    ] = 1,
    states: Annotated[
        bool, typer.Option("--states", help="Also show the plans' completed states.")
    ] = False,
    json: Json = False,
    html: Html = None,
) -> None:
    """Learn HTN methods and action models from plans."""
    from tracelore import api
    from tracelore.htn.solving import Outcome
    from tracelore.queries.saving import save_domain
    from tracelore.views.json.htn import htn_json
    from tracelore.views.reports.htn import outline
    from tracelore_cli import terminal
    from tracelore_cli.presenting import present

    guard().claim(output)
    result = api.learn_htn(inputs, against=against, solve=solve or [], **vars(options))
    if output and (saved := result.is_usable):
        save_domain(result, output)
    report = outline(result, trees=trees, states=states)
    present(result, report, partial(htn_json, states=states), json, html, inputs)
    if output:
        note = f"wrote {output}" if saved else f"{output} was not written"
        terminal.err.print(terminal.text(note, "quiet"), soft_wrap=True)
    solved = all(s.outcome is Outcome.SOLVED and not s.is_wrong for s in result.solutions)
    raise typer.Exit(Status.DONE if result.consistent and solved else Status.NO)
