"""Steps of interleaved cases, in the order in which they came."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from tracelore.model.attribute import Attribute
from tracelore.model.log import State


@dataclass(frozen=True, slots=True)
class Arrivals:
    """Each sequence and attribute has an entry for each step."""

    cases: Sequence[str]
    states: Sequence[State]
    lines: Sequence[int]
    times: Sequence[int] | None = None
    """Nanoseconds, as recorded."""
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    own_clocks: bool = False
    """Whether one case's times say nothing of another's, and a step back is a gap of zero."""
    has_all_attributes: bool = False
    """Whether no later step can have another, as after a table's header."""
    ended: Collection[str] = ()
    """The cases that are over after these steps."""
    source: str = ""

    def __len__(self) -> int:
        return len(self.states)
