"""`tracelore monitor`."""

from typing import Annotated

import typer

from tracelore.logic.options import MonitorOptions, StreamOptions
from tracelore_cli.flags import Json
from tracelore_cli.status import Status

SOURCE = "<stdin>"


def monitor(
    spec: Annotated[
        str, typer.Argument(metavar="SPEC", help="A formula, or a .lore or .decl file of specs.")
    ],
    stream: StreamOptions,
    options: MonitorOptions,
    complete: Annotated[
        bool, typer.Option("--complete", help="The end of the input ends every case.")
    ] = False,
    violations: Annotated[
        bool, typer.Option("--violations", help="Report no verdicts but violations.")
    ] = False,
    json: Json = False,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print a JSON object a line.")] = False,
) -> None:
    """Read steps from standard input, and report each verdict as soon as it is certain."""
    from dataclasses import replace

    from tracelore.logic.automata.dfa import Verdict
    from tracelore.logic.monitor import Monitor
    from tracelore.logic.vocabulary import unknown_names
    from tracelore.traces.comparisons import Comparisons
    from tracelore.traces.given_specs import file_or_formula
    from tracelore.traces.stream import read_steps
    from tracelore_cli.live_input import live_lines
    from tracelore_cli.reports.monitor import JsonLinesWriter, JsonWriter, TextWriter
    from tracelore_cli.terminal import show_problems
    from tracelore_grammar.source import InputError, Place, Severity

    rules = file_or_formula(spec)
    names = {name for one in rules.specs for name in one.formula.propositions()}
    watcher, comparisons = Monitor(rules.specs, options), Comparisons(names)
    kind = JsonLinesWriter if jsonl else JsonWriter if json else TextWriter
    writer = kind(watcher, violations)
    try:
        steps = read_steps(live_lines(writer.flush), SOURCE, stream, names, comparisons)
        writer.write(watcher.run(steps))
        writer.write(watcher.finish(complete=complete))
    except UnicodeDecodeError:
        raise InputError.at(
            Place(SOURCE), "this is not UTF-8 text; convert it with iconv"
        ) from None
    finally:
        writer.close()
    unseen = unknown_names(rules.specs, watcher.seen | comparisons.measured, rules.declared)
    show_problems(replace(problem, severity=Severity.WARNING) for problem in unseen)
    broken = any(tally[Verdict.VIOLATED] for tally in watcher.tallies()[: len(watcher.specs)])
    raise typer.Exit(Status.NO if broken else Status.DONE)
