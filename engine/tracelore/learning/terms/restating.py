"""Columns that merely restate the label. A formula over one would be right, and explain nothing."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tracelore.model.log import Label, Log

# With fewer traces, a column may match the labels by chance.
_LEAST_TRACES = 10
# A copy of the label is as likely to have a slip as the label is.
_LEAST_AGREEMENT = 0.99


def restating_columns(log: Log, columns: Sequence[str]) -> list[str]:
    """Those with one value for each class, or else for each label. No value counts as one."""
    traces = log.labelled(Label.POSITIVE, Label.NEGATIVE)
    if len(traces) < _LEAST_TRACES:
        return []
    groupings = [(log.labels[traces] == Label.POSITIVE).astype(np.intp)]
    if any(log.classes):
        groupings.append(np.unique([log.classes[t] or "" for t in traces], return_inverse=True)[1])

    def restates(name: str, groups: np.ndarray) -> bool:
        cells, count = log.attributes[name], int(groups.max()) + 1
        if count < 2 or not count - 1 <= len(cells.values) <= count:
            return False
        values = np.maximum.reduceat(cells.codes, log.offsets[:-1])[traces] + 1
        table = np.bincount(groups * (count + 1) + values, minlength=count * (count + 1))
        table = table.reshape(count, -1)
        agreed = table.max(axis=1) > _LEAST_AGREEMENT * table.sum(axis=1)
        return bool(agreed.all()) and len(set(table.argmax(axis=1).tolist())) == count

    return [name for name in columns if any(restates(name, groups) for groups in groupings)]
