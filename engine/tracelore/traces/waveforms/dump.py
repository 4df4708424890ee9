"""A waveform file's variables and their changes, as pywellen reads them."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.traces.text import Source
from tracelore_grammar.names import normalize

Times = NDArray[np.int64]

UNKNOWN = -1
MOST_PLAIN_BITS = 62
"""Wider values stay Python integers."""
_CHANGES_AT_ONCE = 1 << 12
"""Each is a Python object for a moment, and few at once stay in the cache."""
_NOT_SIGNALS = ("Parameter", "RealParameter", "Event")


class Changes(NamedTuple):
    times: Times
    values: NDArray[Any]
    """Whole numbers, with `UNKNOWN` for those that have an x or z bit; else reals or texts."""


@dataclass(frozen=True, eq=False)
class Variable:
    path: str
    name: str
    width: int
    """0 for a real number or text."""
    kind: str
    direction: str
    identity: str
    """Aliases share it."""
    _variable: Any

    @property
    def scope(self) -> str:
        return self.path.removesuffix(self.name).removesuffix(".")

    @cached_property
    def change_count(self) -> int:
        return len(self._variable.signal)

    def changes(self) -> Changes:
        signal, times, values = self._variable.signal, [], []
        dtype = np.int64 if 0 < self.width <= MOST_PLAIN_BITS else object
        for start in range(0, len(signal), _CHANGES_AT_ONCE):
            pairs = signal[start : start + _CHANGES_AT_ONCE]
            times.append(np.fromiter([pair[0] for pair in pairs], np.int64, len(pairs)))
            own = [UNKNOWN if self.width and type(v) is str else v for _, v in pairs]
            values.append(np.fromiter(own, dtype, len(own)))
        if not times:
            return Changes(np.zeros(0, np.int64), np.zeros(0, dtype))
        return Changes(np.concatenate(times), np.concatenate(values))


class Dump(NamedTuple):
    variables: list[Variable]
    femtoseconds: int | None
    """In a tick of its time, if the file says."""
    warnings: list[str]


@contextmanager
def opened(source: Source) -> Iterator[Dump]:
    try:
        import pywellen
    except ImportError as error:
        remedy = "pip install pywellen, or install Tracelore with its waves extra"
        raise source.error(f"reading waveforms needs one more library: {remedy}") from error
    with _plain_file(source) as path:
        try:
            with _printed_aside() as printed:
                waveform = pywellen.Waveform(str(path), multi_threaded=False)
                # Asking for any signal parses the whole body.
                _ = [len(variable.signal) for variable in waveform.all_vars()[:1]]
            yield _dump(waveform, [line for line in printed if line.startswith("WARN")])
        except BaseException as error:
            # A panic in the library is no Exception.
            if type(error) is not RuntimeError and type(error).__name__ != "PanicException":
                raise
            cause = " ".join(str(error).split())[:200]
            remedy = "if the simulation was cut short, dump it again"
            raise source.error(f"cannot read this waveform: {cause}; {remedy}") from None


@contextmanager
def _printed_aside() -> Iterator[list[str]]:
    """The library prints its remarks, which would land in the middle of a report or of JSON."""
    lines: list[str] = []
    with tempfile.TemporaryFile() as aside:
        usual = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        try:
            for descriptor in usual:
                os.dup2(aside.fileno(), descriptor)
            yield lines
        finally:
            for descriptor, copy in usual.items():
                os.dup2(copy, descriptor)
                os.close(copy)
        aside.seek(0)
        lines += aside.read().decode(errors="replace").splitlines()


@contextmanager
def _plain_file(source: Source) -> Iterator[Path]:
    """The library takes a path, and neither compression nor a pipe."""
    start = source.first_bytes[:4]
    if source.path.is_file() and start.strip() and start[0] < 0x80:
        with source.path.open("rb") as file:
            is_plain = file.read(4) == start
        if is_plain:
            yield source.path
            return
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "waveform")).open("wb") as copy:
            copy.writelines(source.byte_blocks())
        yield path


def _dump(waveform: Any, warnings: list[str]) -> Dump:
    variables = [
        Variable(
            normalize(each.full_name),
            normalize(each.name),
            each.bitwidth or 0 if each.is_bit_vector else 0,
            each.var_type,
            each.direction,
            str(each.signal_id),
            each,
        )
        for each in waveform.all_vars()
        if each.var_type not in _NOT_SIGNALS
    ]
    scale = waveform.timescale
    exponent = scale and scale.unit.to_exponent()
    tick = None if exponent is None else int(scale.factor * 10 ** (exponent + 15))
    return Dump(variables, tick, warnings)
