"""Which traces are positive, for a log that is given to `learn` with no negative one."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from tracelore.model.log import Label, Log
from tracelore.wording import listed
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError, Problem, Severity


def with_signs(log: Log) -> tuple[Log, list[Problem]]:
    """Of two classes, the commoner is positive. Nothing to learn from is an error."""
    if len(log.labelled(Label.NEGATIVE)):
        return log, []
    members = log.labelled(Label.POSITIVE, Label.CLASS_MEMBER)
    counts = Counter(log.classes[trace] for trace in members.tolist())
    if None in counts or len(counts) < 2:
        if not len(log.labelled(Label.POSITIVE)):
            raise InputError.because(
                "there are no positive or negative traces to learn from; start traces with + or -,"
                " or give --negative or --label"
            )
        return log, []
    names = [str(name) for name, _ in counts.most_common()]
    if len(names) > 2:
        raise InputError.because(
            f"the traces have the classes {listed(names)}, and none is negative; classify learns a"
            " formula for each, or for a table name the good ones with --positive"
        )
    labels = log.labels.copy()
    is_good = np.array([log.classes[trace] == names[0] for trace in members.tolist()])
    labels[members] = np.where(is_good, Label.POSITIVE, Label.NEGATIVE)
    message = f"the class {quote(names[0])} is taken as positive, and {quote(names[1])} as negative"
    return replace(log, labels=labels), [Problem(message, severity=Severity.NOTE)]
