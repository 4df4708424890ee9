"""Which lines start an entry, and which entry each of the others continues."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracelore.traces.rawlogs.forms import Role
from tracelore.traces.rawlogs.shapes import Indices

NO_ENTRY = -1
# Where stamps are rarer than this, the lines between them are not likely to be mere detail.
_LOOSE_FOR_A_STAMP = 3


@dataclass(frozen=True, eq=False)
class Entries:
    lines: Indices
    """The first line of each."""
    entry_of: Indices
    """For each line, or `NO_ENTRY`."""
    joined: NDArray[np.bool_]
    """The lines that continue an entry only because they have no stamp."""
    early: NDArray[np.bool_]
    """The lines that are left out, since what they continue came before the log began."""


def are_stamps_rare(roles: Indices, files: Indices) -> bool:
    stamped = roles == Role.STAMPED
    if not (loose := roles == Role.LOOSE).any():
        return False
    loose &= np.isin(files, files[stamped])
    return bool(np.count_nonzero(loose) > _LOOSE_FOR_A_STAMP * np.count_nonzero(stamped))


def find_entries(
    roles: Indices, writers: Indices, has_stamped: NDArray[np.bool_], *, join: bool
) -> Entries:
    """A line only continues one of its own writer: a file, or a source that the lines name.

    `has_stamped` says of each writer whether it did so in an earlier part of a stream.
    """
    count = len(roles)
    if (roles >= Role.ALONE).all():
        every, nowhere = np.arange(count), np.zeros(count, np.bool_)
        return Entries(every, every, nowhere, nowhere)
    order = np.argsort(writers, kind="stable")
    roles, writers, places = roles[order], writers[order], np.arange(count)
    first = np.searchsorted(writers, writers)
    stamped = roles == Role.STAMPED
    stamps = has_stamped.copy()
    stamps[writers[stamped]] = True
    is_loose = (roles == Role.LOOSE) | (roles == Role.EXCEPTION)
    continues = is_loose & stamps[writers] & (join | (roles == Role.EXCEPTION))
    starts = (roles >= Role.EXCEPTION) & ~continues
    latest = np.maximum.accumulate(np.where(starts, places, NO_ENTRY))
    belongs = (latest >= first) & (roles != Role.BLANK)
    # A file with no stamps may be indented from its first line on.
    orphans = ~belongs & (roles != Role.BLANK) & ~stamps[writers]
    starts, belongs, latest = starts | orphans, belongs | orphans, np.where(orphans, places, latest)
    back = np.argsort(order)
    lines = np.flatnonzero(starts[back])
    entry_of = np.where(belongs, np.searchsorted(lines, order[latest]), NO_ENTRY)
    joined = continues & belongs & (roles == Role.LOOSE)
    return Entries(lines, entry_of[back], joined[back], (~belongs & (roles != Role.BLANK))[back])
