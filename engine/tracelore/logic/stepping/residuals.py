"""What is left of a formula to see after some steps: true, false, or waits joined by & and |."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias


class Wait(NamedTuple):
    """A future operator that later steps must settle.

    Its window is in step numbers or instants. None is an end that it lacks or has reached.
    """

    node: int
    opens: int | None
    closes: int | None


class Junction(NamedTuple):
    decisive: bool
    """The value of one part that decides the whole: true for `|`, false for `&`."""
    parts: frozenset[Residual]


Residual: TypeAlias = bool | Wait | Junction


def joined(decisive: bool, a: Residual, b: Residual) -> Residual:
    if a is decisive or b is decisive:
        return decisive
    if a is (not decisive):
        return b
    return a if b is (not decisive) else junction(decisive, (a, b))


def junction(decisive: bool, residuals: Iterable[Residual]) -> Residual:
    """Flat, and with no part repeated within another, or nested untils would grow at each step."""
    parts: set[Residual] = set()
    for part in residuals:
        if part is decisive:
            return decisive
        if isinstance(part, Junction) and part.decisive is decisive:
            parts |= part.parts
        elif not isinstance(part, bool):
            parts.add(part)
    if len(parts) < 2:
        return parts.pop() if parts else not decisive
    # Inside one part, each of the others matters only where it does not decide the whole.
    pruned = {_inside(part, parts, not decisive) for part in parts}
    return Junction(decisive, frozenset(parts)) if pruned == parts else junction(decisive, pruned)


def replaced(residual: Residual, value: Callable[[Wait], Residual]) -> Residual:
    if isinstance(residual, Junction):
        return junction(residual.decisive, (replaced(part, value) for part in residual.parts))
    return residual if isinstance(residual, bool) else value(residual)


def waits(residual: Residual) -> Iterator[Wait]:
    if isinstance(residual, Junction):
        for part in residual.parts:
            yield from waits(part)
    elif isinstance(residual, Wait):
        yield residual


def _inside(residual: Residual, known: set[Residual], value: bool) -> Residual:
    if not isinstance(residual, Junction):
        return residual
    parts = {value if part in known else _inside(part, known, value) for part in residual.parts}
    return residual if parts == residual.parts else junction(residual.decisive, parts)
