"""`tracelore monitor`."""

import sys
from typing import Annotated

import typer

from tracelore.logic.options import MonitorOptions, SpecOptions
from tracelore.traces.streams.options import StreamOptions
from tracelore_cli.flags import AllowNew, Json, Props
from tracelore_cli.status import Status


def monitor(
    spec: Annotated[
        str, typer.Argument(metavar="SPEC", help="A formula, or a .lore or .decl file of specs.")
    ],
    settings: SpecOptions,
    options: MonitorOptions,
    stream: StreamOptions,
    complete: Annotated[
        bool, typer.Option("--complete", help="The end of the input ends every case.")
    ] = False,
    violations: Annotated[
        bool, typer.Option("--violations", help="Report no verdicts but violations.")
    ] = False,
    props: Props = "",
    allow_new: AllowNew = False,
    json: Json = False,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print a JSON object a line.")] = False,
) -> None:
    """Read steps from standard input, and report each verdict as soon as it is certain."""
    from tracelore.queries.monitoring import Monitoring
    from tracelore.traces.given_specs import file_or_formula, split_names, with_settings
    from tracelore_cli.attending import attending
    from tracelore_cli.reports.monitor import JsonLinesWriter, JsonWriter, TextWriter

    rules = with_settings(file_or_formula(spec), settings)
    run = Monitoring(rules, options, stream, props=split_names(props), allow_new=allow_new)
    kind = JsonLinesWriter if jsonl else JsonWriter if json else TextWriter
    writer = kind(run.monitor, violations)
    with attending((), live=False):
        try:
            for reports in run.follow(run.chunks_of(sys.stdin.buffer), complete=complete):
                writer.write(reports)
        finally:
            writer.close()
        run.conclude()
    raise typer.Exit(
        Status.DONE if run.passed else Status.BAD_INPUT if run.bad_input else Status.NO
    )
