"""Ranks the attributes of a log, alone and in pairs, as keys to slice it by.

A good key cuts the log into stories: each value recurs over a few different events, those come in
an order, and slicing loses nothing of what the whole log lets one predict.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute
from tracelore.model.building import distinct_rows
from tracelore.model.log import Log
from tracelore.model.slicing import Slicer
from tracelore.model.stories import Numbers, Stories, stories_of
from tracelore.redaction import is_password

_NAMED_AS_ID = re.compile(
    r"(?i:(?:.*[\W_])?(?:[a-z]?id|uuid|no|nr|key|ref|fd|port|thread|handle)\d?)|.*I[dD]"
)
_NAMED_AS_MEASURE = re.compile(
    r"(?i)(?:.*[\W_])?(?:level|line|(?:amount|price|cost|total|size|len|length|count|byte|duration"
    r"|time|m|second|elapsed|latency|age|temp|value|qty|quantity|score|row|status|code)s?)"
)
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+|\d{4}-\d\d-\d\d.*|true|false", re.I)
_GLANCE = 20  # values
# The steps that are looked at, shared among the attributes, and the least for each and for a pair.
_STEPS, _LEAST_STEPS = 3_000_000, 150_000
_PAIRED, _MOST_GOOD, _MOST_LISTED = 5, 5, 12

_LEAST_ORDER = 0.25
_LEAST_RECURRING = 0.1  # a log that was cut or sampled has many lone events
_MOST_BY_KIND = 0.65
_SLACK = 0.25  # bits; where stories follow each other, slicing only hides how the last one ended
_SMALL = 1024  # numbers below this are handed out again and again, as descriptors are


@dataclass(frozen=True)
class Key:
    per: tuple[str, ...]
    """One attribute or two, as `slice_log` and `Spec.per` take them."""
    order: float
    """How much of the surprise at a slice's next event its order takes away, from 0 to 1."""
    slices: int
    events: int
    """How many steps have the key."""
    kinds: int
    """How many different events its stories have."""
    examples: tuple[str, ...]
    is_good: bool
    """Whether to mine under it unasked."""


@dataclass(frozen=True, eq=False)
class _Candidate:
    per: tuple[str, ...]
    log: Log
    rows: NDArray[np.intp]
    """A step is here once for each of its values."""
    columns: tuple[Attribute, ...]

    @cached_property
    def values(self) -> Numbers:
        codes = [(column.codes, len(column.values)) for column in self.columns]
        return distinct_rows(codes, len(self.rows))[0]

    @cached_property
    def stories(self) -> Stories:
        traces = np.searchsorted(self.log.offsets, self.rows, side="right") - 1
        return stories_of(self.log.steps[self.rows], traces, self.values)

    @cached_property
    def score(self) -> float:
        """Stories are best if they are orderly, tell each thing once, and cover the log."""
        own = self.stories
        return float(own.order * np.sqrt(own.novel * own.recurring * len(self.rows) / self._span))

    @property
    def _span(self) -> int:
        return len(self.log.steps) if len(self.log.steps) < _LEAST_STEPS else int(self.rows[-1]) + 1

    @property
    def is_declared(self) -> bool:
        return self.per[0] in self.log.object_types and not self.per[1:]

    @property
    def tells_stories(self) -> bool:
        own = self.stories
        # Cases are stories already, and a key within them must do better.
        in_cases = len(self.log) > 1 and own.slices < 20 * len(self.log)
        most = 0.8 * own.unsliced if in_cases else own.unsliced + _SLACK
        # The fewer its stories, the more of the log they must be.
        is_enough = own.told >= 20 or (
            own.told >= 3 and own.told**2 * len(self.rows) > 2 * self._span
        )
        return (
            is_enough
            and own.order >= _LEAST_ORDER
            and own.recurring >= _LEAST_RECURRING
            and own.by_kind <= _MOST_BY_KIND
            and own.sliced <= most
        )

    @cached_property
    def is_small_number(self) -> bool:
        numbers = self.columns[0].numbers
        return numbers is not None and bool(np.median(numbers) < _SMALL)

    def at(self, rows: NDArray[np.intp]) -> Numbers:
        """The code of each of these steps' first value."""
        places = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == rows, self.values[places], MISSING)

    def among(self, rows: NDArray[np.intp]) -> _Candidate:
        places = np.searchsorted(self.rows, rows)
        return _Candidate(self.per, self.log, rows, tuple(c.take(places) for c in self.columns))


def rank_keys(log: Log) -> list[Key]:
    """The candidates, best first. The good ones lead, and no two of those slice alike."""
    singles = sorted(_singles(log), key=lambda own: (not own.is_declared, -own.score))
    recurring = sorted(singles, key=lambda own: -len(own.rows) * own.stories.recurring)
    paired = [own for own in recurring if own.stories.told > 1 and not own.is_declared][:_PAIRED]
    pairs = dict(filter(None, (_pair(*two) for two in combinations(paired, 2))))
    local = set(pairs.values())
    good: list[_Candidate] = []
    for own in sorted([*singles, *pairs], key=lambda own: (not own.is_declared, -own.score)):
        is_sound = own.tells_stories and own not in local and len(good) < _MOST_GOOD
        if own.is_declared or (is_sound and _adds_to(good, own)):
            good.append(own)
    others = [own for own in [*pairs, *singles] if own not in good and _is_worth_listing(own)]
    others.sort(key=lambda own: -own.score)
    return [_key(own, own in good) for own in [*good, *others[: max(_MOST_LISTED - len(good), 0)]]]


