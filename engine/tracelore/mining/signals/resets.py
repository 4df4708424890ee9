"""The reset: which signal it is, and the state in which it leaves the design."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from math import log

import numpy as np

from tracelore.logic.resets import reset_of
from tracelore.mining.signals.buses import number
from tracelore.mining.signals.drafts import Draft, Kind
from tracelore.mining.signals.recording import (
    Recording,
    Signal,
    before,
    count,
    episodes,
    next_cycle,
)
from tracelore.model.conditions import LARGEST_EXACT
from tracelore_grammar.formula import Formula, conjunction, prop
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError

_RESET_NAME = re.compile(
    r"(?i:(^|[_.])[a-z]{0,3}?(rst|reset)(_?[nb]|_l)?([_.]|$))|[a-z](Rst|Reset)"
)
_OTHER_WORDS = re.compile(r"(?i)first|burst|worst")
LEAST_EVIDENCE = 4.0
"""In nats, that resets give a signal its value where it could have had that value anyway."""


def find_reset(recording: Recording) -> Formula | None:
    """The one that was given, or else a signal with a reset's name, at its rarer level."""
    flags = {signal.name: signal for signal in recording.signals if signal.width == 1}
    if "reset" in dict(recording.log.reading.settings):
        reset = reset_of(recording.log.reading)
        if reset and (name := reset.propositions()[0]) not in flags:
            error = InputError.because(f"there is no one-bit signal {quote(name)} to be the reset")
            raise error.guessing(name, flags)
        return reset
    for name, flag in flags.items():
        if _RESET_NAME.search(name) and not _OTHER_WORDS.search(name) and flag.varies:
            level = flag.census[0][flag.census[1].argmin()]
            if flag.numbers[np.isnan(flag.numbers).argmin()] == level or not name.startswith("p"):
                return prop(name) if level else ~prop(name)
    return None


def reset_state(
    recording: Recording, reset: Formula, signals: Sequence[Signal], registers: Collection[str]
) -> Iterator[Draft]:
    """One rule, with every value that resets give."""
    after = recording.words(before(reset))
    at_start = episodes(after) <= len(recording.log)
    cycles = np.flatnonzero(recording.steps(before(reset)))
    claims = {}
    for signal in signals if len(cycles) else ():
        value = signal.numbers[cycles[0]]
        if not ((signal.numbers[cycles] == value).all() and value < LARGEST_EXACT):
            continue
        claim = prop(f"{signal.written} == {number(value)}")
        if signal.width == 1:
            claim = prop(signal.name) if value else ~prop(signal.name)
        evidence = -episodes(after) * log(count(recording.words(claim)) / recording.cycles)
        # A register that was unknown before its first reset shows that the reset reaches it.
        is_set = signal.name in registers and (at_start or np.isnan(signal.numbers[0]))
        if is_set or (evidence >= LEAST_EVIDENCE and not at_start):
            claims[signal.name] = claim
    if claims:
        yield Draft(reset, next_cycle(conjunction(claims.values())), tuple(claims), Kind.RESET)
