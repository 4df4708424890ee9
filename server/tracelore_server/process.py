"""What the server and its workers each do to their own process as they start."""

from __future__ import annotations

import gc
import os
import sys
from typing import BinaryIO


def claim_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Private copies of input and output. A stray print, even a solver's, then goes to stderr."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return incoming, outgoing


def favour_quick_replies() -> None:
    # A thread that has a reply to give must soon get its turn, even while another computes.
    sys.setswitchinterval(0.001)
    # Syntax trees are many objects with no cycles. Searching them often would only stall typing.
    gc.set_threshold(100_000, 20, 100)
