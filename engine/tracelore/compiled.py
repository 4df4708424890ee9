"""Functions that numba compiles once, and that later runs call without importing numba.

Importing numba and reading its own cache takes longer than most searches do. So machine code is
kept in the user's cache folder: as an object, which llvmlite loads in 20 ms, and where there is a
linker also as a library, which loads at once. Every caller has a plain path too, which it takes
where numba or llvmlite is missing or switched off.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.util import source_hash
from itertools import takewhile
from pathlib import Path
from typing import Any

from tracelore.deadline import CLOCK
from tracelore.files import replacing
from tracelore_grammar.source import InputError

Native = Callable[..., Any]
"""Takes integers, and each array as its address. A call releases the interpreter lock."""

# Work that has taken half as long as a load does mostly goes on for much longer.
_WORTH_LIBRARY_SECONDS = 0.001
_WORTH_OBJECT_SECONDS = 0.01
# Compiling takes seconds, in a thread beside the plain path, and no deadline counts them.
_WORTH_COMPILING_SECONDS = 0.5
_ENTRY = "tracelore_entry"
_UNUSABLE = (ImportError, OSError)
_DIGEST_BYTES = len(source_hash(b""))
# The lines of /proc/cpuinfo that tell processors apart, on x86 and on ARM.
_TELLING = ("vendor_id", "cpu family", "model", "flags", "CPU ", "Features")


class Compiled:
    def __init__(self, function: Callable[[], Any], signature: str, *sources: str | Path) -> None:
        """`function` gives one that neither raises nor allocates, and so needs nothing of numba's.

        `signature` is in numba's notation. A change to one of `sources` outdates the cache.
        """
        self._function, self._signature, self._sources = function, signature, sources
        self._lock = threading.Lock()
        self._plain_seconds = 0.0
        self._compiler: threading.Thread | None = None
        self._is_due = self._is_settled = False
        self._native: Native | None = None

    def if_worth(self, plain_seconds: float) -> Native | None:
        """The code, if it is ready, or quick to load beside this much more of the plain path."""
        plain_seconds += self._plain_seconds
        if self._is_settled or plain_seconds <= _WORTH_LIBRARY_SECONDS:
            return self._native
        if self._from_library or (plain_seconds > _WORTH_OBJECT_SECONDS and self._from_object):
            return self.load()
        self._is_due = plain_seconds > _WORTH_OBJECT_SECONDS and _may_compile()
        if plain_seconds > _WORTH_COMPILING_SECONDS:
            self._start_compiling()
        return None

    @contextlib.contextmanager
    def standing_in(self) -> Iterator[None]:
        """Around the plain path. No deadline counts it where a later run would have the code."""
        started = time.perf_counter()
        with CLOCK.stopped() if self._is_due and not self._is_settled else contextlib.nullcontext():
            yield
        self._plain_seconds += time.perf_counter() - started

    def load(self) -> Native | None:
        """Wait for the code. The first time after installing, that takes a few seconds."""
        if not self._is_settled:
            if address := self._from_library or self._from_object:
                self._settle(address)
            else:
                self._start_compiling().join()
        return self._native

    def _start_compiling(self) -> threading.Thread:
        def compile_or_give_up() -> None:
            address = None
            with CLOCK.stopped():
                try:
                    if _may_compile():
                        with contextlib.suppress(*_UNUSABLE):
                            address = self._compile()
                finally:
                    self._settle(address)

        with self._lock:
            if self._compiler is None:
                self._compiler = threading.Thread(target=compile_or_give_up)
                self._compiler.start()
            return self._compiler

    def _settle(self, address: int | None) -> None:
        result = ctypes.c_double if self._signature.startswith("float64") else ctypes.c_int64
        prototype = ctypes.CFUNCTYPE(result, *[ctypes.c_int64] * (self._signature.count(",") + 1))
        self._native, self._is_settled = prototype(address) if address else None, True

    @cached_property
    def _from_library(self) -> int | None:
        with contextlib.suppress(*_UNUSABLE):
            if _intact(path := self._cache_file.with_suffix(".so")):
                return ctypes.cast(ctypes.CDLL(str(path))[_ENTRY], ctypes.c_void_p).value
        return None

    @cached_property
    def _from_object(self) -> int | None:
        from tracelore.machine_code import address_in

        with contextlib.suppress(*_UNUSABLE):
            if code := _intact(self._cache_file):
                return address_in(code, _ENTRY)
        return None

    def _compile(self) -> int:
        from tracelore import machine_code

        module = machine_code.optimised(self._function(), self._signature, _ENTRY)
        code = machine_code.as_object(module)
        # With no writable cache, each process compiles for itself.
        with contextlib.suppress(OSError, InputError):
            self._cache_file.parent.mkdir(parents=True, exist_ok=True)
            _store(self._cache_file, code)
            if library := machine_code.as_library(module):
                _store(self._cache_file.with_suffix(".so"), library)
        return machine_code.address_in(code, _ENTRY)

    @cached_property
    def _cache_file(self) -> Path:
        from platformdirs import user_cache_path

        key = [repr((_processor(), self._signature)).encode()]
        sources = __file__, Path(__file__).with_name("machine_code.py"), *self._sources
        key += [Path(source).read_bytes() for source in sources]
        return user_cache_path("tracelore") / f"kernel-{source_hash(b''.join(key)).hex()}"


def _may_compile() -> bool:
    return os.environ.get("NUMBA_DISABLE_JIT", "0") in ("0", "")


def _processor() -> object:
    """What machine code depends on. Machines that differ may share one cache folder."""
    chosen = [os.environ.get(f"NUMBA_CPU_{name}") for name in ("NAME", "FEATURES")]
    with contextlib.suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        first = [line for line in takewhile(str.strip, lines) if line.startswith(_TELLING)]
        if any(line.startswith(("flags", "Features")) for line in first):
            return chosen, first, ctypes.sizeof(ctypes.c_void_p)
    from tracelore.machine_code import host

    return host()


def _store(path: Path, code: bytes) -> None:
    with replacing(path) as stream:
        stream.write(code + source_hash(code))


def _intact(path: Path) -> bytes | None:
    """Damaged code would crash the process."""
    stored = path.read_bytes()
    code = stored[:-_DIGEST_BYTES]
    return code if source_hash(code) == stored[-_DIGEST_BYTES:] else None
