"""Every trace that breaks a mined rule. Mining only counts them, so they are found on request."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tracelore.logic.checking import check
from tracelore.logic.failures import Failures
from tracelore.mining.result import MineResult, Rule
from tracelore.model.log import Label


def find_exceptions(result: MineResult, rules: Iterable[Rule]) -> dict[Rule, Failures]:
    """For those of the rules that have any, as `check` reports them."""
    broken, log = [rule for rule in rules if rule.cases.broken], result.log
    if not broken:
        return {}
    # Only the traces that were mined can be exceptions.
    labels = np.where(log.labels == Label.UNLABELLED, np.int8(Label.NEGATIVE), log.labels)
    mined = replace(log, labels=labels, guessed_labels=frozenset())
    checked = check(mined, [rule.spec for rule in broken], allow_new=True).specs
    return {rule: each.violations for rule, each in zip(broken, checked, strict=True)}
