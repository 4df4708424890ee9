"""Turns the state of a search into a result that claims exactly what is known."""

from __future__ import annotations

from tracelore.learning.attempt import Attempt
from tracelore.learning.examples import Examples
from tracelore.learning.result import LearnResult, Outcome

_BOTH_LABELS = (
    "the same trace is both positive and negative;"
    " correct a label, record what tells them apart, or allow errors with noise"
)
_NO_NEGATIVES = (
    "with no negative traces there is nothing to exclude, so the answer is trivial;"
    " add negative traces, or use mine to find the rules that these follow"
)
_NO_POSITIVES = (
    "with no positive traces there is nothing to accept, so the answer is trivial;"
    " add positive traces"
)
_NO_TRACES = "there are no positive or negative traces to learn from"
_CRAMPED = "the memory limit stopped the proof"


def inseparable(examples: Examples) -> LearnResult:
    first = examples.first_trace.tolist()
    pairs = tuple((first[positive], first[negative]) for positive, negative in examples.conflicts)
    return LearnResult(Outcome.INSEPARABLE, conflicts=pairs, reason=_BOTH_LABELS)


def result_of(attempt: Attempt) -> LearnResult:
    best, bound = attempt.best, attempt.proof.lower_bound
    if best.formula is None or best.wrong is None:
        outcome, reason = _without_formula(attempt)
        return LearnResult(outcome, lower_bound=bound, reason=reason)
    outcome, reason = _with_formula(attempt, best.formula.size)
    table = [row for row in attempt.table if row[0].size < best.formula.size]
    return LearnResult(
        outcome,
        best.formula,
        best.formula.size,
        bound,
        misclassified=best.examples.traces(best.wrong) if best.errors else (),
        tradeoff=(*table, (best.formula, best.errors)) if best.budget else (),
        shared_size=best.ceiling if best.sketch.shared else None,
        reason=reason,
    )


def _with_formula(attempt: Attempt, size: int) -> tuple[Outcome, str]:
    examples, bound = attempt.best.examples, attempt.proof.lower_bound
    if not len(examples):
        return Outcome.TRIVIAL, _NO_TRACES
    if examples.lacks_a_label:
        return Outcome.TRIVIAL, _NO_NEGATIVES if examples.positive.all() else _NO_POSITIVES
    if size <= bound:
        return Outcome.SMALLEST, ""
    if attempt.best.ceiling <= bound:
        return Outcome.SEPARATES, "no formula has fewer distinct subformulas"
    return Outcome.SEPARATES, _CRAMPED if attempt.out_of_memory else ""


def _without_formula(attempt: Attempt) -> tuple[Outcome, str]:
    best, proof = attempt.best, attempt.proof
    if not len(best.examples):
        return Outcome.TRIVIAL, _NO_TRACES
    within = "" if best.sketch.is_any_formula else " within the pattern"
    if proof.exhausted:
        return (
            Outcome.IMPOSSIBLE,
            f"nothing{within or ' over these operators'} separates the traces",
        )
    searched = f"nothing{within} of size {proof.lower_bound - 1} or less separates the traces"
    if proof.lower_bound >= best.ceiling:
        return Outcome.IMPOSSIBLE, searched
    stopped = _CRAMPED if attempt.out_of_memory else "the search was stopped before it found one"
    return Outcome.OUT_OF_TIME, f"{stopped}; {searched}" if proof.lower_bound > 1 else stopped
