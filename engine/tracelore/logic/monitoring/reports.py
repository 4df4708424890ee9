"""What a monitor says."""

from __future__ import annotations

from typing import NamedTuple

from tracelore.logic.automata.dfa import Verdict

Key = tuple[tuple[str, str], ...]
"""A slice's keys, each with its value."""


class Trigger(NamedTuple):
    step: int
    line: int


class SpecReport(NamedTuple):
    case: str
    step: int
    """The case's or slice's latest step, counted in the whole case."""
    spec: int
    """An index into `Monitor.specs`."""
    verdict: Verdict
    key: Key = ()
    line: int = 0
    trigger: Trigger | None = None
    """Where the body of a `G` rule was false, if each trigger is followed."""
    again: bool = False
    """Whether an earlier trigger has failed already."""


class ClassReport(NamedTuple):
    case: str
    step: int
    possible: tuple[str, ...]
    """The classes whose specs some continuation would still satisfy."""
    matching: tuple[str, ...]
    """The classes whose specs hold if the case ends here."""
    key: Key = ()
    line: int = 0


class EventReport(NamedTuple):
    """The first occurrence of an event that the specs' file does not declare."""

    case: str
    step: int
    event: str
    line: int = 0
    key: Key = ()


Report = SpecReport | ClassReport | EventReport
