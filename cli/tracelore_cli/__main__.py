"""The process. It imports little, so that Ctrl-C is quiet from its start to its end."""

import gc
import os
import signal
import sys

from tracelore_cli.status import Status

_OBJECTS_BETWEEN_COLLECTIONS = 300_000


def start() -> None:
    # Imports make many objects and no garbage, so frequent collections only slow the start.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Otherwise numpy's idle threads keep every other core busy for the first 40 ms.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    try:
        from tracelore_cli.main import main

        main()
    except KeyboardInterrupt:
        sys.exit(Status.INTERRUPTED)
    finally:
        # The exit may still wait for the kernel's compiler.
        signal.signal(signal.SIGINT, signal.SIG_DFL)


if __name__ == "__main__":
    start()
