"""Turns the state of a search into a result that claims exactly what is known."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from tracelore.learning.attempt import Attempt
from tracelore.learning.frontier import Frontier, Row
from tracelore.learning.result import LearnResult, Outcome, ShortFormula
from tracelore.learning.shortening import leading_row
from tracelore.learning.sketch import Fillings
from tracelore.learning.task import Task
from tracelore.learning.terms.counting import as_count
from tracelore.logic.normal_form import negation
from tracelore.model.log import Label
from tracelore_grammar.formula import Formula, Op, conjunction, prop
from tracelore_grammar.names import quote
from tracelore_grammar.operators import OPERATORS
from tracelore_grammar.source import Problem, Severity

_BOTH_LABELS = (
    "the same trace is both positive and negative;"
    " correct a label, record what tells them apart, or allow errors with noise"
)
_SLICES_OF_POSITIVES = (
    "every slice of a negative trace is also in a positive one;"
    " correct a label, choose other keys, or allow errors with noise"
)
_ONLY_TIMES_DIFFER = (
    "some positive and negative traces differ only in their times, and no deadline was found that"
    " explains them; give a pattern such as G(?a -> F[<=?t] ?b), or allow errors with noise"
)
_BEYOND_NOISE = "no formula of this size was found within the noise"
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


def result_of(
    task: Task, attempt: Attempt, frontiers: Mapping[bool, Frontier], *, final: bool
) -> LearnResult:
    """`frontiers` are by whether they are balanced. Only a `final` result has its cuts centred."""
    result = _contradicted(task) if task.is_contradictory else _searched(task, attempt, final)
    balanced, plain = frontiers.get(True), frontiers.get(False)
    if plain and (rows := plain.rows) and not result.fits:
        proved = result.outcome is Outcome.IMPOSSIBLE and not result.conflicts
        table = [(row.formula, row.missed + row.accepted) for row in rows]
        found = closest(plain, rows[-1], final=final)
        result = replace(
            found,
            lower_bound=result.lower_bound,
            tradeoff=(*table[:-1], (found.formula or rows[-1].formula, table[-1][1])),
            reason=f"{result.reason} within the noise" if proved else _BEYOND_NOISE,
        )
    else:
        result = _described(task, result, final)
    if final and balanced and (row := leading_row(balanced, attempt.best, plain)):
        found, is_telling = closest(balanced, row), balanced.beats_guessing(row)
        formula, accuracy = found.formula or row.formula, balanced.accuracy(row)
        return replace(
            result, short=ShortFormula(formula, found.misclassified, accuracy, is_telling)
        )
    return result


def closest(frontier: Frontier, row: Row, *, final: bool = True) -> LearnResult:
    row = frontier.plainest(row)
    formula, wrong = _shown(frontier.task, row.fillings, final), frontier.examples.traces(row.wrong)
    result = LearnResult(Outcome.CLOSEST, formula, formula.size, misclassified=wrong)
    return replace(_described(frontier.task, result, final), proved_over="")


def _described(task: Task, result: LearnResult, final: bool) -> LearnResult:
    terms = tuple(dict.fromkeys(min(t, negation(t), key=_is_universal) for t in task.terms))
    formula = result.formula if final and result.fits else None
    return replace(
        result,
        per=task.per,
        terms=terms,
        proved_over=_proved_over(task, terms),
        same_as=formula and as_count(task.examples, formula),
        notes=(*_time_notes(task), *_column_notes(task, result)) if final else (),
    )


def _time_notes(task: Task) -> Iterator[Problem]:
    log = task.given
    if log.times is not None and not (task.is_timed or task.options.events_only):
        labelled = log.labelled(Label.POSITIVE, Label.NEGATIVE)
        for trace in labelled[~log.timed[labelled]][: int(log.timed[labelled].any())].tolist():
            message = (
                "this trace has no times, so no deadline is sought; give it times, or remove it"
            )
            yield Problem(message, log.place(trace), Severity.NOTE)


def _column_notes(task: Task, result: LearnResult) -> Iterator[Problem]:
    """About columns that may only record the outcome, and so would explain nothing."""
    if not task.given.attributes:
        return
    signals = [task.terms.get(term) for term in task.terms if not term.bound]
    used = {getattr(signal, "column", "") for signal in signals}
    for column in task.restating:
        if column not in used:
            message = f"the column {quote(column)} only restates the label, so it is left out"
            yield Problem(message, severity=Severity.NOTE)
    if used and result.formula and result.fits and not result.misclassified:
        from tracelore.model.conditions import tested_attributes

        names = result.formula.propositions()
        tested = {tested_attributes(n) if n not in task.given.propositions else () for n in names}
        if len(tested) == 1 and (columns := tested.pop()) and not result.formula.bounds():
            message = (
                f"the column {quote(columns[0])} alone decides the label; if it only restates it,"
                " leave it out with --ignore"
            )
            yield Problem(message, severity=Severity.NOTE)


def _contradicted(task: Task) -> LearnResult:
    examples, outcome, reason = task.examples, Outcome.INSEPARABLE, _BOTH_LABELS
    if task.is_timed and not task.options.events_only and task.sketch.free:
        if (exactly := task.the_same_in_time).least_errors > task.budget:
            examples = exactly
        else:
            outcome, reason = Outcome.IMPOSSIBLE, _ONLY_TIMES_DIFFER
    first = examples.first_trace.tolist()
    pairs = tuple((first[positive], first[negative]) for positive, negative in examples.conflicts)
    reason = _SLICES_OF_POSITIVES if task.per and outcome is Outcome.INSEPARABLE else reason
    return LearnResult(outcome, conflicts=pairs, reason=reason)


def _searched(task: Task, attempt: Attempt, final: bool) -> LearnResult:
    best, bound = attempt.best, attempt.proof.lower_bound
    if best.fillings is None or best.formula is None or best.wrong is None:
        outcome, reason = _without_formula(attempt)
        return LearnResult(outcome, lower_bound=bound, reason=reason)
    formula = _shown(task, best.fillings, final) if task.terms or task.joined else best.formula
    outcome, reason = _with_formula(attempt, formula.size)
    table = [row for row in attempt.table if row[0].size < formula.size]
    return LearnResult(
        *(outcome, formula, formula.size, bound),
        misclassified=best.examples.traces(best.wrong) if best.errors else (),
        tradeoff=(*table, (formula, best.errors)) if best.budget else (),
        shared_size=best.ceiling if best.sketch.shared else None,
        reason=reason,
    )


def _shown(task: Task, fillings: Fillings, centred: bool) -> Formula:
    formula = task.sketch.present(task.centred(fillings)[1] if centred else fillings)
    # An event with no key is in the slices only if the formula names it.
    unnamed = map(prop, sorted(task.joined.difference(formula.propositions())))
    return conjunction([formula, *(event | ~event for event in unnamed)])


def _is_universal(term: Formula) -> bool:
    return term.op is Op.NOT or bool(term.bound and OPERATORS[term.op].at_edge)


def _proved_over(task: Task, terms: tuple[Formula, ...]) -> str:
    limits = []
    if task.keyless:
        named = f" but {', '.join(map(quote, sorted(task.joined)))}" * bool(task.joined)
        limits.append(f"no event that lacks the keys{named}")
    if terms:
        limits.append(
            f"no bounds or comparisons but these, plain or negated: {', '.join(map(str, terms))}"
        )
    elif task.has_more_than_events and task.sketch.free:
        kinds = ["bounds"] * task.is_timed + ["comparisons"] * task.has_columns
        limits.append(f"no {' or '.join(kinds)}")
    holes = " and ".join(f"?{name}" for name in task.sketch.distances)
    what = "formulas" if task.sketch.is_any_formula else "fillings of the pattern"
    said = f"{what} with {', and '.join(limits)}" if limits else what * bool(holes)
    return said + f", for every value of {holes}" * bool(holes)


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
