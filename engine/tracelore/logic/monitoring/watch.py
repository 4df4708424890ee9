"""Follows the specs that have the same keys along one case or slice, and says what is new."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache

from tracelore.logic.automata.dfa import Dfa, Verdict
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.limits import TooManyStates
from tracelore.logic.monitoring.automata import VERDICTS, Member, Only, States, automata_of
from tracelore.logic.monitoring.ledger import SILENT, Counts, Ledger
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
Failed = Mapping[int, list[Failure]]
_STATES_KEPT = 1 << 14


class Record:
    """All that is kept of an open case or slice. There may be a million."""

    __slots__ = (
        *("alarm", "began", "binding", "cut", "distance", "first", "last", "line", "over"),
        *("runs", "states", "step", "time", "told"),
    )

    def __init__(self, binding: Binding, states: States, silence: bytes) -> None:
        self.binding, self.states = binding, states
        self.runs: dict[int, Run] | None = None
        """Those of the steppers that wait for something or remember it, by their formulas."""
        self.told = silence
        """The codes of the verdicts, as they were last reported."""
        self.step = self.line = self.began = self.distance = 0
        self.time = NO_TIME
        self.cut = False
        """Whether it may have begun before the stream did."""
        self.over = False
        """Whether the stream stopped long after it had."""
        self.first: State | None = None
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
        activations: dict[int, int] = {}
        """For a spec with a tolerance, the formula that says whether it was triggered."""
        for index, spec in enumerate(specs.values()):
            if spec.window and (twin := with_unseen_start(spec.formula)):
                self._twins[index] = len(formulas)
                formulas.append(twin)
                owners.append(spec)
            if spec.tolerance:
                activations[index] = len(formulas)
                formulas.append(activation_of(spec.formula))
                owners.append(spec)
        # A deadline has its own end, which may lie later.
        ending_in_silence = [
            index
            for index, owner in enumerate(owners)
            if owner.window and not owner.formula.uses_clock()
        ]
        self._pauses = Pauses() if any(spec.window for spec in specs.values()) else None
        names_of = [frozenset(owner.formula.propositions()) for owner in owners]
        names_of[len(specs) : self._spoken] = (
            frozenset(formula.propositions()) for formula in formulas[len(specs) : self._spoken]
        )
        self.named = frozenset[str]().union(*names_of)
        compared = (o.formula.propositions() for o in owners if o.keys_compared)
        self.needing_keys = frozenset(n for names in compared for n in names if not is_threshold(n))
        """The events that get a value of their own for each key that they lack."""
        self._each = [
            _has_triggers(formula) and (options.every or formula.uses_clock())
            for formula in formulas
        ]
        dfas = list(map(self._automaton, formulas, owners, self._each))
        self._steppers = {i: Stepper(formulas[i]) for i, dfa in enumerate(dfas) if dfa is None}
        self._sleepless = [index for index, own in self._steppers.items() if not own.sleeps]
        self._formulas_with: dict[str, list[int]] = {}
        for index, names in enumerate(names_of):
            for name in names:
                self._formulas_with.setdefault(name, []).append(index)
        reportable = list(map(self._reportable, range(len(formulas))))
        self.automata = automata_of(list(map(Member, dfas, reportable)))
        self._ledger = Ledger(len(specs), reportable, self._twins, activations, ending_in_silence)
        first = self._ledger.news(self.automata.codes(self.automata.start()))
        self.starts_with_news = first != self._ledger.silence
        self.is_plain = not (per or self._steppers or self._pauses)
        """Whether a step is no more than the automata's."""
        self.is_empty = not formulas
        self.naming = cache(self._naming)
        self._waking = lru_cache(_STATES_KEPT)(self._sleepers_naming)
        self._spec_of = {index: index for index in range(len(specs))}
        self._spec_of |= {twin: index for index, twin in self._twins.items()}

    def report_only(self, wanted: Sequence[Collection[Verdict]]) -> None:
        """`wanted` is by `Monitor.specs`."""
        self._ledger.want([wanted[number] for number in self.numbers])

    def open(self, binding: Binding) -> Record:
        record = Record(binding, self.automata.start(), self._ledger.silence)
        if self._sleepless:
            record.runs = {index: self._steppers[index].start() for index in self._sleepless}
        return record

    def advance(self, record: Record, step: Step, only: Only = None) -> Sequence[Report]:
        """Take a step in all the formulas, or `only` in some."""
        state, number, time, line, distance = step
        if pauses := self._pauses:
            if self._twins and not record.step:
                record.cut, record.began = pauses.may_have_begun(distance), distance
                record.first = events_in(state)
            pauses.note(events := events_in(state), record.last, distance - record.distance)
            record.last, record.distance = events, distance
        if time < record.time:
            self._out_of_order(record, step)
        else:
            record.time = time
        record.states, is_news = self.automata.step(record.states, state, only)
        is_news = is_news or (self.starts_with_news and not record.step)
        record.step, record.line = number, line
        if not self._steppers or not (record.runs or self._waking(state)):
            return self.news(record) if is_news else ()
        runs = record.runs = record.runs or {}
        for index in self._waking(state):
            if index not in runs and (only is None or index in only):
                runs[index] = self._steppers[index].start()
        tag = _new(Trigger, (number, line))
        failed = {
            index: self._steppers[index].step(run, state, record.time, tag)
            for index, run in runs.items()
            if (only is None or index in only)
            and not self._steppers[index].passes_over(run, state, record.time)
        }
        return self._stepped(record, failed, is_news)

    def due(self, record: Record) -> int | None:
        """The instant after which the passing of time alone may settle something."""
        first = None
        for index, run in _runs(record):
            if run.alarms and (due := self._steppers[index].due(run)) is not None:
                first = due if first is None else min(first, due)
        return first

    def wait(self, record: Record, now: int) -> Sequence[Report]:
        record.time = max(record.time, now)
        failed = {index: self._steppers[index].wait(run, now) for index, run in _runs(record)}
        return self._stepped(record, failed, False)

    def close(self, record: Record) -> list[Report]:
        """End it, which settles its verdicts. It is counted, and must not be used again."""
        failed = {index: self._steppers[index].close(run) for index, run in _runs(record)}
        self._refresh(record)
        codes = self._ledger.ended(self.automata.codes(record.states), record.cut)
        return self._leave(record, codes, failed)

    def drop(self, record: Record, *, quietly: bool = False) -> list[Report]:
        """Count it by its verdicts so far. It must not be used again."""
        return self._leave(record, self._codes(record), None if quietly else {})

    def stop(self, record: Record, earliest: int, distance: int) -> None:
        """The stream stops here, so it is known which of its edges cut the record."""
        if (pauses := self._pauses) and record.last is not None:
            began = record.began - earliest  # cases that come one after another are not in order
            record.cut &= record.first is not None and pauses.is_cut(record.first, began)
            record.over = not pauses.may_go_on(record.last, distance - record.distance)

    def so_far(self, record: Record) -> list[Report]:
        return self._report(record, self._codes(record), {})

    def verdicts(self, record: Record) -> list[Verdict]:
        return list(map(VERDICTS.__getitem__, self._codes(record)))

    def tallies(self, records: Iterable[Record]) -> list[Counts]:
        """For each spec, the counts of these records and of those that are gone."""
        return self._ledger.tallies(map(self._codes, records))

    def is_at_rest(self, record: Record, now: int = NO_TIME) -> bool:
        """Whether nothing is owed or remembered, so that from `now` a new record would do."""
        now = max(now, record.time)
        if not all(self._steppers[index].is_at_rest(run, now) for index, run in _runs(record)):
            return False
        self._refresh(record)
        return self.automata.are_as_new(record.states)

    def news(self, record: Record, failed: Failed = {}) -> list[Report]:  # noqa: B006 (only read)
        codes = self.automata.codes(record.states)
        if record.cut:
            codes = self._ledger.excused(codes, True, False)
        return self._report(record, self._ledger.news(codes), failed)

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
        return frozenset(index for name in events for index in self._formulas_with.get(name, ()))

    def _sleepers_naming(self, state: State) -> list[int]:
        steppers = self._steppers
        return [i for i in self._naming(state) if i in steppers and steppers[i].sleeps]

    def _reportable(self, index: int) -> frozenset[Verdict]:
        if self._options.changes:
            return frozenset(Verdict)
        is_class = len(self.numbers) <= index < self._spoken
        return frozenset([Verdict.VIOLATED] if is_class else [Verdict.VIOLATED, Verdict.SATISFIED])

    def _stepped(self, record: Record, failed: Failed, is_news: bool) -> Sequence[Report]:
        """Keep the verdicts of the runs that moved, and let go of those that hold nothing."""
        runs = record.runs or {}
        for index, failures in failed.items():
            stepper, run = self._steppers[index], runs[index]
            # Telling true so far from false so far takes a look at all that is open.
            if run.steps and (failures or not run.open or self._options.changes):
                verdict = stepper.verdict(run)
                record.states, is_new = self.automata.with_verdict(record.states, index, verdict)
                is_news = is_news or is_new or bool(failures)
                if stepper.is_done(run, record.time):
                    del runs[index]
        record.runs = runs or None
        return self.news(record, failed) if is_news else ()

    def _refresh(self, record: Record) -> None:
        for index, run in _runs(record):
            verdict = self._steppers[index].verdict(run)
            record.states = self.automata.with_verdict(record.states, index, verdict)[0]

    def _codes(self, record: Record) -> bytes:
        """Its verdicts so far."""
        if record.runs:
            self._refresh(record)
        codes = self.automata.codes(record.states)
        if record.cut or record.over:
            return self._ledger.excused(codes, record.cut, record.over)
        return codes

    def _leave(self, record: Record, codes: bytes, failed: Failed | None) -> list[Report]:
        self._ledger.count(codes)
        reports = [] if failed is None else self._report(record, codes, failed)
        record.runs = record.alarm = None
        return reports

    def _report(self, record: Record, codes: bytes, failed: Failed) -> list[Report]:
        told, record.told = record.told, codes
        case, step, line, numbers = record.binding[0], record.step, record.line, self.numbers
        key = tuple(zip(self.per, record.binding[1:], strict=True)) if self.per else ()
        # A tuple's own constructor is twice as quick, and there may be millions.
        reports = [
            _new(SpecReport, (case, step, numbers[index], verdict, key, line, None, False))
            for index, verdict in self._ledger.changes(told, codes)
        ]
        if failed and any(failed.values()):
            first = SpecReport(case, step, 0, Verdict.VIOLATED, key, line)
            reports = self._with_triggers(record, reports, failed, first)
        classes = slice(len(self.numbers), self._spoken)
        if not self._classes or codes[classes] == told[classes]:
            return [*reports]
        verdicts = {
            name: own if code == SILENT else VERDICTS[code]
            for name, own, code in zip(
                self._classes, self.verdicts(record)[classes], codes[classes], strict=True
            )
        }
        possible = tuple(name for name, v in verdicts.items() if v is not Verdict.VIOLATED)
        matching = tuple(name for name, verdict in verdicts.items() if verdict.holds)
        return [*reports, ClassReport(case, step, possible, matching, key, line)]

    def _with_triggers(
        self, record: Record, reports: list[SpecReport], failed: Failed, like: SpecReport
    ) -> list[SpecReport]:
        """A report for each failing trigger, in place of the one that its spec is violated."""
        for index in sorted({self._spec_of[own] for own in failed if own in self._spec_of}):
            spec = self.numbers[index]
            failures = failed.get(self._twins.get(index, index) if record.cut else index)
            if failures and self._each[index]:
                others = [report for report in reports if report.spec != spec]
                is_first = len(others) < len(reports)
                reports = others + [
                    like._replace(spec=spec, trigger=failure.tag, again=bool(n) or not is_first)
                    for n, failure in enumerate(sorted(failures))
                ]
        return reports


def _runs(record: Record) -> Iterable[tuple[int, Run]]:
    return record.runs.items() if record.runs else ()


def _has_triggers(formula: Formula) -> bool:
    return formula.op is Op.ALWAYS and not formula.bound
