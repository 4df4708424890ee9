"""What rules are sought about: the traces of a log, and its slices under each key."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.evidence import FEW_TRACES
from tracelore.mining.options import MineOptions
from tracelore.model.log import Log
from tracelore.model.slicing import Slicer, Slices, keys_of, no_slices
from tracelore_grammar.source import InputError, Problem, Severity

NO_KEYS = ("none",)
LONG = 1000
"""A lone trace with more steps is rather a recording than a run."""


@dataclass(frozen=True)
class Subject:
    slices: Slices
    patterns: Sequence[Pattern]
    events: frozenset[str]
    """What holes range over."""
    endless: bool = False
    """Each trace is a stretch of a stream, where stories interleave and ends are accidents."""
    people: bool = False
    identifiers: Collection[str] = ()
    """Attributes that are no quantities."""


def subjects_of(
    log: Log, options: MineOptions, asked: Sequence[Pattern], labelled: bool
) -> list[Subject]:
    """In the order of the report. Keys are found only for a question with no other flags."""
    whole, per = (
        Subject(Slices.unsliced(log), asked, frozenset(log.propositions)),
        keys_of(options.per),
    )
    if per and per != NO_KEYS:
        return list(_sliced(Slicer(log, per), per, asked, log))
    if not asked and _is_stream(log):
        whole = replace(whole, endless=True)
    if per or asked or labelled or not log.attributes:
        return [whole]
    from tracelore.mining.people import person_attribute
    from tracelore.model.keys import rank_keys

    keys, person = rank_keys(log), person_attribute(log)
    good = [key.per for key in keys if key.is_good and person not in key.per]
    slicers = [Slicer(log, per) for per in good]
    keyed = [_under_found_key(*each, log) for each in zip(slicers, good, strict=True)]
    if keyed and len(log) < FEW_TRACES:
        # How the stories happen to interleave is no rule.
        keyless = frozenset.intersection(*(slicer.keyless for slicer in slicers))
        found = [*keyed, replace(whole, events=keyless, endless=True)]
    else:
        found = [whole, *keyed]
    if person and not options.hole:
        found.append(replace(next(_sliced(Slicer(log, [person]), [person], (), log)), people=True))
    names = {name for key in keys for name in key.per}
    return [replace(subject, identifiers=names) for subject in found]


def unused_keys(log: Log, options: MineOptions) -> list[Problem]:
    """A pattern is mined as it was asked, but on a whole stream that is seldom what is meant."""
    if not (options.pattern and log.attributes and _is_stream(log)) or options.per:
        return []
    from tracelore.model.keys import rank_keys

    keys = [",".join(key.per) for key in rank_keys(log) if key.is_good]
    message = "these rules are about the log as one trace, in which stories interleave; give --per"
    return [Problem(f"{message} {key}", severity=Severity.WARNING) for key in keys[:1]]


def _is_stream(log: Log) -> bool:
    """Whether each of a few files is one trace, of raw lines or of very many events."""
    if len(log) >= FEW_TRACES or len(set(log.sources)) < len(log):
        return False
    return bool(log.templates) or (log.lengths.min() >= LONG and max(map(len, log.letters)) == 1)


def _under_found_key(slicer: Slicer, per: Sequence[str], log: Log) -> Subject:
    """A process's own events are in the slice of each descriptor, but are not about it."""
    subject = next(_sliced(slicer, per, (), log))
    if len(per) == 1:
        return subject
    has_all = np.all([log.attributes[name].present for name in per], axis=0)
    own = (log.states[letter] for letter in np.unique(log.steps[has_all]).tolist())
    return replace(subject, events=frozenset[str]().union(*own))


def _sliced(
    slicer: Slicer, per: Sequence[str], asked: Sequence[Pattern], log: Log
) -> Iterator[Subject]:
    """An event that never has the keys is in the slices only for patterns that name it."""
    if not slicer.count:
        raise InputError.because(no_slices(per))
    events = frozenset(log.propositions) - slicer.keyless
    by_shared: dict[frozenset[str], list[Pattern]] = {} if asked else {frozenset(): []}
    for pattern in asked:
        by_shared.setdefault(slicer.keyless.intersection(pattern.constants), []).append(pattern)
    for shared, patterns in by_shared.items():
        yield Subject(slicer.slices(shared), patterns, events, identifiers=per)
