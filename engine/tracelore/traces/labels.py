"""What the values of a label column mean."""

from __future__ import annotations

from collections.abc import Collection

from tracelore.traces.log import Label
from tracelore.traces.table import listed
from tracelore_grammar.source import InputError, did_you_mean

_POSITIVE = frozenset(
    {"+", "1", "1.0", "true", "yes", "positive", "pos", "good", "ok", "normal", "regular"}
    | {"pass", "passed", "success", "succeeded", "valid", "compliant", "benign"}
)
_NEGATIVE = frozenset(
    {"-", "0", "0.0", "-1", "false", "no", "negative", "neg", "bad", "error", "deviant"}
    | {"anomaly", "anomalous", "abnormal", "fail", "failed", "failure", "invalid", "malicious"}
)


def meanings(values: Collection[str], positive: Collection[str]) -> dict[str, Label] | None:
    """Each value's label, if the user named the positive ones or the words say it."""
    if positive:
        for value in positive:
            if value.casefold() not in map(str.casefold, values):
                remedy = did_you_mean(value, values) or f"; the labels are {listed(values)}"
                raise InputError.because(f'no case has the label "{value}"{remedy}')
        words = {value.casefold() for value in positive}
    elif all(value.casefold() in _POSITIVE | _NEGATIVE for value in values):
        words = set(_POSITIVE)
    else:
        return None
    return {v: Label.POSITIVE if v.casefold() in words else Label.NEGATIVE for v in values}
