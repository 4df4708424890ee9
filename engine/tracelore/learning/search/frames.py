"""Turns the formula around a hole into a program for the sieve."""

from __future__ import annotations

from collections.abc import Mapping

from tracelore.learning.search import programs as steps
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.source import InputError


def compile_frame(
    frame: Formula, hole: Formula, columns: Mapping[Formula, int], extras: list[Formula]
) -> list[int]:
    """The program that runs from a value in `hole` to the value of `frame`.

    `columns` gives the bank column of each other hole. Parts with no hole are added to `extras`.
    """
    varies: dict[Formula, int] = {}
    for node in frame.subformulas():
        own = 2 if node is hole else int(node in columns)
        varies[node] = max([own, *(varies[child] for child in node.children)])

    def operand(node: Formula) -> int | None:
        if not varies[node]:
            extras.append(node)
            return steps.EXTRA | (len(extras) - 1) << steps.INDEX_SHIFT
        if node.op is Op.NOT and node.children[0] in columns:
            return steps.NEGATED | columns[node.children[0]] << steps.INDEX_SHIFT
        if node in columns:
            return steps.BANK | columns[node] << steps.INDEX_SHIFT
        return steps.REGISTER if node is hole else None

    def emit(node: Formula, register: int) -> list[int]:
        if (source := operand(node)) is not None:
            return [steps.LOAD | source]
        assert not node.bound, "no step of a program has a bound"
        if len(node.children) == 1:
            return [*emit(node.children[0], register), steps.kind_of(node.op)]
        left, right = node.children
        first = int((varies[right], right.size) > (varies[left], left.size))
        kinds = steps.kind_of(node.op, True), steps.kind_of(node.op)
        other = node.children[1 - first]
        code = emit(node.children[first], register)
        if (source := operand(other)) is not None:
            return [*code, kinds[first] | source]
        if register == steps.REGISTERS:
            raise InputError.because("this pattern nests its holes too deeply; simplify it")
        kept = steps.REGISTER | register << steps.INDEX_SHIFT
        return [*code, steps.STORE | kept, *emit(other, register + 1), kinds[1 - first] | kept]

    # The hole's value arrives as x. Register 0 keeps it only if it is needed again. A frame
    # that constants have decided may have lost its hole, and then starts by loading something else.
    code = emit(frame, 1)[hole in varies :]
    if any(step & ~steps.KIND_BITS == steps.REGISTER for step in code):
        code.insert(0, steps.STORE | steps.REGISTER)
    return code[::-1]
