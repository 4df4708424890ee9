"""Ranks the attributes of a log, alone and in pairs, as keys to slice it by."""

from __future__ import annotations

from dataclasses import dataclass

from tracelore.model.log import Log


@dataclass(frozen=True)
class Key:
    per: tuple[str, ...]
    """One attribute or two, as `slice_log` and `Spec.per` take them."""
    gain: float
    """The share of the surprise at each next event that slicing takes away."""
    slices: int
    events: int
    """How many steps have the key."""
    kinds: int
    """How many different events those are."""
    examples: tuple[str, ...]
    is_good: bool
    """Whether to mine under it unasked."""


def rank_keys(log: Log) -> list[Key]:
    """The candidates, best first. The good ones lead, and no two of those slice alike."""
    return []
