"""The logs that `use` lines name. Each is read again only when its files change."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from tracelore.advice import respelled
from tracelore.deadline import Progress, no_progress
from tracelore.model.log import Label, Log
from tracelore.model.reading import NO_READING, Reading
from tracelore.options import from_file
from tracelore.traces.label_files import label_file
from tracelore.traces.options import ReadOptions
from tracelore.traces.paths import expand
from tracelore_grammar.document import Block, Document
from tracelore_grammar.source import InputError, Place, Problem
from tracelore_grammar.syntax import Mark, Use

SIGNS = {"+": Label.POSITIVE, "-": Label.NEGATIVE, "?": Label.UNLABELLED, "": Label.CLASS_MEMBER}
DEEPEST_USE = 16

Stamp = tuple[tuple[str, int, int], ...]
"""Files, each with its time and size."""

_being_read: ContextVar[tuple[Path, ...]] = ContextVar("being_read", default=())
_files_read: ContextVar[list[str] | None] = ContextVar("files_read", default=None)


def label_of(mark: Mark) -> Label:
    return SIGNS[mark.sign]


def stamp_of(paths: list[str]) -> Stamp:
    """Changes when a file, or the set of files in a folder or glob, does."""
    found = []
    for path in paths:
        with suppress(InputError, OSError, ValueError):
            for file in expand(path):
                status = Path(file).stat()
                found.append((file, status.st_mtime_ns, status.st_size))
    return tuple(found)


class UsedLogs:
    def __init__(self, progress: Progress = no_progress) -> None:
        self.progress = progress
        self._known: dict[Use, tuple[list[str], Stamp, Log | InputError]] = {}
        self._saved = NO_READING
        self._keys: tuple[str, ...] = ()

    def read_under(self, saved: Reading, keys: tuple[str, ...] = ()) -> None:
        """The document's `read` and `event` lines, and its keys, apply to each `use` line."""
        if (saved, keys) != (self._saved, self._keys):
            self._saved, self._keys, self._known = saved, keys, {}

    def refresh(self, document: Document) -> bool:
        """Forget what the document no longer uses, and what has changed. Did any file change?"""
        wanted = {use for _, use in document.statements(Use)}
        kept = {use: entry for use, entry in self._known.items() if use in wanted}
        self._known = {use: entry for use, entry in kept.items() if stamp_of(entry[0]) == entry[1]}
        return len(self._known) < len(kept)

    def outdated(self) -> bool:
        """Whether a file has changed since it was read, through however many `use` lines."""
        return any(stamp_of(paths) != stamp for paths, stamp, _ in list(self._known.values()))

    def log_of(self, block: Block) -> Log:
        use = block.statement
        assert isinstance(use, Use)
        options = from_file(ReadOptions, block.settings(use.settings))
        entry = self._known.get(use)
        if entry is None:
            entry = self._known[use] = self._read(use, options, block)
        place, log = block.place(use.path.span), entry[2]
        if isinstance(log, InputError):
            raise InputError(*(_blaming(place, problem) for problem in log.problems))
        return replace(log, notes=tuple(_blaming(place, note) for note in log.notes))

    def _read(
        self, use: Use, options: ReadOptions, block: Block
    ) -> tuple[list[str], Stamp, Log | InputError]:
        from tracelore.traces.loading import load

        folder, labels = Path(block.source).parent, label_file(options.label, None)
        names = filter(None, [use.path.text, options.templates, str(labels or "")])
        paths = [_local_path(folder, name, block.place(use.path.span)) for name in names]
        # Stamped before reading, so that a change made meanwhile is noticed later.
        stamp, own = stamp_of(paths), len(paths)
        log: Log | InputError
        try:
            with _reading(block.source, paths):
                log = load(
                    use.path.text,
                    options,
                    self.progress,
                    folder=folder,
                    saved=self._saved,
                    keys=self._keys or None,
                )
                log = _marked(log, use.mark)
        except InputError as error:
            log = error
        return paths, stamp + stamp_of(paths[own:]), log


@contextmanager
def _reading(source: str, paths: list[str]) -> Iterator[None]:
    """Refuses circles, and adds to `paths` the files that the used files use in turn."""
    readers, outer = _being_read.get(), _files_read.get()
    if Path(source).resolve() in readers or len(readers) >= DEEPEST_USE:
        message = f"use lines go in a circle, or more than {DEEPEST_USE} files deep; remove one"
        raise InputError.because(message)
    tokens = _being_read.set((*readers, Path(source).resolve())), _files_read.set(paths)
    try:
        yield
    finally:
        _being_read.reset(tokens[0])
        _files_read.reset(tokens[1])
        if outer is not None:
            outer += paths


def _local_path(folder: Path, name: str, place: Place) -> str:
    """Merely opening a file must not wait on a device, or reach another machine."""
    if PureWindowsPath(name).drive.startswith("\\\\") or "://" in name:
        raise InputError.at(place, "use reads local files only; copy this one here first")
    if name in ("", "-") or "\0" in name:
        raise InputError.at(place, "use needs the path of a file, a folder or a glob")
    path = folder / name
    with suppress(OSError):
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError.at(place, "use reads ordinary files only; save this input to one")
    return str(path)


def _marked(log: Log, mark: Mark | None) -> Log:
    if mark is None:
        return log
    classes = [mark.class_name.text] * len(log) if mark.class_name else log.classes
    return replace(log.with_label(label_of(mark)), classes=classes)


def _blaming(place: Place, problem: Problem) -> Problem:
    """The problem at its `use` line, still naming its own place."""
    related = (problem.place,) if problem.place.line else ()
    # A fix for the used file's own text cannot be made in this one.
    fixes = () if problem.place.column else problem.fixes
    said = respelled(str(problem), [ReadOptions])
    return Problem(said, place, problem.severity, related, fixes)
