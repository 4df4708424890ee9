"""What an exact engine has refuted, in terms that outlive changes to the traces."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from tracelore.learning.examples import Examples, Indices, Key


@dataclass
class Proof:
    lower_bound: int
    """Nothing smaller fits the supporting traces."""
    refuted: set[Hashable] = field(default_factory=set)
    """The finished parts of the work on that size."""
    support: dict[Key, int] = field(default_factory=dict)
    """The traces that it rests on, with the number of copies that it needs."""
    exhausted: bool = False
    """No size will do."""
    last_work: float = 0.0
    """What refuting the previous size took."""

    def raise_bound(self, work: float = 0.0) -> None:
        self.lower_bound += 1
        self.refuted = set()
        self.last_work = work

    def rest_on(self, examples: Examples, members: Indices, *, weighted: bool) -> None:
        counts = examples.counts[members].tolist()
        for member, count in zip(members.tolist(), counts, strict=True):
            self.support[examples.keys[member]] = count if weighted else 1

    def holds_for(self, examples: Examples) -> bool:
        index, counts = examples.index, examples.counts.tolist()
        return all(key in index and counts[index[key]] >= n for key, n in self.support.items())

    def members(self, examples: Examples) -> Indices:
        return np.array([examples.index[key] for key in self.support], np.intp)
