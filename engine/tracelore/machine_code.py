"""From a Python function to machine code that needs nothing of numba's, and back to a call."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

_LINKING_SECONDS = 30
# Code lives only as long as its engine.
_engines: list[Any] = []


def optimised(function: Any, signature: str, entry: str) -> Any:
    """An LLVM module in which `entry` is the function."""
    import numba

    with _numba_not_optimising():
        native = numba.cfunc(signature, error_model="numpy")(function)
    llvm = _llvm()
    module = llvm.parse_assembly(native.inspect_llvm())
    module.get_function(native.native_name).name = entry
    # This lets LLVM drop the calls into numba for when the function raises, since it never does.
    for symbol in [*module.functions, *module.global_variables]:
        if not symbol.is_declaration and symbol.name != entry:
            symbol.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(3)
    # These only make a kernel longer: it spells out its own vectors.
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(_machine(jit=True), tuning)
    builder.getModulePassManager().run(module, builder)
    return module


def as_object(module: Any) -> bytes:
    return bytes(_machine(jit=True).emit_object(module.clone()))


def as_library(module: Any) -> bytes | None:
    """A shared library, on a Linux that has a linker."""
    if sys.platform != "linux":
        return None
    with (
        contextlib.suppress(OSError, subprocess.SubprocessError),
        tempfile.TemporaryDirectory() as folder,
    ):
        code, library = Path(folder, "code.o"), Path(folder, "code.so")
        code.write_bytes(_machine(reloc="pic", codemodel="small").emit_object(module.clone()))
        command: list[str | Path] = ["ld", "-shared", "-o", library, code]
        subprocess.run(command, capture_output=True, check=True, timeout=_LINKING_SECONDS)
        return library.read_bytes()
    return None


def address_in(code: bytes, entry: str) -> int:
    """Load what `as_object` gave."""
    llvm = _llvm()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(jit=True))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(entry))


def host() -> tuple[str, str, str]:
    """The processor to compile for. numba's variables can name another, as they do for numba."""
    llvm = _llvm()
    cpu = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = ""
    # LLVM cannot list them on every platform.
    with contextlib.suppress(RuntimeError):
        features = "" if cpu == "generic" else llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), cpu, os.environ.get("NUMBA_CPU_FEATURES", features)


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


def _machine(**settings: Any) -> Any:
    triple, cpu, features = host()
    target = _llvm().Target.from_triple(triple)
    return target.create_target_machine(cpu=cpu, features=features, opt=3, **settings)


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm
