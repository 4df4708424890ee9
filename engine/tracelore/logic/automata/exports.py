"""Automata in the formats of other tools."""

from __future__ import annotations

from collections.abc import Sequence

from tracelore.logic.automata.alternating import AlternatingState
from tracelore.logic.automata.dfa import Dfa
from tracelore.logic.automata.edges import Edge
from tracelore.logic.dialects import c_string
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.names import escape_unprintable
from tracelore_grammar.operators import OPERATORS, RECURRING, TEMPORAL
from tracelore_grammar.source import InputError

MOST_LABEL_SIZE = 1_000_000
_DOT_START = ["  rankdir=LR;", "  start [shape=point];", "  start -> 0;"]
_MOVE_LABELS = {
    (row.direction, row.at_edge): f" [label={op.value}]"
    for op, row in OPERATORS.items()
    if row.arity and op in TEMPORAL - RECURRING
}


def to_dot(dfa: Dfa, edges: Sequence[Edge]) -> str:
    lines = ["digraph dfa {", *_DOT_START]
    for state, accepts in enumerate(dfa.accepting):
        lines.append(f"  {state} [shape={'doublecircle' if accepts else 'circle'}];")
    lines += [f"  {e.source} -> {e.target} [label={_dot_label(e.guard)}];" for e in edges]
    return "\n".join([*lines, "}"])


def alternating_to_dot(states: Sequence[AlternatingState]) -> str:
    """A dot forks into moves that must all be met. Labelled edges lead to another step."""
    if sum(state.formula.size for state in states) > MOST_LABEL_SIZE:
        raise InputError.because(
            f"this automaton's labels would be too large for the limit of {MOST_LABEL_SIZE:,}"
            " operators and names; split the formula into separate rules"
        )
    lines = ["digraph alternating {", *_DOT_START]
    for number, state in enumerate(states):
        lines.append(f"  {number} [shape=box, style=rounded, label={_dot_label(state.formula)}];")
        for index, moves in enumerate(state.choices):
            source = f"all_{number}_{index}" if len(moves) > 1 else str(number)
            if len(moves) > 1:
                lines += [f"  {source} [shape=point];", f"  {number} -> {source} [dir=none];"]
            for move in moves:
                label = _MOVE_LABELS.get((move.direction, move.at_edge), "")
                lines.append(f"  {source} -> {move.state}{label};")
    return "\n".join([*lines, "}"])


def to_mermaid(dfa: Dfa, edges: Sequence[Edge]) -> str:
    lines = ["flowchart LR", '  start[" "] --> s0', "  style start fill:none,stroke:none"]
    for state, accepts in enumerate(dfa.accepting):
        lines.append(f"  s{state}((({state})))" if accepts else f"  s{state}(({state}))")
    lines += [f'  s{e.source} -->|"{_mermaid_text(str(e.guard))}"| s{e.target}' for e in edges]
    return "\n".join(lines)


def to_hoa(dfa: Dfa, edges: Sequence[Edge], name: str) -> str:
    """HOA has no finite words. As in Spot, the Büchi-accepting states are the final ones."""
    lines = [
        "HOA: v1",
        f"name: {c_string(name)}",
        f"States: {len(dfa)}",
        "Start: 0",
        " ".join([f"AP: {len(dfa.propositions)}", *map(c_string, dfa.propositions)]),
        "acc-name: Buchi",
        "Acceptance: 1 Inf(0)",
        "properties: trans-labels explicit-labels state-acc"
        + ("" if dfa.one_event else " deterministic complete"),
        "--BODY--",
    ]
    numbers = {proposition: str(number) for number, proposition in enumerate(dfa.propositions)}
    bodies = [[f"State: {s}{' {0}' * accepts}"] for s, accepts in enumerate(dfa.accepting)]
    for edge in edges:
        bodies[edge.source].append(f"[{_hoa_label(edge.guard, numbers)}] {edge.target}")
    return "\n".join([*lines, *(line for body in bodies for line in body), "--END--"])


def _dot_label(formula: Formula) -> str:
    # Graphviz would read "&lt;" in a name as an entity.
    return c_string(str(formula).replace("&", "&amp;").replace("&amp; ", "& "))


def _mermaid_text(text: str) -> str:
    return "".join(
        char if char.isalnum() or char in " !(),-" else f"#{ord(char)};"
        for char in escape_unprintable(text)
    )


def _hoa_label(guard: Formula, numbers: dict[str, str]) -> str:
    def write(node: Formula, parts: list[str]) -> str:
        match node.op:
            case Op.PROP:
                return numbers[node.name]
            case Op.NOT:
                return f"!{parts[0]}"
            case Op.OR:
                return " | ".join(parts)
            case Op.AND:
                return "&".join(f"({part})" if "|" in part else part for part in parts)
        return "t"

    return guard.fold(write)
