"""Runs the compiled kernel without importing numba.

Importing numba and reading its own cache takes longer than most searches do. So the kernel's
machine code is kept in the user's cache folder, and later runs load it with llvmlite alone.
"""

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.files import replacing
from tracelore.learning.search.programs import REGISTERS, Programs
from tracelore.learning.search.sample import Matrix
from tracelore_grammar.source import InputError

BLOCK = 1024
SCRATCH_ROWS = 3 + REGISTERS

_WORTH_LOADING_SECONDS = 0.03
_WORTH_COMPILING_SECONDS = 0.5
_ENTRY = "tracelore_sift"
_SOURCES = ("kernel.py", "native.py", "programs.py", "../../logic/bits.py")

_lock = threading.Lock()
_loading: Future[Kernel] | None = None


class Kernel:
    def __init__(self, code: bytes) -> None:
        llvm = _llvm()
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 17)
        self._sift = signature(self._engine.get_function_address(_ENTRY))

    def __call__(
        self,
        programs: Programs,
        budgets: NDArray[np.int64],
        candidates: Matrix,
        span: range,
        bank: Matrix,
        extras: Matrix,
        table: Matrix,
    ) -> NDArray[np.int64]:
        """Every array is C-contiguous. The call releases the interpreter lock."""
        scratch = np.empty((SCRATCH_ROWS + programs.shape[1] + 1) * BLOCK, np.uint64)
        arguments = (
            *(programs.ctypes.data, *programs.shape, budgets.ctypes.data),
            *(candidates.ctypes.data, candidates.shape[1], span.start, span.stop),
            *(bank.ctypes.data, bank.shape[1], extras.ctypes.data, extras.shape[1]),
            *(table.ctypes.data, len(table)),
        )
        aligned_scratch = (scratch.ctypes.data + 63) & ~63
        room = 8192
        while True:
            hits = np.empty((room, 3), np.int64)
            count = self._sift(*arguments, hits.ctypes.data, room, aligned_scratch)
            if count <= room:
                return hits[:count]
            room = count


def kernel_if_worth(numpy_seconds: float) -> Kernel | None:
    """The kernel, if it is ready, or quick to load compared with this much time on numpy."""
    if _loading is None and numpy_seconds > _WORTH_LOADING_SECONDS:
        if _cached_code() is not None:
            return load_kernel()
        may_compile = os.environ.get("NUMBA_DISABLE_JIT", "0") in ("0", "")
        if may_compile and numpy_seconds > _WORTH_COMPILING_SECONDS:
            _start_loading()
    return _loading.result() if _loading and _loading.done() else None


def load_kernel() -> Kernel:
    """Wait for the kernel. The first time after installing, that takes a few seconds."""
    return _start_loading().result()


def _start_loading() -> Future[Kernel]:
    global _loading
    with _lock:
        if _loading is None:
            worker = ThreadPoolExecutor(1)
            _loading = worker.submit(lambda: Kernel(_cached_code() or _compile()))
            worker.shutdown(wait=False)
        return _loading


@cache
def _cached_code() -> bytes | None:
    with contextlib.suppress(OSError):
        stored = _cache_file().read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    return None


def _compile() -> bytes:
    from tracelore.learning.search.kernel import compiled

    function = compiled()
    module = _llvm().parse_assembly(function.inspect_llvm())
    module.get_function(function.native_name).name = _ENTRY
    _drop_error_paths(module)
    code: bytes = _machine().emit_object(module)
    # With no writable cache, each process compiles for itself.
    with contextlib.suppress(OSError, InputError):
        _cache_file().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_cache_file()) as stream:
            stream.write(hashlib.sha256(code).digest() + code)
    return code


def _drop_error_paths(module: Any) -> None:
    """numba's wrapper calls into numba if the function raises. LLVM can see that it never does."""
    llvm = _llvm()
    for symbol in [*module.functions, *module.global_variables]:
        if not symbol.is_declaration and symbol.name != _ENTRY:
            symbol.linkage = "internal"
    builder = llvm.create_pass_builder(_machine(), llvm.create_pipeline_tuning_options(3))
    builder.getModulePassManager().run(module, builder)


def _cache_file() -> Path:
    from platformdirs import user_cache_path

    key = hashlib.sha256(repr((_llvm().llvm_version_info, _host())).encode())
    for source in _SOURCES:
        key.update((Path(__file__).parent / source).read_bytes())
    return user_cache_path("tracelore") / f"kernel-{key.hexdigest()[:24]}"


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
