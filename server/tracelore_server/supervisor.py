"""Starts a worker, talks to it, and notices when it ends."""

from __future__ import annotations

import asyncio
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from tracelore_server.messages import HEADER, Event, Peek, Peeked, Revision, Stop, framed
from tracelore_server.notes import Panel

# -P keeps the current folder, which may be anyone's project, off the import path.
WORKER_COMMAND = (sys.executable, "-P", "-m", "tracelore_server.worker")

_lives: set[asyncio.Task[None]] = set()
_early: list[asyncio.Task[Process]] = []


def start_one_early() -> None:
    """The first file's worker loads while the editor opens that file and the server parses it."""
    _early.append(asyncio.create_task(_started()))


async def all_ended() -> None:
    """Wait for the workers that have been killed, and end one that no file took."""
    await asyncio.gather(*_lives, return_exceptions=True)
    while _early:
        with suppress(OSError):
            process = await _early.pop()
            process.kill()
            await process.wait()


async def _started() -> Process:
    start = asyncio.create_subprocess_exec(*WORKER_COMMAND, stdin=PIPE, stdout=PIPE)
    starting = asyncio.create_task(start)
    try:
        return await asyncio.shield(starting)
    except asyncio.CancelledError:
        starting.cancel()
        # A closing loop also cancels the connecting of the pipes, and would wait for them for ever.
        asyncio.get_running_loop().call_later(1, starting.cancel)
        raise


class Worker:
    """The process ends when its standard input does, so it cannot outlive the server."""

    def __init__(self, on_event: Callable[[Event], None], on_death: Callable[[], None]) -> None:
        self._on_event, self._on_death = on_event, on_death
        self._outbox: list[Revision | Stop | Peek] = []
        self._has_mail = asyncio.Event()
        self._peeks: dict[int, asyncio.Future[Panel | None]] = {}
        self._tickets = count()
        self._life = asyncio.create_task(self._live())
        _lives.add(self._life)
        self._life.add_done_callback(_lives.discard)

    def send(self, message: Revision | Stop | Peek) -> None:
        if isinstance(message, Revision):
            self._outbox = [unsent for unsent in self._outbox if isinstance(unsent, Peek)]
        self._outbox.append(message)
        self._has_mail.set()

    async def peek(self, line: int, pictures: bool, stale: bool, seconds: float) -> Panel | None:
        ticket = next(self._tickets)
        reply = self._peeks[ticket] = asyncio.Future[Panel | None]()
        self.send(Peek(ticket, line, pictures, stale))
        try:
            return await asyncio.wait_for(reply, seconds)
        except TimeoutError:
            return None
        finally:
            del self._peeks[ticket]

    def kill(self) -> None:
        self._life.cancel()

    async def _live(self) -> None:
        with suppress(asyncio.IncompleteReadError, OSError):
            process = await (_early.pop() if _early else _started())
            assert process.stdin and process.stdout
            writing = asyncio.create_task(self._write(process.stdin))
            try:
                await self._read(process.stdout)
            finally:
                writing.cancel()
                with suppress(ProcessLookupError):
                    if not process.stdout.at_eof():
                        process.kill()
                await process.wait()
        self._on_death()

    async def _write(self, stream: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while await self._has_mail.wait():
                self._has_mail.clear()
                while self._outbox:
                    stream.write(framed(self._outbox.pop(0)))
                    await stream.drain()

    async def _read(self, stream: asyncio.StreamReader) -> None:
        while True:
            [size] = HEADER.unpack(await stream.readexactly(HEADER.size))
            message = pickle.loads(await stream.readexactly(size))
            if not isinstance(message, Peeked):
                self._on_event(message)
            elif (reply := self._peeks.get(message.ticket)) and not reply.done():
                reply.set_result(message.panel)
