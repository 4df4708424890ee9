"""What the server and a worker tell each other, as pickles on the worker's standard streams."""

from __future__ import annotations

import pickle
import struct
from dataclasses import dataclass

from tracelore_server.notes import Command, Note, Panel
from tracelore_server.settings import Settings

HEADER = struct.Struct("!Q")


@dataclass(frozen=True)
class Revision:
    """Answer this text, and drop the work on earlier ones."""

    number: int
    source: str
    text: str
    settings: Settings
    command: Command | None = None
    """What to do first, for the `learn` line at `line`."""
    line: int = 0


@dataclass(frozen=True)
class Stop:
    """Give the best answers so far."""


@dataclass(frozen=True)
class Peek:
    """Describe a line from the answers in hand, without waiting for the work."""

    ticket: int
    line: int
    pictures: bool
    stale: bool
    """Whether the worker has an earlier form of the line, or of something that it depends on."""


@dataclass(frozen=True)
class Event:
    revision: int


@dataclass(frozen=True)
class Working(Event):
    activity: str


@dataclass(frozen=True)
class Answered(Event):
    line: int
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class Asked(Event):
    """The trace that the user should label, or else why there is none."""

    line: int
    trace: str | None
    reason: str = ""


@dataclass(frozen=True)
class Done(Event):
    summary: str


@dataclass(frozen=True)
class FilesChanged(Event):
    pass


@dataclass(frozen=True)
class Peeked:
    ticket: int
    panel: Panel | None


def framed(message: object) -> bytes:
    body = pickle.dumps(message)
    return HEADER.pack(len(body)) + body
