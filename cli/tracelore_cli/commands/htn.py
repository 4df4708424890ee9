"""`tracelore htn`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from tracelore.htn.options import HtnOptions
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
        Path | None, typer.Option(metavar="TRUE.hddl", help="Report Acc_s and Acc_c against this.")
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
    from tracelore.htn import solving
    from tracelore.queries.planning import accuracy_against, learn_htn, solve_file
    from tracelore.traces.plans.saving import require_other_than_inputs, save_domain
    from tracelore.views.json.htn import htn_json
    from tracelore_cli import terminal
    from tracelore_cli.reports.htn import show_accuracy, show_htn, show_solution

    if output:
        require_other_than_inputs(output, [*inputs, *filter(None, [against]), *(solve or ())])
    with terminal.interruptible() as deadline:
        with terminal.progress() as progress:
            result = learn_htn(inputs, options, deadline, progress)
        # A model that leaves plans out, or was cut short, must not replace a good one.
        saved = output is not None and result.consistent and result.final
        if output and saved:
            save_domain(result.domain, output)
        accuracy = accuracy_against(result.domain, against) if against else None
        solutions = [solve_file(result.domain, path, deadline) for path in solve or ()]
        if json:
            terminal.show_json(htn_json(result, accuracy, solutions, states=states))
        else:
            show_htn(result, trees=trees, states=states)
            if accuracy:
                show_accuracy(accuracy)
            for solution in solutions:
                show_solution(solution)
        terminal.show_problems(result.problems)
        if html:
            from tracelore.views.pages.htn import htn_report
            from tracelore_cli.pages import save_report

            save_report(html, htn_report(result, accuracy, solutions), inputs)
        if output:
            note = f"wrote {output}" if saved else f"{output} was not written"
            terminal.err.print(terminal.text(note, "quiet"), soft_wrap=True)
    if not result.consistent or any(s.outcome is not solving.Outcome.SOLVED for s in solutions):
        raise typer.Exit(Status.NO)
