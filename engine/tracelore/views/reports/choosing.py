"""Which report each kind of result gets on a page."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from tracelore.htn.result import HtnResult
from tracelore.learning.classification.result import ClassifyResult
from tracelore.learning.result import LearnResult
from tracelore.logic.checking import CheckResult
from tracelore.logic.explanation import Comparison, Explanation
from tracelore.mining.result import MineResult
from tracelore.model.displayed import Displayed
from tracelore.model.log import Log
from tracelore.queries.answers import Answers
from tracelore.traces.summary import Summary, summarize
from tracelore.views.outline import Outline
from tracelore.views.reports import check, classify, explain, htn, learn, mine, run, summary
from tracelore_grammar.source import Problem


class Report(NamedTuple):
    kind: str
    outline: Outline
    problems: Iterable[Problem] = ()
    log: Log | None = None
    """Its cases can be looked up among the rules."""


def report_of(result: Displayed) -> Report:
    match result:
        case Log():
            return report_of(summarize(result))
        case Summary():
            return Report("Log summary", summary.outline(result, True), result.notes)
        case LearnResult():
            return Report("Learned formula", learn.outline(result, True), result.log.notes)
        case MineResult():
            notes = *result.log.notes, *result.notes
            return Report("Mined rules", mine.outline(result, True), notes, result.log)
        case CheckResult():
            notes = *result.log.notes, *result.problems
            return Report("Check", check.outline(result, True), notes, result.log)
        case ClassifyResult():
            notes = *result.tested.notes, *result.notes
            return Report("Classifier", classify.outline(result, True), notes)
        case Explanation():
            return Report("Explanation", explain.outline(result, True))
        case Comparison():
            return Report("Comparison", explain.comparison(result, True))
        case HtnResult():
            return Report("Learned domain", htn.outline(result, True), result.problems)
        case Answers():
            return Report("Answers", run.outline(result.answers, True), result.problems)
    raise TypeError(f"a {type(result).__name__} has no page")
