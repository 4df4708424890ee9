"""`tracelore check`."""

from pathlib import Path
from typing import Annotated

import typer

from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import Html, Inputs, Json
from tracelore_cli.status import Status


def check(
    inputs: Inputs,
    read: ReadOptions,
    formula: Annotated[
        list[str] | None,
        typer.Option("--formula", "-f", metavar="F", help="A formula to check. Repeatable."),
    ] = None,
    spec: Annotated[
        list[str] | None,
        typer.Option("--spec", metavar="FILE", help="A .lore or .decl file of specs. Repeatable."),
    ] = None,
    props: Annotated[
        str, typer.Option(metavar="A,B", help="Names that are right even if they never occur.")
    ] = "",
    allow_new: Annotated[
        bool, typer.Option("--allow-new", help="Accept events that the spec file does not declare.")
    ] = False,
    examples: Annotated[
        int, typer.Option(metavar="N", min=0, help="Timelines to show for each broken spec.")
    ] = 1,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the result as JUnit XML.")
    ] = None,
    json: Json = False,
    html: Html = None,
) -> None:
    """Check specs against traces, and show where and why each fails."""
    from tracelore.files import write_text
    from tracelore.logic import checking
    from tracelore.traces.given_specs import given_specs, own_specs, refuse_stray_specs, split_names
    from tracelore.views.json.check import check_json
    from tracelore_cli.inputs import read_inputs
    from tracelore_cli.pages import save_page
    from tracelore_cli.reports.check import show_check
    from tracelore_cli.terminal import progress, show_json, show_problems
    from tracelore_grammar.source import InputError

    given = given_specs(formula or [], spec or [])
    if formula or spec:
        refuse_stray_specs(inputs)
    rules = given if formula or spec else own_specs(inputs, read)
    log = read_inputs(inputs, read)
    if not len(log):
        raise InputError.because("there are no traces to check; add a log to the inputs")
    declared = (*rules.declared, *split_names(props))
    with progress() as report:
        result = checking.check(
            log,
            rules.specs,
            declared=declared,
            allow_new=allow_new or not given.declared,
            progress=report,
        )
    if any(problem.is_error for problem in result.problems):
        raise InputError(*result.problems)
    show_problems(result.problems)
    if junit:
        from tracelore.views.junit import junit_xml

        write_text(junit, junit_xml(result))
    if json:
        show_json(check_json(result))
    else:
        show_check(result, examples)
    save_page(html, result, inputs)
    raise typer.Exit(Status.DONE if result.passed else Status.NO)
