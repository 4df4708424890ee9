"""Follows the specs that have the same keys along one case or slice, and says what is new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import compress
from operator import ne

from tracelore.logic.automata.dfa import Dfa, Verdict
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.limits import TooManyStates
from tracelore.logic.monitoring.automata import CODE, SILENT, VERDICTS, Automata, Packed
from tracelore.logic.monitoring.pauses import Pauses
from tracelore.logic.monitoring.reports import ClassReport, Report, SpecReport, Trigger
from tracelore.logic.options import MonitorOptions
from tracelore.logic.patterns.pattern import activation_of
from tracelore.logic.stepping.stepper import Failure, Run, Stepper, suits_automaton
from tracelore.logic.vocabulary import is_threshold
from tracelore.logic.window import events_in, with_unseen_start
from tracelore.model.log import NO_TIME, State
from tracelore.model.spec import Spec
from tracelore_grammar.formula import Formula, Op, conjunction

Binding = tuple[str, ...]
"""A case's name, and then a value for each key, or "" where there is none."""
Step = tuple[State, int, int, int, int]
"""Its state, its number in the case, its time, its line, and its distance from the first step."""
_new = tuple.__new__
MET = "met"
Counts = Counter[Verdict | str]
"""How many have each verdict and, with a tolerance, how many triggered the spec and `MET` it."""
Failed = Mapping[int, list[Failure]]


class Record:
    """All that is kept of an open case or slice. There may be a million."""

    __slots__ = (
        *("alarm", "began", "binding", "cut", "distance", "heard", "last", "line", "over"),
        *("runs", "states", "step", "time", "told"),
    )

    def __init__(self, binding: Binding, states: Packed, silence: Packed, runs: list[Run]) -> None:
        self.binding, self.states, self.runs = binding, states, runs or None
        self.heard = self.told = silence
        """The codes of the verdicts to report, as the automata gave them and as they were told."""
        self.step = self.line = self.began = self.distance = 0
        self.time = NO_TIME
        self.cut = False
        """Whether it may have begun before the stream did."""
        self.over = False
        """Whether the stream stopped long after it had."""
        self.last: State | None = None
        self.alarm: int | None = None


