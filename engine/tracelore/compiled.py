"""Functions that numba compiles once, and that later runs call without importing numba.

Importing numba and reading its own cache takes longer than most searches do. So machine code is
kept in the user's cache folder, and loaded with llvmlite alone. Every caller has a plain path too,
which it takes where either library is missing or switched off.
"""

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from tracelore.files import replacing
from tracelore_grammar.source import InputError

Native = Callable[..., Any]
"""Takes integers, and each array as its address. A call releases the interpreter lock."""

# Loading takes about 30 ms. Compiling takes seconds, but in a thread beside the plain path.
_WORTH_LOADING_SECONDS = 0.03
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
        self._loading: Future[Native | None] | None = None

    def if_worth(self, plain_seconds: float) -> Native | None:
        """The code, if it is ready, or quick to load beside this much time on the plain path."""
        if self._loading is None and plain_seconds > _WORTH_LOADING_SECONDS:
            if self._cached_code is not None:
                return self.load()
            if plain_seconds > _WORTH_COMPILING_SECONDS:
                self._start_loading()
        return self._loading.result() if self._loading and self._loading.done() else None

    def load(self) -> Native | None:
        """Wait for the code. The first time after installing, that takes a few seconds."""
        return self._start_loading().result()

    def _start_loading(self) -> Future[Native | None]:
        with self._lock:
            if self._loading is None:
                worker = ThreadPoolExecutor(1)
                self._loading = worker.submit(self._linked)
                worker.shutdown(wait=False)
            return self._loading

    def _linked(self) -> Native | None:
        if self._cached_code is None and os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("0", ""):
            return None
        try:
            code, llvm = self._cached_code or self._compile(), _llvm()
        except _UNUSABLE:
            return None
        # The code lives only as long as its engine.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        result = ctypes.c_double if self._signature.startswith("float64") else ctypes.c_int64
        prototype = ctypes.CFUNCTYPE(result, *[ctypes.c_int64] * (self._signature.count(",") + 1))
        return prototype(self._engine.get_function_address(_ENTRY))

    @cached_property
    def _cached_code(self) -> bytes | None:
        with contextlib.suppress(*_UNUSABLE):
            stored = self._cache_file().read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                return stored[32:]
        return None

    def _compile(self) -> bytes:
        import numba

        function = numba.cfunc(self._signature, error_model="numpy")(self._function())
        module = _llvm().parse_assembly(function.inspect_llvm())
        module.get_function(function.native_name).name = _ENTRY
        _drop_error_paths(module)
        code: bytes = _machine().emit_object(module)
        # With no writable cache, each process compiles for itself.
        with contextlib.suppress(OSError, InputError):
            self._cache_file().parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._cache_file()) as stream:
                stream.write(hashlib.sha256(code).digest() + code)
        return code

    def _cache_file(self) -> Path:
        from platformdirs import user_cache_path

        key = hashlib.sha256(repr((_llvm().llvm_version_info, _host(), self._signature)).encode())
        for source in __file__, *self._sources:
            key.update(Path(source).read_bytes())
        return user_cache_path("tracelore") / f"kernel-{key.hexdigest()[:24]}"


def _drop_error_paths(module: Any) -> None:
    """numba's wrapper calls into numba if the function raises. LLVM can see that it never does."""
    llvm = _llvm()
    for symbol in [*module.functions, *module.global_variables]:
        if not symbol.is_declaration and symbol.name != _ENTRY:
            symbol.linkage = "internal"
    builder = llvm.create_pass_builder(_machine(), llvm.create_pipeline_tuning_options(3))
    builder.getModulePassManager().run(module, builder)


def _machine() -> Any:
    triple, cpu, features = _host()
    target = _llvm().Target.from_triple(triple)
    return target.create_target_machine(cpu=cpu, features=features, opt=3, jit=True)


def _host() -> tuple[str, str, str]:
    llvm = _llvm()
    features = ""
    # LLVM cannot list them on every platform.
    with contextlib.suppress(RuntimeError):
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm
