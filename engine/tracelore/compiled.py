"""Functions that numba compiles once, and that later runs call without importing numba.

Importing numba and reading its own cache takes longer than most searches do. So machine code is
kept in the user's cache folder, and loaded with llvmlite alone. Every caller has a plain path too,
which it takes where either library is missing or switched off.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from importlib.util import source_hash as _digest
from pathlib import Path
from typing import Any

from tracelore.deadline import CLOCK
from tracelore.files import replacing
from tracelore_grammar.source import InputError

Native = Callable[..., Any]
"""Takes integers, and each array as its address. A call releases the interpreter lock."""

# Loading takes about 20 ms, but a search that needs a quarter of that mostly needs far more.
# Compiling takes seconds, in a thread beside the plain path, and no deadline counts them.
_WORTH_LOADING_SECONDS = 0.005
_WORTH_COMPILING_SECONDS = 0.5
_ENTRY = "tracelore_entry"
_UNUSABLE = (ImportError, OSError)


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
        if not self._is_settled and plain_seconds > _WORTH_LOADING_SECONDS:
            if self._cached_code is not None:
                return self.load()
            self._is_due = True
            if plain_seconds > _WORTH_COMPILING_SECONDS:
                self._start_compiling()
        return self._native

    @contextlib.contextmanager
    def standing_in(self) -> Iterator[None]:
        """Around the plain path. No deadline counts it where a later run would have the code."""
        is_overdue = self._is_due and not self._is_settled
        started = time.perf_counter()
        with CLOCK.stopped() if is_overdue else contextlib.nullcontext():
            yield
        self._plain_seconds += time.perf_counter() - started

    def load(self) -> Native | None:
        """Wait for the code. The first time after installing, that takes a few seconds."""
        if not self._is_settled and self._cached_code is None:
            self._start_compiling().join()
        with self._lock:
            if not self._is_settled:
                self._link(self._cached_code)
        return self._native

    def _start_compiling(self) -> threading.Thread:
        def compile_and_link() -> None:
            code = None
            with CLOCK.stopped():
                try:
                    if os.environ.get("NUMBA_DISABLE_JIT", "0") in ("0", ""):
                        with contextlib.suppress(*_UNUSABLE):
                            code = self._compile()
                finally:
                    self._link(code)

        with self._lock:
            if self._compiler is None:
                self._compiler = threading.Thread(target=compile_and_link)
                self._compiler.start()
            return self._compiler

    def _link(self, code: bytes | None) -> None:
        if code is not None:
            llvm = _llvm()
            # The code lives only as long as its engine.
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
            result = ctypes.c_double if self._signature.startswith("float64") else ctypes.c_int64
            arguments = [ctypes.c_int64] * (self._signature.count(",") + 1)
            address = self._engine.get_function_address(_ENTRY)
            self._native = ctypes.CFUNCTYPE(result, *arguments)(address)
        self._is_settled = True

    @cached_property
    def _cached_code(self) -> bytes | None:
        with contextlib.suppress(*_UNUSABLE):
            stored = self._cache_file().read_bytes()
            if _digest(stored[8:]) == stored[:8]:
                return stored[8:]
        return None

    def _compile(self) -> bytes:
        import numba

        with _numba_not_optimising():
            function = numba.cfunc(self._signature, error_model="numpy")(self._function())
        module = _llvm().parse_assembly(function.inspect_llvm())
        module.get_function(function.native_name).name = _ENTRY
        _optimise(module)
        code: bytes = _machine().emit_object(module)
        # With no writable cache, each process compiles for itself.
        with contextlib.suppress(OSError, InputError):
            self._cache_file().parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._cache_file()) as stream:
                stream.write(_digest(code) + code)
        return code

    def _cache_file(self) -> Path:
        from platformdirs import user_cache_path

        key = [repr((_llvm().llvm_version_info, _host(), self._signature)).encode()]
        key += [Path(source).read_bytes() for source in (__file__, *self._sources)]
        return user_cache_path("tracelore") / f"kernel-{_digest(b''.join(key)).hex()}"


@contextlib.contextmanager
def _numba_not_optimising() -> Iterator[None]:
    """It would optimise each function again with each caller, which triples the wait."""
    from numba.core import compiler_lock, config, registry

    # The user's own numba code must not notice: this fixes its level, and the lock holds it back.
    registry.cpu_target.target_context.codegen()
    with compiler_lock.global_compiler_lock:
        usual, config.OPT = config.OPT, type(config.OPT)(0)
        try:
            yield
        finally:
            config.OPT = usual


def _optimise(module: Any) -> None:
    """This also drops the calls into numba for when the function raises, since it never does."""
    llvm = _llvm()
    for symbol in [*module.functions, *module.global_variables]:
        if not symbol.is_declaration and symbol.name != _ENTRY:
            symbol.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(3)
    # These only make a kernel longer: it spells out its own vectors.
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(_machine(), tuning)
    builder.getModulePassManager().run(module, builder)


def _machine() -> Any:
    triple, cpu, features = _host()
    target = _llvm().Target.from_triple(triple)
    return target.create_target_machine(cpu=cpu, features=features, opt=3, jit=True)


def _host() -> tuple[str, str, str]:
    """The processor to compile for. numba's variables can name another, as they do for numba."""
    llvm = _llvm()
    cpu = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = ""
    # LLVM cannot list them on every platform.
    with contextlib.suppress(RuntimeError):
        features = "" if cpu == "generic" else llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), cpu, os.environ.get("NUMBA_CPU_FEATURES", features)


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm
