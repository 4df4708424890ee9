"""Counts blocks on a Dask cluster, with the same kernel."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakKeyDictionary

from tracelore.deadline import Deadline
from tracelore.mining.counts import measures
from tracelore.mining.counts.counting import Stopped, Workers
from tracelore.mining.counts.measures import Measure, Rows
from tracelore.mining.counts.packing import Block, Ints
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError

CONNECT_SECONDS = 10
"""Also how long a cluster may have no worker, which is ample for a nanny to start another."""
LOOK_UP_SECONDS = 0.2
"""How often a wait for counts looks up, to notice Ctrl-C."""


class Cluster(Workers):
    def __init__(self, client: Any, deadline: Deadline) -> None:
        self._client, self._deadline = client, deadline
        self._shards: WeakKeyDictionary[Block, Any] = WeakKeyDictionary()
        self._threads = max(1, sum(client.nthreads().values()))

    def rounds(self, blocks: Sequence[Block]) -> Iterator[Sequence[Block]]:
        """Each round is a trip to the scheduler, so rounds double in size."""
        start, size = 0, 2 * self._threads
        while start < len(blocks):
            yield blocks[start : start + size]
            start, size = start + size, 2 * size

    def count(
        self, blocks: Sequence[Block], measure: Measure, ids: Mapping[str, int], rows: Rows
    ) -> Ints:
        submit = self._client.submit
        for block in blocks:
            if block not in self._shards:
                # As a task's result, unlike scattered data, it comes back when a worker dies.
                self._shards[block] = submit(_shard, _Opaque(block), pure=False)
        question = submit(_shard, _Opaque((measure, ids, rows)), pure=False)
        parts = [submit(_count, self._shards[block], question, pure=False) for block in blocks]
        return self._awaited(submit(sum, parts, pure=False))

    def _awaited(self, future: Any) -> Ints:
        """Dask itself would wait for ever for a worker to come."""
        patience = Deadline(CONNECT_SECONDS)
        while not self._deadline.passed():
            with suppress(TimeoutError):
                future.exception(timeout=LOOK_UP_SECONDS)
                total: Ints = future.result()
                return total
            if self._client.nthreads():
                patience = Deadline(CONNECT_SECONDS)
            elif patience.passed():
                raise OSError("its last worker has gone")
        raise Stopped


class _Opaque:
    """Keeps Dask from taking a value apart in search of tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _shard(wrapped: _Opaque) -> Any:
    return wrapped.value


def _count(block: Block, question: tuple[Measure, Mapping[str, int], Rows]) -> Ints:
    return measures.count(block, *question)


@contextmanager
def workers_at(address: str | None, deadline: Deadline) -> Iterator[Workers]:
    """The cluster whose scheduler is there, or this process for `None`."""
    if address is None:
        yield Workers()
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        message = "--scheduler needs Dask; install Tracelore with its extra, as in .[dask]"
        raise InputError.because(message) from None
    from concurrent.futures import CancelledError

    try:
        with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            yield Cluster(client, deadline)
    except InputError:
        raise
    except (OSError, ValueError, ImportError, KilledWorker, CancelledError) as error:
        message = f"cannot count on the cluster at {quote(address)}: {error}"
        remedy = "check that its scheduler and workers run, with Tracelore installed"
        raise InputError.because(f"{message}; {remedy}") from error