class Watch:
    """Its formulas are the specs', then one for each class, then those that help the specs."""

    def __init__(
        self,
        per: tuple[str, ...],
        specs: Mapping[int, Spec],
        classes: Mapping[str, list[Spec]],
        options: MonitorOptions,
        out_of_order: Callable[[Record, Step], None],
    ) -> None:
        self.per, self._options, self._out_of_order = per, options, out_of_order
        self.numbers, self._classes = list(specs), list(classes)
        """For each of its specs, the index into `Monitor.specs`."""
        owners = [*specs.values(), *(group[0] for group in classes.values())]
        formulas = [spec.formula for spec in specs.values()]
        formulas += [conjunction(spec.formula for spec in group) for group in classes.values()]
        self._spoken = len(formulas)
        self._twins: dict[int, int] = {}
        """For a spec on a window, the formula that takes the unseen start to have been right."""
        self._activations: dict[int, int] = {}
        """For a spec with a tolerance, the formula that says whether it was triggered."""
        for index, spec in enumerate(specs.values()):
            if spec.window and (twin := with_unseen_start(spec.formula)):
                self._twins[index] = len(formulas)
                formulas.append(twin)
                owners.append(spec)
            if spec.tolerance:
                self._activations[index] = len(formulas)
                formulas.append(activation_of(spec.formula))
                owners.append(spec)
        self._ending_in_silence = [
            index
            for index, owner in enumerate(owners)
            if owner.window and not owner.formula.uses_clock()
        ]
        """The formulas of specs on a window. A deadline has its own end, which may lie later."""
        self._pauses = Pauses() if any(spec.window for spec in specs.values()) else None
        self._names = [frozenset(owner.formula.propositions()) for owner in owners]
        self._names[len(specs) : self._spoken] = (
            frozenset(formula.propositions()) for formula in formulas[len(specs) : self._spoken]
        )
        self.named = frozenset[str]().union(*self._names)
        compared = (o.formula.propositions() for o in owners if o.keys_compared)
        self.needing_keys = frozenset(n for names in compared for n in names if not is_threshold(n))
        """The events that get a value of their own for each key that they lack."""
        self._each = [
            _has_triggers(formula) and (options.every or formula.uses_clock())
            for formula in formulas
        ]
        dfas = list(map(self._automaton, formulas, owners, self._each))
        self._steppers = [(i, Stepper(formulas[i])) for i, dfa in enumerate(dfas) if dfa is None]
        self.automata = Automata(dfas)
        self.reportable = self.automata.table(
            self._code(index, verdict)
            for index, own in enumerate(self.automata.verdicts)
            for verdict in own
        )
        self._silence = self.automata.pack([SILENT] * len(formulas))
        self.is_plain = not (per or self._steppers or self._pauses)
        """Whether a step is no more than a table's translation of a case's states."""
        self.is_empty = not formulas
        self.naming = cache(self._naming)
        self._gone = [Counts() for _ in specs]

    def open(self, binding: Binding) -> Record:
        runs = [stepper.start() for _, stepper in self._steppers]
        return Record(binding, self.automata.start, self._silence, runs)

    def advance(
        self, record: Record, step: Step, only: frozenset[int] | None = None
    ) -> Sequence[Report]:
        """Take a step in all the formulas, or `only` in some."""
        state, number, time, line, distance = step
        if pauses := self._pauses:
            if self._twins and not record.step:
                record.cut, record.began = pauses.may_have_begun(distance), distance
            pauses.note(events := events_in(state), record.last, distance - record.distance)
            record.last, record.distance = events, distance
        if time < record.time:
            self._out_of_order(record, step)
        else:
            record.time = time
        record.step, record.line = number, line
        automata = self.automata
        table = (only is None and automata.steps.get(state)) or automata.stepping(state, only)
        record.states = record.states.translate(table)
        if record.runs is None:
            is_news = record.states.translate(self.reportable) != record.heard
            return self.news(record) if is_news else ()
        tag = Trigger(number, line)
        failed = {
            index: stepper.step(run, state, time, tag)
            for (index, stepper), run in self._runs(record)
            if only is None or index in only
        }
        return self._stepped(record, failed)

    def due(self, record: Record) -> int | None:
        """The instant after which the passing of time alone may settle something."""
        first = None
        for (_, stepper), run in self._runs(record):
            if run.alarms and (due := stepper.due(run)) is not None:
                first = due if first is None else min(first, due)
        return first

    def wait(self, record: Record, now: int) -> Sequence[Report]:
        record.time = max(record.time, now)
        failed = {index: stepper.wait(run, now) for (index, stepper), run in self._runs(record)}
        return self._stepped(record, failed)

    def close(self, record: Record) -> list[Report]:
        """End it, which settles its verdicts. It is counted, and must not be used again."""
        failed = {index: stepper.close(run) for (index, stepper), run in self._runs(record)}
        final = [
            Verdict.SATISFIED if verdict.holds else Verdict.VIOLATED
            for verdict in self._own_verdicts(record)
        ]
        return self._leave(record, self._excused(record, final), failed)

    def drop(self, record: Record, *, quietly: bool = False) -> list[Report]:
        """Count it by its verdicts so far. It must not be used again."""
        return self._leave(record, self.verdicts(record), None if quietly else {})

    def stop(self, record: Record, distance: int) -> None:
        """The stream stops here, so it is known which of its edges cut the record."""
        if (pauses := self._pauses) and record.last is not None:
            record.cut &= pauses.may_have_begun(record.began, all_seen=True)
            record.over = not pauses.may_go_on(record.last, distance - record.distance)

    def so_far(self, record: Record) -> list[Report]:
        if record.runs or record.cut or record.over:
            return self._report(record, self._codes(self.verdicts(record)), {})
        return self._report(record, record.states.translate(self.automata.codes), {})

    def verdicts(self, record: Record) -> list[Verdict]:
        verdicts = self._own_verdicts(record)
        for index in self._ending_in_silence if record.over else ():
            if not verdicts[index].holds:
                verdicts[index] = Verdict.VIOLATED
        return self._excused(record, verdicts)

    def tallies(self, records: Iterable[Record]) -> list[Counts]:
        """For each spec, the counts of these records and of those that are gone."""
        tallies = [tally.copy() for tally in self._gone]
        automata, rows = self.automata, []
        for record in records:
            if record.runs or record.cut or record.over or self._activations:
                self._count(tallies, self.verdicts(record))
            else:
                rows.append(record.states)
        codes = automata.start[:0].join(rows).translate(automata.codes)
        for index, tally in enumerate(tallies):
            column = codes[index :: len(automata.start)]
            tally.update(
                {verdict: column.count(automata.pack([CODE[verdict]])) for verdict in CODE}
            )
        return tallies

    def is_at_rest(self, record: Record, now: int = NO_TIME) -> bool:
        """Whether nothing is owed or remembered, so that from `now` a new record would do."""
        now = max(now, record.time)
        if not all(stepper.is_at_rest(run, now) for (_, stepper), run in self._runs(record)):
            return False
        self._refresh(record)
        return self.automata.are_as_new(record.states)

    def news(self, record: Record, failed: Failed = {}) -> list[Report]:  # noqa: B006 (only read)
        record.heard = codes = record.states.translate(self.reportable)
        if record.cut:
            codes = self.automata.pack(map(self._code, range(len(codes)), self.verdicts(record)))
        return self._report(record, codes, failed)

    def _automaton(self, formula: Formula, owner: Spec, each_trigger: bool) -> Dfa | None:
        if each_trigger or not suits_automaton(formula):
            return None
        options = self._options
        try:
            return to_dfa(formula, one_event=options.one_event, max_states=options.max_states)
        except TooManyStates as error:
            if formula.bounds():
                return None
            raise TooManyStates.at(owner.place, str(error)) from None

    def _naming(self, events: State) -> frozenset[int]:
        """The formulas that name any of these."""
        return frozenset(i for i, names in enumerate(self._names) if not names.isdisjoint(events))

    def _code(self, index: int, verdict: Verdict) -> int:
        is_class = len(self.numbers) <= index < self._spoken
        certain = verdict is Verdict.VIOLATED if is_class else verdict.certain
        return CODE[verdict] if certain or self._options.changes else SILENT

    def _codes(self, verdicts: list[Verdict]) -> Packed:
        return self.automata.pack(map(CODE.__getitem__, verdicts))

    def _runs(self, record: Record) -> Iterable[tuple[tuple[int, Stepper], Run]]:
        return zip(self._steppers, record.runs or (), strict=False)

    def _stepped(self, record: Record, failed: Failed) -> Sequence[Report]:
        for (index, stepper), run in self._runs(record):
            # Telling true so far from false so far takes a look at all that is open.
            may_be_certain = failed.get(index) or not (run.open or self._each[index])
            if run.steps and (may_be_certain or self._options.changes):
                verdict = stepper.verdict(run)
                record.states = self.automata.with_verdict(record.states, index, verdict)
        is_news = any(failed.values()) or record.states.translate(self.reportable) != record.heard
        return self.news(record, failed) if is_news else ()

    def _refresh(self, record: Record) -> None:
        for (index, stepper), run in self._runs(record):
            record.states = self.automata.with_verdict(record.states, index, stepper.verdict(run))

    def _own_verdicts(self, record: Record) -> list[Verdict]:
        if record.runs:
            self._refresh(record)
        codes = self.automata.unpack(record.states.translate(self.automata.codes))
        return list(map(VERDICTS.__getitem__, codes))

    def _excused(self, record: Record, verdicts: list[Verdict]) -> list[Verdict]:
        """A failure that steps before the stream's start could explain is never certain."""
        for index, twin in self._twins.items() if record.cut else ():
            if verdicts[index] is Verdict.VIOLATED and verdicts[twin] is not Verdict.VIOLATED:
                verdicts[index] = Verdict.FALSE_SO_FAR
        return verdicts

    def _count(self, tallies: list[Counts], verdicts: list[Verdict]) -> None:
        for tally, verdict in zip(tallies, verdicts, strict=False):
            tally[verdict] += 1
        for index, activation in self._activations.items():
            tallies[index][MET] += verdicts[index].holds and verdicts[activation].holds

    def _leave(
        self, record: Record, verdicts: list[Verdict], failed: Failed | None
    ) -> list[Report]:
        self._count(self._gone, verdicts)
        reports = [] if failed is None else self._report(record, self._codes(verdicts), failed)
        record.runs = record.alarm = None
        return reports

    def _report(self, record: Record, codes: Packed, failed: Failed) -> list[Report]:
        told, record.told = record.told, codes
        case, step, line, unpack = record.binding[0], record.step, record.line, self.automata.unpack
        changed = compress(zip(self.numbers, unpack(codes), strict=False), map(ne, told, codes))
        key = tuple(zip(self.per, record.binding[1:], strict=True)) if self.per else ()
        # A tuple's own constructor is twice as quick, and there may be millions.
        reports = [
            _new(SpecReport, (case, step, spec, VERDICTS[new], key, line, None, False))
            for spec, new in changed
            if new != SILENT
        ]
        if failed:
            first = SpecReport(case, step, 0, Verdict.VIOLATED, key, line)
            reports = self._with_triggers(record, reports, failed, first)
        classes = slice(len(self.numbers), self._spoken)
        if not self._classes or codes[classes] == told[classes]:
            return [*reports]
        verdicts = {
            name: own if code == SILENT else VERDICTS[code]
            for name, own, code in zip(
                self._classes, self.verdicts(record)[classes], unpack(codes[classes]), strict=True
            )
        }
        possible = tuple(name for name, v in verdicts.items() if v is not Verdict.VIOLATED)
        matching = tuple(name for name, verdict in verdicts.items() if verdict.holds)
        return [*reports, ClassReport(case, step, possible, matching, key, line)]

    def _with_triggers(
        self, record: Record, reports: list[SpecReport], failed: Failed, like: SpecReport
    ) -> list[SpecReport]:
        """A report for each failing trigger, in place of the one that its spec is violated."""
        for index, spec in enumerate(self.numbers):
            failures = failed.get(self._twins.get(index, index) if record.cut else index)
            if failures and self._each[index]:
                others = [report for report in reports if report.spec != spec]
                is_first = len(others) < len(reports)
                reports = others + [
                    like._replace(spec=spec, trigger=failure.tag, again=bool(n) or not is_first)
                    for n, failure in enumerate(sorted(failures))
                ]
        return reports


def _has_triggers(formula: Formula) -> bool:
    return formula.op is Op.ALWAYS and not formula.bound
