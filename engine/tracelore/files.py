"""Writing files so that a failure leaves the earlier file whole."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tracelore_grammar.source import InputError, Place


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` only if the block ends without an error."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or a pipe, such as /dev/stdout, must be written to and never replaced.
            with Path(path).open("wb") as stream:
                yield stream
        else:
            with _draft_of(Path(path).resolve()) as draft:
                yield draft
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"cannot write this file: {error.strerror or error}; nothing was changed"
        raise InputError.at(Place(str(path)), message) from error


def write_text(path: str | Path, text: str) -> None:
    """For a file that is edited in place. Outputs go through `outputs.write_output`."""
    with replacing(path) as stream:
        stream.write(text.encode())


@contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
