"""The JSON documents of `explain`."""

from __future__ import annotations

from typing import Any

from tracelore.logic.automata.edges import listable_edges
from tracelore.logic.dialects import to_ltlf2dfa, to_spot
from tracelore.logic.explanation import Comparison, Explanation
from tracelore.model.log import Trace

MOST_STATES_IN_JSON = 64


def explanation_json(explanation: Explanation) -> dict[str, Any]:
    dfa = explanation.dfa
    edges = listable_edges(dfa, MOST_STATES_IN_JSON)
    listed = [{"from": e.source, "to": e.target, "when": str(e.guard)} for e in edges or ()]
    return {
        "formula": str(explanation.formula),
        "english": explanation.english,
        "size": explanation.size,
        "satisfiable": explanation.satisfiable,
        "valid": explanation.valid,
        "accepted": list(map(_trace_json, explanation.accepted)),
        "rejected": list(map(_trace_json, explanation.rejected)),
        "automaton": {
            "states": len(dfa),
            "start": 0,
            "accepting": [state for state, accepts in enumerate(dfa.accepting) if accepts],
            "edges": listed or None,
        },
        "spot": to_spot(explanation.formula),
        "ltlf2dfa": to_ltlf2dfa(explanation.formula),
    }


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "formula": str(comparison.first),
        "against": str(comparison.second),
        "relation": comparison.relation.value,
        "implies": comparison.only_first is None,
        "implied": comparison.only_second is None,
        "only_formula": _trace_json(comparison.only_first),
        "only_against": _trace_json(comparison.only_second),
    }


def _trace_json(trace: Trace | None) -> list[list[str]] | None:
    return None if trace is None else [sorted(state) for state in trace.states]
