"""`tracelore check`."""

from pathlib import Path
from typing import Annotated

import typer

from tracelore.file_kinds import Kind
from tracelore.logic.options import SpecOptions
from tracelore.outputs import guard, write_output
from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import AllowNew, Html, Inputs, Json, Props
from tracelore_cli.status import Status


def check(
    inputs: Inputs,
    settings: SpecOptions,
    read: ReadOptions,
    formula: Annotated[
        list[str] | None,
        typer.Option("--formula", "-f", metavar="F", help="A formula to check. Repeatable."),
    ] = None,
    spec: Annotated[
        list[str] | None,
        typer.Option("--spec", metavar="FILE", help="A .lore or .decl file of specs. Repeatable."),
    ] = None,
    props: Props = "",
    allow_new: AllowNew = False,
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
    from tracelore import api
    from tracelore.traces.given_specs import given_specs
    from tracelore.views.json.check import check_json
    from tracelore.views.reports.check import outline
    from tracelore_cli.presenting import present

    guard().claim(junit, Kind.JUNIT)
    specs = given_specs(formula or [], spec or []) if formula or spec else None
    result = api.check(
        inputs, specs, props=props, allow_new=allow_new, **vars(settings), **vars(read)
    )
    if junit:
        from tracelore.views.junit import junit_xml

        write_output(junit, junit_xml(result))
    present(result, outline(result, examples=examples), check_json, json, html, inputs)
    raise typer.Exit(Status.DONE if result.passed else Status.NO)
