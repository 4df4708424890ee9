"""Which report each kind of result gets."""

from __future__ import annotations

from tracelore.htn.result import HtnResult
from tracelore.learning.classification.result import ClassifyResult
from tracelore.learning.result import LearnResult
from tracelore.logic.checking import CheckResult
from tracelore.logic.explanation import Comparison, Explanation
from tracelore.mining.result import MineResult
from tracelore.model.displayed import Displayed
from tracelore.model.log import Log
from tracelore.traces.summary import Summary, summarize
from tracelore.views.pages import check, classify, explain, htn, learn, mine, summary
from tracelore.views.pages.page import Report
from tracelore.views.pages.parts import with_problems


def report_of(result: Displayed) -> Report:
    match result:
        case Log():
            return report_of(summarize(result))
        case Summary():
            kind, body, problems = "Log summary", summary.body(result), result.notes
        case LearnResult():
            kind, body, problems = "Learned formula", learn.body(result), result.log.notes
        case MineResult():
            kind, body = "Mined rules", mine.body(result)
            problems = (*result.log.notes, *result.notes)
        case CheckResult():
            kind, body = "Check", check.body(result)
            problems = (*result.log.notes, *result.problems)
        case ClassifyResult():
            kind, body = "Classifier", classify.body(result)
            problems = (*result.tested.notes, *result.notes)
        case Explanation():
            kind, body, problems = "Explanation", explain.body(result), ()
        case Comparison():
            kind, body, problems = "Comparison", explain.comparison_body(result), ()
        case HtnResult():
            return htn.htn_report(result)
        case _:
            raise TypeError(f"a {type(result).__name__} has no page")
    return Report(kind, with_problems(body, problems))
