"""Slicing while the steps arrive: it gives the slices that `model/slicing.py` finds in a whole log.

A step that lacks some keys goes to the slices that agree with it, and is kept for those that are
yet to begin: `login(user=7)` comes before anything says which files user 7 will open.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from tracelore.logic.monitoring.reports import Report
from tracelore.logic.monitoring.watch import Binding, Record, Step, Watch
from tracelore.model.log import NO_TIME, State
from tracelore.model.slicing import TooManyCopies
from tracelore.wording import listed
from tracelore_grammar.source import InputError

# At some 300 bytes each, a gigabyte.
MOST_KEPT_STEPS = 3_000_000
# A shared step is taken by each slice, at a microsecond or two. A stream that causes more copies
# than a few seconds' worth, and then than so many for each step, would fall ever further behind.
MOST_COPIES, MOST_COPIES_A_STEP = 3_000_000, 200
_STATES_KEPT = 1 << 10

Cell = str | tuple[str, ...]
Shape = tuple[bool, ...]
"""Which parts of a binding are given."""
Kept = tuple[Step, frozenset[int] | None]
"""A step, and the only formulas that take it, unless all do."""


class Router:
    def __init__(self, watch: Watch) -> None:
        self.watch = watch
        self.slices: dict[Binding, Record] = {}
        self.keyed: set[str] = set()
        """The events that have come with a key."""
        self.shared: dict[str, int] = {}
        """The events that went to every slice for having none, each with the line where first."""
        self.left_out = 0
        self.founded = 0
        self._shapes: set[Shape] = set()
        self._agreeing: dict[Binding, dict[Binding, Record]] = {}
        """The slices that agree with each partial binding of the shapes that have come."""
        self._kept: dict[str, dict[Binding, list[Kept]]] = {}
        self._kept_steps = 0
        self._copies = 0
        self._is_harmless = lru_cache(_STATES_KEPT)(self._leaves_at_rest)

    def route(
        self, case: str, cells: Sequence[Cell], step: Step, reports: list[Report]
    ) -> Sequence[Record]:
        """Give the step to its slices, and return them."""
        if record := self.slices.get((case, *cells)):  # type: ignore[arg-type]
            reports += self.watch.advance(record, step)
            return (record,)
        only = None
        if not any(cells):
            named = step[0] & self.watch.named
            if not (events := named - self.keyed):
                self.left_out += bool(named)
                return ()
            self.shared = dict.fromkeys(events, step[3]) | self.shared
            only = self.watch.naming(events)
        records: list[Record] = []
        for binding in bindings(case, cells):
            if all(binding[1:]):
                records.append(self.slices.get(binding) or self._found(binding, reports))
            else:
                records += self._agreeing_with(binding)
                self._keep(binding, (step, only))
        self._copies += len(records)
        for record in records:
            reports += self.watch.advance(record, step, only)
        return records

    def require_pace(self, steps: int) -> None:
        if self._copies > MOST_COPIES + MOST_COPIES_A_STEP * steps:
            raise TooManyCopies.because(
                f"steps that lack some of {listed(self.watch.per)} go to more slices than the "
                f"limit of {MOST_COPIES_A_STEP} each; end slices with --end or --idle, or split "
                "the stream with --case"
            )

    def end(self, binding: Binding) -> Iterator[Report]:
        """Close the slices that agree with it, and forget the steps that were kept for them."""
        if all(binding[1:]):
            records = [self.slices[binding]] if binding in self.slices else []
        else:
            records = self._agreeing_with(binding)
            self.forget_steps(binding[0], binding if any(binding[1:]) else None)
        for record in records:
            self.forget(record)
            yield from self.watch.close(record)

    def forget(self, record: Record) -> None:
        del self.slices[record.binding]
        for partial in self._partials(record.binding):
            del self._agreeing[partial][record.binding]
            if not self._agreeing[partial]:
                del self._agreeing[partial]

    def forget_steps(self, case: str, partial: Binding | None = None) -> None:
        """Those that were kept for later slices of a case, or only those with these values."""
        kept = self._kept.get(case, {})
        for own in [partial] if partial else list(kept):
            self._kept_steps -= len(kept.pop(own, ()))
        if not kept:
            self._kept.pop(case, None)

    def finished(self, now: int) -> list[Record]:
        """The slices whose verdicts would not change if they were forgotten and begun again."""
        watch = self.watch
        # A later step with only some keys, or none, would pass a forgotten slice by.
        unsure = (frozenset([name]) for name in watch.named - self.keyed)
        if self._kept or not all(self._is_harmless(s, watch.naming(s)) for s in unsure):
            return []
        return [record for record in self.slices.values() if watch.is_at_rest(record, now)]

    def _leaves_at_rest(self, state: State, only: frozenset[int] | None) -> bool:
        """Whether a slice that begins with this step is as if it had not begun."""
        record = self.watch.open(("",) * (1 + len(self.watch.per)))
        self.watch.advance(record, (state, 1, NO_TIME, 0, 0), only)
        return self.watch.is_at_rest(record)

    def _found(self, binding: Binding, reports: list[Report]) -> Record:
        record = self.slices[binding] = self.watch.open(binding)
        self.founded += 1
        if self._shapes:
            earlier: list[Kept] = []
            for partial in self._partials(binding):
                self._agreeing.setdefault(partial, {})[binding] = record
                earlier += self._kept.get(binding[0], {}).get(partial, ())
            self._copies += len(earlier)
            for step, only in sorted(earlier, key=lambda kept: kept[0][1]):
                reports += self.watch.advance(record, step, only)
        return record

    def _agreeing_with(self, partial: Binding) -> list[Record]:
        if (shape := (True, *map(bool, partial[1:]))) not in self._shapes:
            self._shapes.add(shape)
            for binding, record in self.slices.items():
                self._agreeing.setdefault(_cut_to(shape, binding), {})[binding] = record
        return list(self._agreeing.get(partial, {}).values())

    def _partials(self, binding: Binding) -> list[Binding]:
        return [_cut_to(shape, binding) for shape in self._shapes]

    def _keep(self, binding: Binding, kept: Kept) -> None:
        if binding[0] not in self._kept and self._is_harmless(kept[0][0], kept[1]):
            return
        self._kept.setdefault(binding[0], {}).setdefault(binding, []).append(kept)
        self._kept_steps += 1
        if self._kept_steps > MOST_KEPT_STEPS:
            raise InputError.because(
                f"steps that lack some of {listed(self.watch.per)} are kept for later slices, and "
                f"the limit is {MOST_KEPT_STEPS:,}; name the event after which their values are "
                "not used again with --end"
            )


def bindings(case: str, cells: Sequence[Cell]) -> Iterable[Binding]:
    """One for each combination of the values in a step's lists."""
    lists = (dict.fromkeys([cell] if isinstance(cell, str) else cell or [""]) for cell in cells)
    return product([case], *lists)


def _cut_to(shape: Shape, binding: Binding) -> Binding:
    return tuple(part if given else "" for given, part in zip(shape, binding, strict=True))
