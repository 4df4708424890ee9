"""Of the rules that never failed, those that can be expected to hold on other stimuli."""

from __future__ import annotations

from itertools import permutations, product

from tracelore.mining.signals.assumptions import MOST_LITERALS, Assumption, AssumptionSearch
from tracelore.mining.signals.explaining import (
    FEWEST_TRIGGERS,
    STRONG_EVIDENCE,
    Explainer,
    Explanation,
    Finding,
)
from tracelore.mining.signals.recording import count, episodes

LEAST_SWAY = 0.25
"""Where state is out of sight, history can make an outcome likely without making it certain. Such
a literal only trims the last few failures of a rule, while a true cause prevents many."""
WELL_TRIED = 30
"""Separate triggers. With so many, a rule that completes a signal's logic needs no more support."""
LEAST_KEPT = 0.8
"""Of a rule's triggers, when it gives way to another."""


def trusted(found: Explanation, explainer: Explainer) -> list[Finding]:
    is_short = explainer.fewest < FEWEST_TRIGGERS
    findings = [
        each
        for each in found.findings
        if (is_short or _is_shown(each.assumption, found))
        and (found.is_complete or each.assumption.sway >= LEAST_SWAY)
    ]
    for a, b in permutations(range(len(findings)), 2):
        ours, theirs = findings[a].assumption, findings[b].assumption
        if findings[a].guarantee is not findings[b].guarantee and not is_short:
            findings[a] = findings[a]._replace(assumption=_yielding(ours, theirs, explainer.search))
    return [each for each in findings if count(each.assumption.triggers) >= explainer.fewest]


def _is_shown(assumption: Assumption, found: Explanation) -> bool:
    completes = found.is_complete and episodes(assumption.triggers) >= WELL_TRIED
    return completes or assumption.evidence >= STRONG_EVIDENCE


def _yielding(ours: Assumption, theirs: Assumption, search: AssumptionSearch) -> Assumption:
    """Two rules with different outcomes that never met may do so tomorrow, and one must then fail.

    The run cannot say which, so the less tested one is made to avoid the other.
    """
    meet = (ours.triggers & theirs.triggers).any()
    if meet or count(ours.triggers) > count(theirs.triggers) or len(ours.literals) >= MOST_LITERALS:
        return ours
    if any(search.exclude(a, b) for a, b in product(ours.literals, theirs.literals)):
        return ours
    narrowed = search.avoiding(ours, theirs.literals)
    return narrowed if count(narrowed.triggers) >= LEAST_KEPT * count(ours.triggers) else ours