def _singles(log: Log) -> Iterator[_Candidate]:
    names = [name for name, column in log.attributes.items() if _is_id_like(log, name, column)]
    steps = slice(max(_STEPS // max(len(names), 1), _LEAST_STEPS))
    for name in names:
        rows, values = log.attributes[name].take(steps).members()
        own = _Candidate((name,), log, rows, (values,))
        if len(rows) and (own.is_declared or _divides_traces(own)):
            yield own


def _is_id_like(log: Log, name: str, column: Attribute) -> bool:
    if name in log.object_types:
        return True
    glance = list(filter(None, column.values[:_GLANCE]))
    return (
        len(column.values) > 1
        and not (is_password(name) or _NAMED_AS_MEASURE.fullmatch(name) or "," in name)
        and 2 * sum(bool(_FRACTION.fullmatch(text)) or len(text) > 200 for text in glance)
        < len(glance)
    )


def _divides_traces(own: _Candidate) -> bool:
    """Unlike an attribute of the whole case."""
    traces = np.searchsorted(own.log.offsets, own.rows, side="right")
    return own.stories.slices > 1.1 * (1 + int(np.count_nonzero(np.diff(traces))))


def _pair(one: _Candidate, other: _Candidate) -> tuple[_Candidate, _Candidate | None] | None:
    """The two as one key, if that is better; and the one that means nothing alone, if any."""
    rows = other.rows[other.rows < _LEAST_STEPS]
    rows = rows[(one.at(rows) != MISSING) & (np.diff(rows, prepend=-1) > 0)]
    if len(rows) < 2:
        return None
    parts = one.among(rows), other.among(rows)
    pair = _Candidate((*one.per, *other.per), one.log, rows, (*parts[0].columns, *parts[1].columns))
    if pair.values.max() < 1.3 * max(part.values.max() for part in parts) or not pair.tells_stories:
        return None
    surprise, alone = pair.stories.sliced, [part.stories.sliced for part in parts]
    # While processes take turns, a descriptor's numbers seem to tell stories of their own.
    is_local = other.is_small_number and len(rows) >= 0.8 * np.count_nonzero(other.rows <= rows[-1])
    if is_local and surprise < 0.9 * alone[0] and surprise < 1.2 * alone[1]:
        return pair, other
    return (pair, None) if surprise < 0.7 * min(alone) else None


def _adds_to(good: Sequence[_Candidate], own: _Candidate) -> bool:
    """Whether it has stories that the better keys lack."""
    kinds = np.array([*own.stories.kinds.difference(*(other.stories.kinds for other in good))])
    if len(kinds) > 1 and np.isin(own.log.steps[own.rows], kinds).mean() > 0.2:
        return True
    if not own.per[1:] and own.stories.novel < 0.5:
        return False  # such as a thread or a user, which runs the same stories one after another
    return not any(_determines(other, own) for other in good)


def _determines(one: _Candidate, other: _Candidate) -> bool:
    """Whether the first's slices lie within the second's, as a request's does within a user's."""
    own = one.at(other.rows)
    shared = own != MISSING
    if shared.mean() < 0.5:
        return False
    columns = [(own[shared], int(own.max()) + 1), (other.values[shared], len(other.values))]
    both, first = (len(distinct_rows(c, int(shared.sum()))[1]) for c in (columns, columns[:1]))
    return both < 1.2 * first


def _is_worth_listing(own: _Candidate) -> bool:
    """Numbers may well be quantities, unless their name or their stories say otherwise."""
    if own.stories.by_kind > _MOST_BY_KIND and own.stories.told:
        return False
    is_text = own.columns[0].take(slice(_GLANCE)).compact().numbers is None
    is_named = bool(_NAMED_AS_ID.fullmatch(own.per[0]))
    return own.tells_stories or ((is_named or is_text) and own.stories.slices < len(own.rows))


def _key(own: _Candidate, is_good: bool) -> Key:
    glance = own.values[: 50 * _GLANCE]
    firsts = np.sort(np.unique(glance, return_index=True)[1])[:3].tolist()
    examples = tuple(",".join(column[row] for column in own.columns) for row in firsts)
    columns = [own.log.attributes[name] for name in own.per]
    events = int(np.count_nonzero(np.all([column.present for column in columns], axis=0)))
    slices = own.stories.slices
    if events > len(own.rows):  # only the start of the log was looked at
        slices = Slicer(own.log, own.per).count
    return Key(
        own.per, own.stories.order, slices, events, len(own.stories.kinds), examples, is_good
    )
