"""The words of a learned formula's report."""

from __future__ import annotations

from tracelore.learning.result import LearnResult
from tracelore.model.log import Log
from tracelore.wording import counted
from tracelore_grammar.formula import Formula

_MOST_SIZE_IN_ENGLISH = 30


def short_english(formula: Formula) -> str:
    """Empty if the sentence would be harder to read than the formula."""
    if not 1 < formula.size <= _MOST_SIZE_IN_ENGLISH:
        return ""
    from tracelore.logic.english import english

    sentence = english(formula)
    return sentence if sentence.count("(") <= 1 else ""


def standing(result: LearnResult) -> str:
    shared = f" ({result.shared_size} shared)" if result.shared_size else ""
    proof = "proved smallest" if result.minimal else f"none below {result.lower_bound}, not proved"
    return f"size {result.size}{shared}, {proof}"


def listing(result: LearnResult) -> str:
    ending = "the list is complete" if result.listed_all else "stopped early: there may be more"
    return f"{counted(len(result.formulas), 'formula')}; {ending}"


def mistakes(result: LearnResult) -> str:
    return f"Wrong on {len(result.misclassified):,}, which may be mislabelled"


def located(log: Log, trace: int) -> str:
    title, place = log.title(trace), str(log.place(trace))
    return title if place in ("", title) else f"{title} ({place})"
