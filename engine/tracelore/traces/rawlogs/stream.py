"""What the reading of a stream's raw lines keeps from one batch to the next."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from tracelore.traces.rawlogs.pieces import Pieces


@dataclass
class TextStream:
    """A batch may be read twice, so what it leaves unfinished counts only once it is settled."""

    reader: Any = None
    """The `LineReader`, with the forms and templates so far."""
    repeated: int = 0
    """How many lines at the start of this batch were in the one before."""
    pieces: Pieces = field(default_factory=Pieces)
    settled_pieces: Pieces = field(default_factory=Pieces)

    def settle(self) -> None:
        self.settled_pieces = self.pieces
