"""`tracelore explain`."""

from pathlib import Path
from typing import Annotated

import typer

from tracelore.logic.options import AutomatonOptions, Export
from tracelore.outputs import guard
from tracelore_cli.flags import Html, Json
from tracelore_grammar.source import InputError

LONGEST_SAMPLE = 10_000
MOST_SAMPLED_STEPS = 10_000_000
MOST_EXAMPLES = 1_000


def explain(
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="An LTLf formula.")],
    options: AutomatonOptions,
    against: Annotated[
        str | None, typer.Option(metavar="G", help="Say which of the two implies the other.")
    ] = None,
    examples: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=MOST_EXAMPLES, help="Accepted and rejected traces to show."
        ),
    ] = 3,
    to: Annotated[
        Export | None,
        typer.Option(metavar="FORM", help=f"Print only this form: {', '.join(Export)}."),
    ] = None,
    sample: Annotated[
        int, typer.Option(metavar="N", min=0, help="Print N uniform random traces of each label.")
    ] = 0,
    length: Annotated[
        int, typer.Option(metavar="N", min=1, max=LONGEST_SAMPLE, help="Steps in a sampled trace.")
    ] = 8,
    props: Annotated[str, typer.Option(metavar="A,B", help="More names to sample over.")] = "",
    seed: Annotated[int, typer.Option(metavar="N", help="The seed for sampling.")] = 0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write what --to or --sample gives."),
    ] = None,
    json: Json = False,
    html: Html = None,
) -> None:
    """Show what a formula means: in English, by example and as an automaton."""
    from tracelore import api
    from tracelore.traces.given_specs import parse_closed, split_names
    from tracelore.views.json.explain import comparison_json, explanation_json
    from tracelore.views.reports.explain import comparison, outline
    from tracelore_cli.presenting import present

    exporting = bool(to or sample)
    if sum([against is not None or json or bool(html), bool(to), bool(sample)]) > 1:
        raise InputError.because("give --to or --sample alone, without --against, --json or --html")
    if output and not exporting:
        raise InputError.because("say what to write: -o goes with --to or --sample")
    if sample * length > MOST_SAMPLED_STEPS:
        raise InputError.because(
            f"--sample times --length is past the limit of {MOST_SAMPLED_STEPS:,}; ask for less"
        )
    parsed = parse_closed(formula, "formula")
    if exporting:
        from tracelore.views.exports import exported, samples

        names = split_names(props)
        made = (
            exported(parsed, to, options)
            if to
            else samples(parsed, names, sample, length, seed, options)
        )
        guard().write(output, f"{made}\n".encode(), by_lines=True) if output else print(made)
    elif against is not None:
        compared = api.compare(parsed, parse_closed(against, "--against"), **vars(options))
        present(compared, comparison(compared), comparison_json, json, html)
    else:
        explained = api.explain(parsed, examples=examples, **vars(options))
        present(explained, outline(explained), explanation_json, json, html)
