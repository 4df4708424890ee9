"""The words of an explanation."""

from __future__ import annotations

from tracelore.logic.explanation import Explanation, Relation

RELATIONS = {
    Relation.EQUIVALENT: "A and B are equivalent: each implies the other.",
    Relation.STRONGER: "A implies B, but B does not imply A: A is stronger.",
    Relation.WEAKER: "B implies A, but A does not imply B: A is weaker.",
    Relation.INCOMPARABLE: "Neither implies the other.",
}


def triviality(explanation: Explanation) -> str:
    """Empty if some traces satisfy the formula and some do not."""
    if explanation.satisfiable and not explanation.valid:
        return ""
    return f"{'Every' if explanation.valid else 'No'} trace satisfies it."
