"""The report of a classifier: its formulas, its scores, and what it predicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from tracelore.learning.classification.result import ClassifyResult, ClassRule
from tracelore.learning.classification.rules import Prediction
from tracelore.learning.classification.scores import Scores
from tracelore.views.outline import (
    Badge,
    Banner,
    Bar,
    Claim,
    Figures,
    Inline,
    Line,
    Outline,
    Paragraph,
    Section,
    Span,
    Table,
)
from tracelore.views.reports.learn import TOO_LONG, claim, proved_over, same_as, score, standing
from tracelore.views.traces import case, steps
from tracelore.wording import counted

_MOST_PREDICTIONS = 30
_MOST_MISTAKES = 8
_MOST_SIZE_SHOWN = 60
_CHOSEN = " ← chosen"
_NO_BETTER = (
    "On held-out traces nothing beats guessing: no short formula tells these classes apart."
    " mine lists any rules that differ between them."
)


def outline(result: ClassifyResult, full: bool = False) -> Iterator[Outline]:
    yield Section("", (_class(rule, full) for rule in result.classes), "cards")
    if result.beats_guessing is False:
        yield Banner(_NO_BETTER, "bad")
    yield (_by_size(rule, len(result.classes) > 2) for rule in result.classes if rule.by_size)
    if result.scores:
        yield _scores(result.scores, full), _mistakes(result.scores, full)
    yield _predictions(result, full)


def _class(rule: ClassRule, full: bool) -> Section:
    label, learned = f"@{rule.name} ", rule.learned
    if rule.formula is None:
        failure = Span(f"no formula: {learned.reason if learned else ''}", "bad")
        return Section("", Claim(failure, label=label), "card")
    said: list[Outline] = [claim(rule.formula, label)]
    if rule.formula.size > _MOST_SIZE_SHOWN and not full:
        said = [Claim(TOO_LONG, "", label)]
    if learned:
        wrong = f" · wrong on {len(learned.misclassified):,}" * bool(learned.misclassified)
        training = Span(f" · {counted(rule.members, 'trace')}{wrong}", "quiet")
        said += same_as(learned), Line((standing(learned), training))
        said.append(proved_over(learned) if full or learned.terms else None)
    return Section("", said, "card")


def _by_size(rule: ClassRule, named: bool) -> Table:
    rows: list[list[Inline]] = [
        [
            row.formula.size,
            score(row.training),
            (score(row.held_out), _CHOSEN * row.chosen),
            row.formula,
        ]
        for row in rule.by_size
    ]
    # Past the chosen size, a few rows show that accuracy has stopped rising.
    most = 3 + max((n for n, row in enumerate(rule.by_size) if row.chosen), default=0)
    headings = ["size", "training", "held out", f"formula of @{rule.name}"]
    title = "Size against balanced accuracy" + f": @{rule.name}" * named
    return Table(headings, rows, len(rows), title=title, wide=3, unwrapped=True, most=most)


def _scores(scores: Scores, full: bool) -> Section:
    accuracy, balanced = score(scores.accuracy), score(scores.balanced_accuracy)
    total, baseline = len(scores.predictions), score(scores.baseline)
    figures = [f"{accuracy} accuracy", f"{scores.right:,} right, of {total:,}"]
    figures += f"{balanced} balanced accuracy", f"{baseline} always the commonest class"
    right = f" {scores.right:,} of {total:,}, {scores.method}"
    others = f"balanced {balanced} · always the commonest class {baseline}"
    counts = {"no class": scores.unmatched, "several classes": scores.ambiguous}
    ties = (f"{counted(n, 'trace')} matched {what}" for what, n in counts.items() if n)
    content: list[Outline] = [
        Figures(figures, (Span(f"Accuracy {accuracy} ", "heading"), Bar(scores.accuracy), right)),
        Line("" if full else others, "quiet"),
        Line(" · ".join(ties), "unsure"),
        _confusion(scores),
    ]
    return Section(f"Scores: {scores.method}" * full, content)


def _confusion(scores: Scores) -> Table:
    """If names make the matrix too wide it uses numbers, and if those do it is left out."""
    names = scores.names
    numbers = [str(number) for number in range(1, len(names) + 1)]
    rows = ([n, name, *_rates(scores, name)] for n, name in zip(numbers, names, strict=True))
    key = Table(["", "class", "precision", "recall"], rows, len(names))
    return _matrix(scores, names, [_matrix(scores, numbers, []), key], "precision", "recall")


def _matrix(scores: Scores, titles: Sequence[str], narrow: Outline, *rates: str) -> Table:
    abstained = any(scores.confusion[name, None] for name in scores.names)
    predicted: list[str | None] = [*scores.names, *[None] * abstained]
    rows: Iterator[list[Inline]] = (
        [title, *(_count(scores, name, other) for other in predicted), *_rates(scores, name)]
        for title, name in zip(titles, scores.names, strict=True)
    )
    headings = ["actual ↓ as →", *titles, *["(none)"] * abstained, *rates]
    return Table(headings, rows, len(titles), matrix=True, narrow=narrow)


def _count(scores: Scores, actual: str, predicted: str | None) -> Span:
    if not (count := scores.confusion[actual, predicted]):
        return Span("·", "quiet")
    return Badge(f"{count:,}", "good" if actual == predicted else "bad")


def _rates(scores: Scores, name: str) -> tuple[str, str]:
    return score(scores.precision(name)), score(scores.recall(name))


def _mistakes(scores: Scores, full: bool) -> Table:
    mistakes, log = [p for p in scores.predictions if p.wrong], scores.log
    rows: Iterator[list[Inline]] = (
        [
            case(log, each.trace),
            each.actual or "",
            Badge(each.class_name or "-", "bad"),
            Span(_remark(each), "unsure"),
            steps(log[each.trace]),
        ]
        for each in mistakes
    )
    headings = ["wrong on", "actual", "predicted", "", *["steps"] * full]
    return Table(headings, rows, len(mistakes), title="Mistakes", wide=4, most=_MOST_MISTAKES)


def _predictions(result: ClassifyResult, full: bool) -> Iterator[Outline]:
    listed, log = [p for p in result.predictions if full or p.actual is None], result.tested
    rows: Iterator[list[Inline]] = (
        [
            case(log, each.trace),
            Badge(
                each.class_name or "-", "bad" if each.wrong else "unsure" if each.remark else "good"
            ),
            Span(f"is {each.actual}" * each.wrong or _remark(each), "quiet"),
            steps(log[each.trace]),
        ]
        for each in listed
    )
    headings = ["trace", "class", "", *["steps"] * full]
    yield Table(headings, rows, len(listed), title="Predictions", wide=3, most=_MOST_PREDICTIONS)
    if len(listed) > (0 if full else _MOST_PREDICTIONS):
        counts = Counter(each.class_name or "no class" for each in listed).most_common()
        yield Paragraph("In all: " + ", ".join(f"{count:,} {name}" for name, count in counts))


def _remark(prediction: Prediction) -> str:
    if not (prediction.remark and prediction.class_name):
        return prediction.remark
    how = "the smallest formula wins" if prediction.matches else "the largest formula is doubted"
    return f"{prediction.remark}; by tie-break, {how}"
