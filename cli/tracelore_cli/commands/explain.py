"""`tracelore explain`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracelore.logic.options import AutomatonOptions
from tracelore.outputs import write_output
from tracelore_cli.flags import Html, Json
from tracelore_grammar.source import InputError, Problem, Severity

if TYPE_CHECKING:
    from tracelore_grammar.formula import Formula

LONGEST_SAMPLE = 10_000
MOST_SAMPLED_STEPS = 10_000_000
MOST_EXAMPLES = 1_000


class Export(StrEnum):
    ENGLISH = "english"
    SPOT = "spot"
    LTLF2DFA = "ltlf2dfa"
    DOT = "dot"
    MERMAID = "mermaid"
    HOA = "hoa"
    SVG = "svg"
    ALTERNATING = "alternating"
    REWARD_MACHINE = "reward-machine"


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
        names = split_names(props)
        made = (
            _export(parsed, to, options)
            if to
            else _samples(parsed, names, sample, length, seed, options)
        )
        write_output(output, made + "\n") if output else print(made)
    elif against is not None:
        compared = api.compare(parsed, parse_closed(against, "--against"), **vars(options))
        present(compared, comparison(compared), comparison_json, json, html)
    else:
        explained = api.explain(parsed, examples=examples, **vars(options))
        present(explained, outline(explained), explanation_json, json, html)


def _export(formula: "Formula", form: Export, options: AutomatonOptions) -> str:
    import json

    from tracelore.logic import dialects
    from tracelore.logic.automata import exports, rewards
    from tracelore.logic.automata.alternating import to_alternating
    from tracelore.logic.automata.edges import edges
    from tracelore.logic.automata.translation import to_dfa
    from tracelore.logic.english import english
    from tracelore.logic.limits import Budget
    from tracelore.views.automaton import automaton_svg, automaton_view
    from tracelore_cli.terminal import show_problems

    match form:
        case Export.ENGLISH:
            return english(formula, events=options.one_event)
        case Export.SPOT:
            return dialects.to_spot(formula)
        case Export.LTLF2DFA:
            show_problems(
                Problem(f'"{name}" is written {plain}', severity=Severity.NOTE)
                for name, plain in dialects.ltlf2dfa_names(formula).items()
                if name != plain
            )
            return dialects.to_ltlf2dfa(formula)
        case Export.ALTERNATING:
            return exports.alternating_to_dot(to_alternating(formula))
    dfa = to_dfa(formula, one_event=options.one_event, max_states=options.max_states)
    if form is Export.SVG:
        return automaton_svg(automaton_view(dfa))
    labelled = edges(dfa, Budget(options.max_states))
    match form:
        case Export.DOT:
            return exports.to_dot(dfa, labelled)
        case Export.MERMAID:
            return exports.to_mermaid(dfa, labelled)
        case Export.HOA:
            return exports.to_hoa(dfa, labelled, str(formula))
    return json.dumps(rewards.reward_machine_json(rewards.reward_machine(dfa, labelled)), indent=2)


def _samples(
    formula: "Formula",
    names: list[str],
    count: int,
    length: int,
    seed: int,
    options: AutomatonOptions,
) -> str:
    from random import Random

    from tracelore.logic.sampling import Sampler

    rng, lines = Random(seed), []
    for label, wanted, verb in (("+", formula, "satisfies"), ("-", ~formula, "breaks")):
        sampler = Sampler(wanted, names, one_event=options.one_event, max_states=options.max_states)
        if sampler.count(length):
            lines += [f"{label} {sampler.sample(length, rng)}" for _ in range(count)]
        else:
            lines.append(f"# No trace of length {length} {verb} the formula.")
    return "\n".join(lines)
