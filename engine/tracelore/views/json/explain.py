"""The JSON documents of `explain`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tracelore.logic.automata.dfa import Dfa
from tracelore.logic.automata.edges import listable_edges
from tracelore.logic.dialects import NoSuchForm, to_ltlf2dfa, to_spot
from tracelore.logic.explanation import Comparison, Explanation
from tracelore.model.log import Trace
from tracelore_grammar.durations import SECOND
from tracelore_grammar.formula import Formula

MOST_STATES_IN_JSON = 64


def explanation_json(explanation: Explanation) -> dict[str, Any]:
    return {
        "formula": str(explanation.formula),
        "english": explanation.english,
        "size": explanation.size,
        "satisfiable": explanation.satisfiable,
        "valid": explanation.valid,
        "accepted": list(map(_trace_json, explanation.accepted)),
        "rejected": list(map(_trace_json, explanation.rejected)),
        "accepted_seconds": list(map(_seconds, explanation.accepted)),
        "rejected_seconds": list(map(_seconds, explanation.rejected)),
        "automaton": None if explanation.dfa is None else _automaton_json(explanation.dfa),
        "spot": _if_it_can(to_spot, explanation.formula),
        "ltlf2dfa": _if_it_can(to_ltlf2dfa, explanation.formula),
    }


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "formula": str(comparison.first),
        "against": str(comparison.second),
        "relation": comparison.relation.value,
        "implies": comparison.implies,
        "implied": comparison.implied,
        "only_formula": _trace_json(comparison.only_first),
        "only_against": _trace_json(comparison.only_second),
        "only_formula_seconds": _seconds(comparison.only_first),
        "only_against_seconds": _seconds(comparison.only_second),
    }


def _automaton_json(dfa: Dfa) -> dict[str, Any]:
    edges = listable_edges(dfa, MOST_STATES_IN_JSON) or ()
    return {
        "states": len(dfa),
        "start": 0,
        "accepting": [state for state, accepts in enumerate(dfa.accepting) if accepts],
        "edges": [{"from": e.source, "to": e.target, "when": str(e.guard)} for e in edges] or None,
    }


def _if_it_can(export: Callable[[Formula], str], formula: Formula) -> str | None:
    try:
        return export(formula)
    except NoSuchForm:
        return None


def _seconds(trace: Trace | None) -> list[float] | None:
    return [time / SECOND for time in trace.times] if trace and trace.times else None


def _trace_json(trace: Trace | None) -> list[list[str]] | None:
    return None if trace is None else [sorted(state) for state in trace.states]
