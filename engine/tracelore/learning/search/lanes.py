"""Vectors of words, and bare pointers, for the kernel. LLVM fits a vector to any processor.

Left to itself, it would vectorise each loop with checks and remainders that cost more than a short
loop does, and it cannot make one bit of each word into a mask.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import int64, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from tracelore.learning.search.programs import LANES

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)
_Lanes: Any = type("Lanes", (types.Type,), {})
_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    one = builder.insert_element(_VECTOR(None), value, _WORD(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(operation: Any, instruction: str) -> None:
    """Between two vectors, or a vector and a word."""
    type_callable(operation)(lambda _: lambda a, b: _LANES if a == _LANES else None)

    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(values[0], _spread(builder, values[1]))

    for other in _Lanes, types.Integer:
        lower_builtin(operation, _Lanes, other)(lowered)


for _name in "and_", "or_", "xor", "add", "sub", "mul":
    _define(getattr(operator, _name), _name)
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")


def _primitive(result: Any, emit: Callable[..., Any]) -> Any:
    """A function of LLVM instructions. With no `result`, it has the type of its first argument."""

    def typed(_: Any, *given: Any) -> Any:
        def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(builder, *(builder.extract_value(values[0], n) for n in range(len(given))))

        return (result or given[0])(types.StarArgTuple.from_types(given)), lowered

    return intrinsic(typed)


def _vector_at(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [offset]), _VECTOR.as_pointer())


def _store(builder: Any, pointer: Any, offset: Any, value: Any) -> Any:
    builder.store(_spread(builder, value), _vector_at(builder, pointer, offset), align=8)
    return offset


def _builtin(name: str) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        suffix = f"v{LANES}i64" if value.type == _VECTOR else "i64"
        kind = ir.FunctionType(value.type, [value.type])
        function = get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
        return builder.call(function, [value])

    return _primitive(None, emit)


def _mask(comparison: str) -> Any:
    """A bit for each lane that compares so with zero."""

    def emit(builder: Any, value: Any) -> Any:
        flags = builder.icmp_signed(comparison, value, _VECTOR(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _WORD)

    return _primitive(int64, emit)


at = _primitive(None, lambda builder, pointer, offset: builder.gep(pointer, [offset]))
load = _primitive(
    _LANES, lambda builder, *place: builder.load(_vector_at(builder, *place), align=8)
)
store = _primitive(int64, _store)
spread = _primitive(_LANES, _spread)
count_ones, mirrored = _builtin("ctpop"), _builtin("bitreverse")
nonzero, negative = _mask("!="), _mask("<")
lowest_bit = _primitive(int64, lambda builder, word: builder.cttz(word, ir.IntType(1)(1)))
claim = _primitive(
    int64, lambda builder, counter, count: builder.atomic_rmw("add", counter, count, "monotonic")
)
"""Add to a counter that threads share, and return what it held."""
