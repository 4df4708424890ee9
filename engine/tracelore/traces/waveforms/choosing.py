"""Which variables of a waveform are read, and what they are called."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from tracelore.model.wires import Role, Wire
from tracelore.traces.text import Source
from tracelore.traces.waveforms.dump import Variable
from tracelore.wording import first_few, listed
from tracelore_grammar.names import quote

_NAMES_LISTED = 6
_BENCH_KINDS = ("Integer", "Int", "Time", "RealTime", "String")


def scope_of(variables: Sequence[Variable], asked: str | None, source: Source) -> str:
    """The scope that was asked for, or else the innermost that has every variable."""
    parts = {tuple(each.scope.split(".")) for each in variables}
    if asked is None:
        levels = takewhile(lambda names: len(set(names)) == 1, zip(*parts, strict=False))
        return ".".join(names[0] for names in levels)
    scopes = {".".join(path[:end]) for path in parts for end in range(1, len(path) + 1)}
    return one_named(asked, scopes, "scope", source)


def one_named(asked: str, paths: Collection[str], what: str, source: Source) -> str:
    """The path that a full name, its ending or a part of it stands for."""
    found = sorted(matching(asked, paths) or [path for path in paths if asked in path])
    if not found:
        names = [*paths, *(path.rpartition(".")[2] for path in paths)]
        raise source.error(f"there is no {what} {quote(asked)}").guessing(asked, names)
    if found[1:]:
        shown = ", ".join(first_few(found, _NAMES_LISTED))
        raise source.error(f"{quote(asked)} names several {what}s: {shown}; give one in full")
    return found[0]


def matching(pattern: str, paths: Collection[str]) -> list[str]:
    """The path that equals it, or else those whose endings fit it as a glob."""
    if pattern in paths:
        return [pattern]
    glob = pattern.replace("[", "[[]")
    return [path for path in paths if fnmatchcase(path, glob) or fnmatchcase(path, f"*.{glob}")]


def inside(variables: Sequence[Variable], scope: str) -> dict[str, Variable]:
    """By their paths from the scope, the outer ones first."""
    prefix = f"{scope}." if scope else ""
    own = [each for each in variables if each.path.startswith(prefix)]
    found: dict[str, Variable] = {}
    for each in sorted(own, key=lambda each: each.scope.count(".")):
        found.setdefault(each.path.removeprefix(prefix), each)
    return found


def chosen(
    patterns: Sequence[str], variables: Mapping[str, Variable], source: Source
) -> tuple[list[str], list[str]]:
    """The paths that the patterns choose, and the patterns that choose none."""
    full = {each.path: path for path, each in variables.items()}
    wanted = [Wire.read(pattern).path for pattern in patterns]
    found = {p: matching(p, variables) or [full[f] for f in matching(p, full)] for p in wanted}
    paths = {path for own in found.values() for path in own}
    if patterns and not paths:
        error = source.error(f"no signal here fits {listed(wanted[:_NAMES_LISTED])}")
        raise error.guessing(wanted[0], variables)
    return [p for p in variables if p in paths or not patterns], [p for p in found if not found[p]]


def short_names(variables: Mapping[str, Variable]) -> dict[str, str]:
    """For each path, its last part if no other variable that far out has it.

    Names rest on the hierarchy alone, so every run of a design has the same.
    """
    depth: dict[str, int] = {}
    for each in variables.values():
        depth.setdefault(each.name, each.scope.count("."))
    outermost = {p: v for p, v in variables.items() if v.scope.count(".") == depth[v.name]}
    rivals = Counter(name for name, _ in {(v.name, v.identity) for v in outermost.values()})
    return {
        path: each.name if path in outermost and rivals[each.name] == 1 else path
        for path, each in variables.items()
    }


def role_of(declarations: Sequence[Variable], bench: str | None) -> Role:
    """From all the declarations of one signal, outer ones first.

    `bench` is the scope that makes the clock. Its registers drive the design, and the design
    its wires.
    """
    ports = [each.direction for each in declarations if each.direction in ("Input", "Output")]
    outer = declarations[0]
    if outer.scope == bench and outer.kind in _BENCH_KINDS and not declarations[1:]:
        return Role.BENCH
    if "Output" in ports:
        return Role.DRIVEN
    if ports and outer.scope != bench and outer.direction != "Input":
        return Role.DRIVEN
    if ports or (outer.scope == bench and outer.kind != "Wire"):
        return Role.INPUT
    if outer.scope == bench:
        return Role.DRIVEN
    return Role.UNDECLARED if all(each.kind == "Wire" for each in declarations) else Role.STORED
