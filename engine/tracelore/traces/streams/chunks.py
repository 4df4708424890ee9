"""Whatever whole lines have arrived: many while the input runs ahead, and one if it comes alone."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, Queue
from typing import IO

from tracelore_grammar.source import InputError

# Large enough that a batch's fixed cost of a few milliseconds does not show.
CHUNK_BYTES = 1 << 20
LONGEST_LINE = 1 << 26
_READS_AHEAD = 16
_READ_BYTES = 1 << 18


def chunks_of(stream: IO[bytes], patience: float | None = None) -> Iterator[bytes]:
    """Lines end in `\\n`. After `patience` seconds in which nothing came, a chunk is empty."""
    pending, after_return = b"", False
    for data in _arriving(stream, patience):
        if data:
            data, after_return = data.removeprefix(b"\n" * after_return), data.endswith(b"\r")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        end = data.rfind(b"\n") + 1
        yield pending + data[:end] if end else b""
        pending = data[end:] if end else pending + data
        if len(pending) > LONGEST_LINE:
            raise InputError.because(f"a line is past the limit of {LONGEST_LINE >> 20} MB")
    if pending:
        yield pending


def _arriving(stream: IO[bytes], patience: float | None) -> Iterator[bytes]:
    """A thread reads, since Windows cannot ask a pipe whether it has more."""
    queue: Queue[bytes | OSError] = Queue(_READS_AHEAD)
    # Python would wait at its exit for the lock of a buffer that a thread is still reading.
    unbuffered = getattr(stream, "raw", stream)

    def read() -> None:
        try:
            while data := unbuffered.read(_READ_BYTES):
                queue.put(data)
            queue.put(b"")
        except OSError as error:
            queue.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        parts: list[bytes] = []
        with suppress(Empty):
            while sum(map(len, parts)) < CHUNK_BYTES and parts[-1:] != [b""]:
                part = queue.get(block=not parts, timeout=patience)
                if isinstance(part, OSError):
                    raise InputError.because(f"cannot read the input: {part.strerror or part}")
                parts.append(part)
        yield b"".join(parts)
        if parts[-1:] == [b""]:
            return
