"""Names that specs and a log do not share: misspelt propositions, and events never seen before."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from tracelore.model.log import Label, Log
from tracelore.model.spec import Spec
from tracelore_grammar.names import quote
from tracelore_grammar.source import Problem, Severity, did_you_mean

SHORTEST_MISSPELT_WORD = 5
LEAST_LIKENESS = 0.8


@dataclass(frozen=True, eq=False)
class NewEvent:
    name: str
    traces: NDArray[np.intp]
    """The traces that have it, negative ones aside."""
    steps: NDArray[np.int64]
    """Where it first occurs in each, from 1."""
    caught: NDArray[np.intp]
    """The negative traces that have it."""


def new_events(log: Log, declared: Collection[str]) -> Iterator[NewEvent]:
    """The log's events that are not declared. Declaring nothing allows everything."""
    unknown = set(log.propositions) - set(declared) if declared else set()
    letters: dict[str, list[int]] = {name: [] for name in log.propositions if name in unknown}
    if not letters:
        return
    for letter, state in enumerate(log.states):
        for name in state & unknown:
            letters[name].append(letter)
    is_new = np.array([not state.isdisjoint(unknown) for state in log.states], np.bool_)
    rows = np.flatnonzero(is_new[log.steps])
    rows = rows[np.argsort(log.steps[rows], kind="stable")]
    bounds = np.searchsorted(log.steps[rows], np.arange(len(log.letters) + 1))
    for name, own in letters.items():
        found = np.sort(np.concatenate([rows[:0], *(rows[bounds[i] : bounds[i + 1]] for i in own)]))
        traces, first = np.unique(np.searchsorted(log.offsets, found, "right") - 1, True)
        steps = found[first] - log.offsets[traces] + 1
        negative = log.labels[traces] == Label.NEGATIVE
        if len(traces):
            yield NewEvent(name, traces[~negative], steps[~negative], traces[negative])


def unknown_names(
    specs: Iterable[Spec], occurring: Collection[str], declared: Collection[str]
) -> Iterator[Problem]:
    """A warning for each undeclared name that never occurs; an error if it is plainly a slip."""
    known = {*occurring, *(name for name in declared if not compared_attribute(name))}
    for spec in specs:
        for name in spec.formula.propositions():
            if name in known:
                continue
            known.add(name)
            start = f"{quote(name)} occurs in no trace"
            if attribute := compared_attribute(name):
                message = f"{start}, and no attribute {quote(attribute)} can be compared so"
                yield Problem(f"{message}; it is false at every step", spec.place, Severity.WARNING)
            elif meant := next((other for other in occurring if _is_slip(name, other)), None):
                remedy = f"did you mean {quote(meant)}? If not, declare it with props or --props"
                yield Problem(f"{start}; {remedy}", spec.place)
            else:
                message = f"{start}, so it is false at every step{did_you_mean(name, occurring)}"
                yield Problem(message, spec.place, Severity.WARNING)


def compared_attribute(name: str) -> str | None:
    """What a proposition such as `temp > 30` tests."""
    found = re.fullmatch(r"(`[^`]+`|[\w:.]+) (?:[<>=]=?|!=) \S.*", name)
    return found[1].strip("`") if found else None


def _is_slip(name: str, other: str) -> bool:
    """Whether they differ only in case and separators, or slightly within one long word.

    `Release A` and `Release B`, or `E12` and `E21`, are alike too, but both are likely to exist.
    """
    ours, theirs = (re.findall(r"[^\W\d_]+|\d+|[^\w\s-]", n.casefold()) for n in (name, other))
    if ours == theirs or (
        "".join(ours) == "".join(theirs) and not any(word.isdigit() for word in ours)
    ):
        return len(name) > 1
    if len(ours) != len(theirs):
        return False
    (a, b), *more = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    return (
        not more
        and (a + b).isalpha()
        and max(len(a), len(b)) >= SHORTEST_MISSPELT_WORD
        and abs(len(a) - len(b)) <= 1
        and SequenceMatcher(None, a, b).ratio() >= LEAST_LIKENESS
    )
