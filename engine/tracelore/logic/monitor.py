"""Gives verdicts on many interleaved cases while their steps arrive.

arrivals -> Names (comparisons, new events) -> each case -> Router (its slices, by some keys)
         -> Watch (automata and steppers) -> reports;  Clock (deadlines) -> Watch -> reports
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import repeat

from tracelore.logic.automata.dfa import Verdict
from tracelore.logic.compliance import Tally
from tracelore.logic.monitoring.clocks import Clock
from tracelore.logic.monitoring.ledger import MET, Counts
from tracelore.logic.monitoring.lives import Lives
from tracelore.logic.monitoring.names import Names
from tracelore.logic.monitoring.reports import EventReport, Report
from tracelore.logic.monitoring.routing import Cell, Router, bindings
from tracelore.logic.monitoring.watch import Record, Step, Watch
from tracelore.logic.options import MonitorOptions
from tracelore.logic.tolerance import tolerates
from tracelore.logic.vocabulary import likely_meant
from tracelore.model.arrivals import Arrivals
from tracelore.model.attribute import Attribute, Kind, list_members
from tracelore.model.column_names import find_column, unknown_column
from tracelore.model.log import NO_TIME, State
from tracelore.model.slicing import no_slices
from tracelore.model.spec import Spec
from tracelore.wording import counted, listed
from tracelore_grammar.source import InputError, Place, Problem, Severity


class Monitor:
    """Specs without a class get verdicts. Those with one say which classes are still possible.

    If any names are `declared`, other events are reported as new, unless `allow_new`.
    """

    def __init__(
        self,
        specs: Iterable[Spec],
        options: MonitorOptions | None = None,
        *,
        declared: Collection[str] = (),
        allow_new: bool = False,
    ) -> None:
        self.options = options = options or MonitorOptions()
        given = list(specs)
        self.specs = tuple(spec for spec in given if spec.class_name is None)
        self.classes = tuple(dict.fromkeys(s.class_name for s in given if s.class_name is not None))
        self.names = Names(given, declared, allow_new, options)
        self._whole, *keyed = (
            self._watch(per, given) for per in dict.fromkeys([(), *(spec.per for spec in given)])
        )
        self._routers = {watch: Router(watch) for watch in keyed}
        self._lives = Lives(self._whole, self._routers, options)
        self._cases = self._lives.cases
        self._ends = frozenset(options.end)
        self._timed = next((spec for spec in given if spec.formula.uses_clock()), None)
        self.needs_times = bool(self._timed) or self._lives.idle is not None
        self._clock = Clock()
        self._own_clocks: dict[str, Clock] = {}
        self._start = NO_TIME
        self._reached = self._earliest = self._line = 0
        """The greatest and least distances from the first step, and the line of the latest."""
        self._source = ""
        self.steps = 0
        self._late: Problem | None = None
        self._late_steps = 0

    @property
    def dropped(self) -> int:
        """How many unfinished slices were given up for `max_slices`."""
        return self._lives.dropped

    def report_only(self, wanted: Sequence[Collection[Verdict]]) -> None:
        """Leave out each spec's other verdicts, which with many specs are most of the work."""
        for watch in self._whole, *self._routers:
            watch.report_only(wanted)

    def observe(
        self,
        state: str | Iterable[str],
        case: str = "",
        *,
        time: int | None = None,
        attributes: Mapping[str, str | Sequence[str]] | None = None,
    ) -> list[Report]:
        """Take one step, where a string is the state in which only it holds. Times are in ns."""
        states = [frozenset([state] if isinstance(state, str) else state)]
        columns = {name: Attribute.of_lists([cell]) for name, cell in (attributes or {}).items()}
        times = None if time is None else [time]
        return list(self.take(Arrivals([case], states, [0], times, columns)))

    def take(self, arrivals: Arrivals, now: int = 0) -> Iterator[Report]:
        """Report what these steps make known. `now` is when they came, by the clock of `wait`."""
        if not len(arrivals):
            return
        if self.needs_times and arrivals.times is None:
            raise self._no_times(arrivals)
        self._source = arrivals.source
        novelties = self.names.novelties(arrivals)
        arrivals = self.names.with_comparisons(arrivals)
        keys = [self._keys(router, arrivals) for router in self._routers.values()]
        start = 0
        for row, name in [*novelties, (len(arrivals), None)]:
            if self._whole.is_plain and not keys and self._lives.idle is None:
                yield from self._take_plainly(arrivals, slice(start, row))
            else:
                yield from self._take(arrivals, range(start, row), keys, now)
            self.steps += row - start
            start = row
            if name is not None:
                case = arrivals.cases[row]
                step = self._cases[case].step + 1 if case in self._cases else 1
                yield EventReport(case, step, name, arrivals.lines[row])
        for case in arrivals.ended:
            yield from self.close(case)

    def wait(self, now: int) -> Iterator[Report]:
        """Report the deadlines that have passed in the silence since the latest steps came."""
        for clock in [self._clock, *self._own_clocks.values()]:
            if clock.alarms:
                yield from self._lives.ring(clock, now - clock.arrived)

    def close(self, case: str) -> Iterator[Report]:
        """End a case, which settles all its verdicts and frees its memory."""
        self._own_clocks.pop(case, None)
        return iter(self._lives.close(case))

    def finish(self, *, complete: bool = False) -> Iterator[Report]:
        """Report what is still open when the steps stop; with `complete`, end every case."""
        for watch, records in self._lives.records().items():
            for record in list(records):
                # Where each case counts its time from zero, an earlier one may have come further.
                is_latest = record.line == self._line != 0
                watch.stop(record, self._earliest, record.distance if is_latest else self._reached)
                if complete:
                    self._lives.forget(watch, record)
                yield from watch.close(record) if complete else watch.so_far(record)

    def verdicts(self, case: str = "", **key: str) -> list[Verdict]:
        """Each spec's verdict on an open case, or if it has keys on the slice with these values."""
        verdicts: dict[int, Verdict] = {}
        for watch in self._lives.records():
            binding = (case, *(key.get(name, "") for name in watch.per))
            record = (
                self._routers[watch].slices.get(binding) if watch.per else self._cases.get(case)
            )
            own = watch.verdicts(record or watch.open(binding))
            verdicts |= zip(watch.numbers, own, strict=False)
        return [verdicts[spec] for spec in range(len(self.specs))]

    def tallies(self) -> list[Counter[Verdict]]:
        """For each spec, how many cases or slices have each verdict."""
        return [Counter({v: own[v] for v in Verdict if own[v]}) for own in self._counts()]

    def broken(self) -> list[Spec]:
        """The specs that have been violated, and if they have a tolerance, beyond it."""
        return [
            spec
            for spec, own in zip(self.specs, self._counts(), strict=True)
            if not tolerates(spec.tolerance or 0, Tally(own[MET] + own[Verdict.VIOLATED], own[MET]))
        ]

    def faults(self) -> Iterator[Problem]:
        """What has come that makes verdicts unsound, whatever follows."""
        if self._late:
            yield self._late
        for watch, router in self._routers.items():
            for name in sorted(router.keyed & set(router.shared)):
                yield Problem(
                    f"{listed([name])} has no {listed(watch.per)} here and went to every slice, "
                    "but it came with one later; give it the key on every line, or use check",
                    Place(self._source, router.shared[name]),
                )

    def problems(self) -> Iterator[Problem]:
        """What the specs need and the steps so far lack, and what was left out."""
        if not self.steps:
            yield Problem("no step came, so there is nothing to check", Place(self._source))
            return
        yield from self.names.problems()
        for name in sorted(self._ends - self.names.seen):
            if meant := likely_meant(name, sorted(self.names.seen - self._ends)):
                yield Problem(f"--end {name}: no such event came").guessing(name, [meant])
        for watch, router in self._routers.items():
            if not router.founded:
                is_quiet = (
                    self.names.seen.isdisjoint(watch.named) and len(self._lives.records()) > 1
                )
                severity = Severity.WARNING if is_quiet else Severity.ERROR
                yield Problem(no_slices(watch.per), severity=severity)
            if router.left_out:
                steps = counted(router.left_out, "step")
                message = f"{steps} left out, for want of a value of {listed(watch.per)}"
                yield Problem(message, severity=Severity.NOTE)
        if self._late_steps > 1:
            yield Problem(f"{self._late_steps:,} steps came out of order", severity=Severity.NOTE)
        if self.dropped:
            yield Problem(
                f"{counted(self.dropped, 'idle slice')} dropped, and counted as they stood; "
                "end slices with --end or --idle, or raise --max-slices",
                severity=Severity.WARNING,
            )

    def _counts(self) -> list[Counts]:
        counts: dict[int, Counts] = {}
        for watch, records in self._lives.records().items():
            counts |= zip(watch.numbers, watch.tallies(records), strict=True)
        return [counts[spec] for spec in range(len(self.specs))]

    def _watch(self, per: tuple[str, ...], given: list[Spec]) -> Watch:
        specs = {number: spec for number, spec in enumerate(self.specs) if spec.per == per}
        classes: dict[str, list[Spec]] = {}
        for spec in given:
            if spec.class_name is not None and spec.per == per:
                classes.setdefault(spec.class_name, []).append(spec)
        return Watch(per, specs, classes, self.options, self._out_of_order)

    def _keys(self, router: Router, arrivals: Arrivals) -> list[tuple[Cell, ...]]:
        """Each step's cells. Which events have keys is best known before any step is routed."""
        keys = list(zip(*(_cells(arrivals, key) for key in router.watch.per), strict=True))
        needing = router.watch.needing_keys
        for row, state in enumerate(arrivals.states if needing else ()):
            if not (all(keys[row]) or needing.isdisjoint(state)):
                keys[row] = tuple(cell or f"(missing {self.steps + row + 1})" for cell in keys[row])
        keyed = {state for state, cells in zip(arrivals.states, keys, strict=True) if any(cells)}
        router.keyed |= router.watch.named & State().union(*keyed)
        return keys

    def _take_plainly(self, arrivals: Arrivals, rows: slice) -> Iterator[Report]:
        """`_take` and `Watch.advance` for automata on whole cases, at four times their speed."""
        watch, cases, ends = self._whole, self._cases, self._ends
        step, starts_with_news = watch.automata.step, watch.starts_with_news
        ordered = arrivals.times is not None and not arrivals.own_clocks
        times = arrivals.times[rows] if arrivals.times and ordered else repeat(NO_TIME)
        columns = arrivals.cases[rows], arrivals.states[rows], arrivals.lines[rows], times
        for case, state, line, time in zip(*columns, strict=False):
            record = cases.get(case) or cases.setdefault(case, watch.open((case,)))
            record.states, is_news = step(record.states, state)
            record.step += 1
            record.line = line
            if ordered:
                if time < record.time:
                    self._out_of_order(record, (state, record.step, time, line, 0))
                else:
                    record.time = time
            if ends and not ends.isdisjoint(state):
                yield from self.close(case)
            elif is_news or (starts_with_news and record.step == 1):
                yield from watch.news(record)

    def _take(
        self, arrivals: Arrivals, rows: range, keys: list[list[tuple[Cell, ...]]], now: int
    ) -> Iterator[Report]:
        whole, cases, times, own = self._whole, self._cases, arrivals.times, arrivals.own_clocks
        routes = list(zip(self._routers.values(), keys, strict=True))
        clock, time = self._clock, NO_TIME
        for row in rows:
            case, state = arrivals.cases[row], arrivals.states[row]
            distance = self.steps + row - rows.start
            if times is not None:
                if own:
                    clock = self._own_clocks.get(case) or Clock()
                time, clock.arrived = clock.tick(times[row], steady=own), now
                if clock.alarms:
                    yield from self._lives.ring(clock)
                if own:
                    self._own_clocks[case] = clock
                else:
                    self._start = time if self._start == NO_TIME else self._start
                    distance = time - self._start
                    self._earliest = min(self._earliest, distance)
            self._reached, self._line = max(self._reached, distance), arrivals.lines[row]
            if self._lives.idle is not None:
                yield from self._lives.end_idle(
                    case, [(r, cells[row]) for r, cells in routes], time
                )
            record = cases.get(case) or cases.setdefault(case, whole.open((case,)))
            step = (state, record.step + 1, time, arrivals.lines[row], distance)
            is_end = bool(self._ends) and not self._ends.isdisjoint(state)
            if whole.is_empty:
                record.step, record.time, reports = step[1], time, []
            else:
                reports = [*whole.advance(record, step)]
            if record.runs or self._lives.idle is not None:
                self._lives.set_alarm(clock, whole, record)
            for router, cells in routes:
                records = router.route(case, cells[row], step, reports)
                router.require_pace(self.steps + row)
                for routed in records if self.needs_times else ():
                    self._lives.set_alarm(clock, router.watch, routed)
                if len(router.slices) > self._lives.free_at:
                    reports += self._lives.free(router, self._clock.latest - self._clock.slack)
            yield from reports
            if is_end:
                yield from self._end(case, [(router, cells[row]) for router, cells in routes])

    def _end(self, case: str, keys: list[tuple[Router, tuple[Cell, ...]]]) -> Iterator[Report]:
        """An ending event ends the slices that its keys name, or with none its whole case."""
        keys = [(router, cells) for router, cells in keys if any(cells)]
        for router, cells in keys:
            for binding in bindings(case, cells):
                yield from router.end(binding)
        if not keys:
            yield from self.close(case)

    def _out_of_order(self, record: Record, step: Step) -> None:
        self._late_steps += 1
        self._late = self._late or Problem(
            "time goes back here, and a stream cannot be sorted as check sorts a file, so verdicts "
            "may be wrong; sort the input, or give --order file to take the steps as they come",
            Place(self._source, step[3]),
        )

    def _no_times(self, arrivals: Arrivals) -> InputError:
        need = (
            f"{self._timed.title} has a bound in clock time" if self._timed else "--idle is given"
        )
        return InputError.at(
            Place(arrivals.source, arrivals.lines[0]),
            f"{need}, and the steps have no times; name their column with --time, or give --live "
            "to time them as they arrive",
        )


def _cells(arrivals: Arrivals, key: str) -> Sequence[Cell]:
    if (name := find_column(key, arrivals.attributes)) is None:
        if arrivals.has_all_attributes:
            place = Place(arrivals.source)
            raise unknown_column(key, arrivals.attributes, partial(InputError.at, place), "key")
        return [""] * len(arrivals)
    column = arrivals.attributes[name]
    if column.kind is not Kind.LIST:
        return column.cells()
    return [tuple(list_members(cell)) if cell else "" for cell in column.cells()]
