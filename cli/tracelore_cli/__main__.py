"""The process. It imports little, so that Ctrl-C is quiet from its start to its end."""

import signal
import sys

from tracelore_cli.status import Status


def start() -> None:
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
