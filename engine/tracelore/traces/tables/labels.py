"""What the values of a label column mean."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute
from tracelore.model.log import Label
from tracelore.wording import listed
from tracelore_grammar.source import InputError

_POSITIVE = frozenset(
    {"+", "1", "1.0", "true", "yes", "positive", "pos", "good", "ok", "normal", "regular"}
    | {"pass", "passed", "success", "succeeded", "valid", "compliant", "benign"}
)
_NEGATIVE = frozenset(
    {"-", "0", "0.0", "-1", "false", "no", "negative", "neg", "bad", "error", "deviant"}
    | {"anomaly", "anomalous", "abnormal", "fail", "failed", "failure", "invalid", "malicious"}
)


UNLABELLED = "unlabelled"


def meanings(values: Collection[str], positive: Collection[str] = ()) -> dict[str, Label] | None:
    """Each value's label, if the user named the positive ones or the words say it."""
    for value in positive:
        if value.casefold() not in map(str.casefold, values):
            error = InputError.because(f'no case has the label "{value}"')
            raise error.guessing(value, values, f"; the labels are {listed(values)}")
    known = dict.fromkeys(("?", UNLABELLED, "unlabeled"), Label.UNLABELLED)
    if positive:
        known |= dict.fromkeys(map(str.casefold, positive), Label.POSITIVE)
    else:
        known |= dict.fromkeys(_POSITIVE, Label.POSITIVE) | dict.fromkeys(_NEGATIVE, Label.NEGATIVE)
        if not all(value.casefold() in known for value in values):
            return None
    return {value: known.get(value.casefold(), Label.NEGATIVE) for value in values}


def per_case(labels: Attribute, cases: Attribute) -> tuple[Attribute, NDArray[np.bool_]]:
    """The first label of each case, and the rows that give their case another."""
    of_case = np.full(len(cases.values) + 1, MISSING, np.int32)
    given = np.flatnonzero(labels.present)[::-1]
    of_case[cases.codes[given]] = labels.codes[given]
    differs = labels.present & (of_case[cases.codes] != labels.codes)
    return Attribute(labels.values, of_case), differs
