"""A formula in the forms that `explain --to` and `--sample` write."""

from __future__ import annotations

import json
from random import Random

from tracelore.logic import dialects
from tracelore.logic.automata import exports, rewards
from tracelore.logic.automata.alternating import to_alternating
from tracelore.logic.automata.edges import edges
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.english import english
from tracelore.logic.limits import Budget
from tracelore.logic.options import AutomatonOptions, Export
from tracelore.logic.sampling import Sampler
from tracelore.queries.caller import caller
from tracelore.views.automaton import automaton_svg, automaton_view
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import Problem, Severity


def exported(formula: Formula, form: Export, options: AutomatonOptions) -> str:
    match form:
        case Export.ENGLISH:
            return english(formula, events=options.one_event)
        case Export.SPOT:
            return dialects.to_spot(formula)
        case Export.LTLF2DFA:
            caller().tell(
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


def samples(
    formula: Formula,
    names: list[str],
    count: int,
    length: int,
    seed: int,
    options: AutomatonOptions,
) -> str:
    rng, lines = Random(seed), []
    for label, wanted, verb in (("+", formula, "satisfies"), ("-", ~formula, "breaks")):
        sampler = Sampler(wanted, names, one_event=options.one_event, max_states=options.max_states)
        if sampler.count(length):
            lines += [f"{label} {sampler.sample(length, rng)}" for _ in range(count)]
        else:
            lines.append(f"# No trace of length {length} {verb} the formula.")
    return "\n".join(lines)
