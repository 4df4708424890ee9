"""A worker's streams and threads."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from tracelore_server.messages import HEADER, Peek, Peeked, Revision, framed
from tracelore_server.process import claim_standard_streams, favour_quick_replies
from tracelore_server.worker.desk import Desk

POLL_SECONDS = 0.5


def main() -> None:
    incoming, outgoing = claim_standard_streams()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    favour_quick_replies()
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending:
            try:
                outgoing.write(framed(message))
                outgoing.flush()
            except OSError:
                os._exit(0)

    desk = Desk(send)
    threading.Thread(target=_listen, args=(incoming, desk), daemon=True).start()
    threading.Thread(target=_watch_files, args=(desk,), daemon=True).start()
    try:
        desk.work()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        # Solvers' threads would keep an ordinary exit waiting.
        os._exit(1)


def _listen(incoming: BinaryIO, desk: Desk) -> None:
    peeking = ThreadPoolExecutor(2)
    try:
        while header := incoming.read(HEADER.size):
            message = pickle.loads(incoming.read(HEADER.unpack(header)[0]))
            if isinstance(message, Peek):
                peeking.submit(_peek, desk, message)
            elif isinstance(message, Revision):
                desk.receive(message)
            else:
                desk.stop()
    finally:
        os._exit(0)


def _peek(desk: Desk, peek: Peek) -> None:
    panel = None
    try:
        panel = desk.describe(peek)
    except Exception:
        sys.excepthook(*sys.exc_info())
    desk.send(Peeked(peek.ticket, panel))


def _watch_files(desk: Desk) -> None:
    while True:
        time.sleep(POLL_SECONDS)
        desk.look_at_files()


if __name__ == "__main__":
    main()
