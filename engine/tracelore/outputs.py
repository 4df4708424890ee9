"""The one guard on every file that a command or `save` writes.

An output never replaces an input, by whatever name or link either was given. Readers report each
file as they open it, so nobody has to list the inputs. It replaces a file of another kind only when
forced, and so a command can always be run again over its own earlier output.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from tracelore.file_kinds import HEAD_BYTES, Kind, kind_of
from tracelore.files import replacing
from tracelore.options import Options, option
from tracelore_grammar.source import InputError, Place


@dataclass(frozen=True, kw_only=True)
class OutputOptions(Options):
    force: bool = option(
        False, "Let an output replace a file of another kind, but never an input.", in_files=False
    )


class Guard:
    """The inputs and outputs of one command or call."""

    def __init__(self, force: bool = False) -> None:
        self.force = force
        self.inputs: set[str] = set()
        self._folders: dict[tuple[str, str], str] = {}
        self._claims: list[tuple[str | Path, Kind | None]] = []

    def protect(self, paths: Iterable[str | Path]) -> None:
        for path in {*map(str, paths)} - self.inputs:
            self.inputs |= {path, self._real(path)}
            for output, _ in self._claims:
                _refuse_input(output, [path])

    def _real(self, path: str) -> str:
        """Following the folders again for each of their files would take longer than reading it."""
        folder, name = os.path.split(path)
        if name in ("", os.curdir, os.pardir) or os.path.islink(path):  # noqa: PTH114
            return os.path.realpath(path)
        if (key := (os.getcwd(), folder)) not in self._folders:  # noqa: PTH109
            self._folders[key] = os.path.realpath(folder)
        return os.path.join(self._folders[key], name)  # noqa: PTH118

    def claim(self, path: str | Path | None, kind: Kind | None = None) -> None:
        """Announce an output, so that a slip is refused before the work and not after it."""
        if path is None or _is_stream(path):
            return
        if not Path(path).parent.is_dir():
            raise _refusal(Path(path).parent, "there is no such folder", "make it")
        if any(_same(path, other) for other, _ in self._claims):
            raise _refusal(path, "two outputs would go to this file", "give each its own")
        _refuse_input(path, self.inputs)
        self._claims.append((path, kind))

    def require_replaceable(self) -> None:
        """Once the inputs are read, since being one is the graver fault."""
        for path, kind in self._claims:
            if kind is not None:
                self._refuse_other_kind(path, kind)

    def write(self, path: str | Path, data: bytes, by_lines: bool = False) -> None:
        if not _is_stream(path):
            _refuse_input(path, self.inputs)
            if Path(path).exists():
                self._refuse_other_kind(path, kind_of(data, by_lines=by_lines) or Kind.TEXT)
        with replacing(path) as stream:
            stream.write(data)

    def _refuse_other_kind(self, path: str | Path, kind: Kind) -> None:
        if self.force or not Path(path).is_file():
            return
        with Path(path).open("rb") as stream:
            held = kind_of(stream.read(HEAD_BYTES), by_lines=kind is Kind.SENTENCE)
        if held not in (None, kind):
            cause = f"this file holds {held}, not {kind}"
            raise _refusal(path, cause, "give another name, or --force to replace it")


_current: ContextVar[Guard | None] = ContextVar("guard", default=None)


def guard() -> Guard:
    """That of the command or call that is running."""
    return _current.get() or Guard()


@contextmanager
def guarding(force: bool = False) -> Iterator[Guard]:
    """A call that a command makes is under the command's guard."""
    token = _current.set(active := _current.get() or Guard(force))
    try:
        yield active
    finally:
        _current.reset(token)


def write_output(path: str | Path, content: str | bytes) -> None:
    guard().write(path, content.encode() if isinstance(content, str) else content)


def _refuse_input(output: str | Path, inputs: Iterable[str]) -> None:
    if any(_same(output, path) for path in inputs):
        raise _refusal(output, "this is also an input, and would be lost", "write to another file")


def _same(first: str | Path, second: str | Path) -> bool:
    try:
        return Path(first).samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def _is_stream(path: str | Path) -> bool:
    """A device or a pipe has no content to lose."""
    return Path(path).exists() and not Path(path).is_file()


def _refusal(path: str | Path, cause: str, remedy: str) -> InputError:
    return InputError.at(Place(str(path)), f"{cause}; nothing was changed; {remedy}")
