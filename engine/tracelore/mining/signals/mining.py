"""From runs of signals to a ranked list of rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tracelore.deadline import Deadline, Progress
from tracelore.logic.compliance import Tally
from tracelore.logic.patterns.pattern import Pattern
from tracelore.logic.resets import cycles_back, running_for, spec_under_reset
from tracelore.mining.options import MineOptions
from tracelore.mining.result import Detection, Part, SeparatingRule, Separation
from tracelore.mining.signals.asked import asked_drafts, guarantee_of
from tracelore.mining.signals.default_search import DefaultSearch, with_inputs
from tracelore.mining.signals.drafts import Draft, Kind, merged
from tracelore.mining.signals.faults import GUARANTEED_SHARES, Faults, smallest_cover, telltales
from tracelore.mining.signals.recording import Recording, Signal, before
from tracelore.mining.signals.resets import find_reset
from tracelore.mining.signals.result import SignalResult, SignalRule
from tracelore.model.conditions import signals_in
from tracelore.model.log import LONG_RUN, Label, Log
from tracelore.model.slicing import Slices
from tracelore.model.spec import Spec
from tracelore.model.wires import Role, unknown
from tracelore.wording import counted, listed
from tracelore_grammar.formula import TRUE, Formula, Op, disjunction, prop
from tracelore_grammar.operators import TEMPORAL
from tracelore_grammar.source import Problem, Severity

MOST_RULES = 60
"""About what a person will review before putting assertions into a design."""
MOST_SIGNALS = 120
"""The time grows as the square, and outer signals come first."""


def suits_signals(log: Log, options: MineOptions, patterns: Sequence[Pattern]) -> bool:
    """Whether these are clocked signals, and the question is one that this search answers."""
    mined = log.labelled(Label.POSITIVE)
    if not len(mined) or any(log.classes) or options.confidence not in (None, 1):
        return False
    if options.per or options.hole or options.scheduler or options.vacuous or options.max_size:
        return False
    if not all(guarantee_of(pattern.formula) for pattern in patterns):
        return False
    is_long = log.lengths[mined].mean() >= LONG_RUN
    has_states = bool(patterns and is_long) and any(each[1:] for each in log.letters)
    return log.is_sampled or has_states


def mine_signals(
    log: Log,
    options: MineOptions,
    patterns: Sequence[Pattern],
    deadline: Deadline,
    progress: Progress,
) -> SignalResult:
    return _Mining(log, options, bool(patterns), deadline).result(patterns, progress)


class _Mining:
    def __init__(self, log: Log, options: MineOptions, is_asked: bool, deadline: Deadline) -> None:
        self._log, self._options, self._deadline = log, options, deadline
        good, self._faulty = log.labelled(Label.POSITIVE), log.labelled(Label.NEGATIVE)
        self._recording = Recording(log if len(good) == len(log) else log.select(good))
        self._faults = Faults(Recording(log.select(self._faulty)), self._faulty)
        self._notes: list[Problem] = []
        # A pattern is filled as it is written, so there a reset is one more signal unless given.
        is_given = "reset" in dict(log.reading.settings)
        self._reset = find_reset(self._recording) if is_given or not is_asked else None
        self._signals = self._chosen(with_inputs(self._recording.signals, options.input))
        self._search = DefaultSearch(
            self._recording, self._signals, self._reset, deadline, options.all or is_asked
        )
        if self._search.is_lockstep:
            self._note(
                "this run is short and repeats one script, so signals may agree by chance; only"
                " rules about the next cycle that held in several situations are kept"
                " (--all lists more)"
            )

    def result(self, patterns: Sequence[Pattern], progress: Progress) -> SignalResult:
        search, options, recording = self._search, self._options, self._recording
        if patterns:
            asked = (asked_drafts(search.explainer, p.formula, search.signals) for p in patterns)
            rules = [
                replace(rule, filled=tuple(filled.items()))
                for found in asked
                for draft, filled in found
                for rule in self._rules([draft])
            ]
        else:
            drafts = sorted(search.drafts(progress), key=self._rank)
            rules = self._rules(
                drafts if options.all else merged(drafts, options.top or MOST_RULES)
            )
        most = None if options.all else options.top or (None if patterns else MOST_RULES)
        kept = rules[:most]
        kept += self._catching_the_rest(kept, rules[len(kept) :], may_search=not patterns)
        inputs = [s.name for s in self._signals if s.varies and search.is_input(s)]
        said = {*inputs, *(name for rule in kept for name in rule.subjects)}
        caught = {trace for rule in kept for trace in rule.catches}
        ordered = tuple(sorted(kept, key=lambda rule: rule.is_assumption))
        return SignalResult(
            self._log,
            options,
            tuple(patterns),
            (Part(Slices.unsliced(self._log), ordered, len(recording.log), recording.cycles),),
            traces=len(recording.log),
            events=recording.cycles,
            propositions=tuple(signal.name for signal in self._signals if signal.width == 1),
            beyond_top=len(set(rules) - set(kept)),
            separations=(self._separation(kept),) if len(self._faulty) else (),
            complete=not self._deadline.passed(),
            notes=tuple(self._notes),
            reset=self._reset,
            signals=tuple(signal.name for signal in self._signals),
            input_signals=tuple(inputs),
            unexplained=tuple(
                s.name for s in search.signals if s.name not in said and not patterns
            ),
            fewest_triggers=search.explainer.fewest,
            missed=tuple(trace for trace in self._faulty.tolist() if trace not in caught),
        )

    def _chosen(self, signals: list[Signal]) -> list[Signal]:
        resets = self._reset.propositions() if self._reset else []
        copies = [s.numbers for s in signals if s.name in resets]
        signals = [
            signal
            for signal in signals
            if signal.role is not Role.BENCH
            and len(signal.census[0])
            and not any(np.array_equal(signal.numbers, own, equal_nan=True) for own in copies)
        ]
        if absent := [signal.name for signal in signals if self._faults.lack(signal)]:
            self._note(f"some faulty runs lack {listed(absent)}, so no rule names those")
            signals = [signal for signal in signals if signal.name not in absent]
        if beyond := [signal for signal in signals if signal.varies][MOST_SIGNALS:]:
            left = counted(len(beyond), "inner signal")
            self._note(f"{left} were not searched; choose a part with --scope or --signal")
        return [signal for signal in signals if signal not in beyond]

    def _note(self, message: str) -> None:
        self._notes.append(Problem(message, severity=Severity.NOTE))

    def _rank(self, draft: Draft) -> tuple[bool, bool, int, int]:
        """A signal's rules stay together, and the design's ports come before its insides."""
        names, wires = [signal.name for signal in self._signals], self._log.wires
        subject = draft.subjects[0]
        depth = wires[subject].path.count(".") if subject in wires else 0
        is_late = draft.kind > Kind.DEFINITION
        return draft.kind is not Kind.RESET, is_late, depth, names.index(subject)

    def _rules(self, drafts: Iterable[Draft]) -> list[SignalRule]:
        rules = (self._rule(draft) for draft in drafts)
        return [rule for rule in rules if rule and rule.support >= (self._options.support or 0)]

    def _rule(self, draft: Draft) -> SignalRule | None:
        """Every rule is held to the evaluator, as `check` will hold it."""
        weaker = self._unless_unknown(draft)
        for each in (weaker, _after_start(weaker)):
            spec = spec_under_reset(Spec(each.formula), self._reset)
            if self._holds(formula := spec.formula):
                break
        else:
            return None
        trigger = formula.children[0].children[0] if spec.plain else each.trigger
        # Most rules hold even at the cycle when a reset begins, and read better so.
        stronger = each._replace(trigger=trigger).formula
        steps = self._recording.steps(trigger)
        runs = int(np.count_nonzero(np.add.reduceat(steps, self._recording.log.offsets[:-1])))
        subjects = [signal for signal in self._signals if signal.name in draft.subjects]
        return SignalRule(
            Pattern.of(stronger if self._holds(stronger) else formula),
            (),
            cases=Tally(runs, runs),
            events=Tally(int(steps.sum()), int(steps.sum())),
            support=runs / len(self._recording.log),
            score=float(steps.sum()),
            plain=each.formula,
            subjects=draft.subjects,
            is_assumption=all(map(self._search.is_input, subjects)),
            is_fitted=draft.kind is Kind.TELLTALE,
            catches=self._faults.caught_by(formula),
        )

    def _holds(self, formula: Formula) -> bool:
        recording = self._recording
        return bool(recording.evaluator.at_first_steps(recording.bits(formula)).all())

    def _unless_unknown(self, draft: Draft) -> Draft:
        """A register that no reset reaches is unknown until it is first written."""
        is_next = draft.guarantee.op is Op.WEAK_NEXT
        claim = draft.guarantee.children[0] if is_next else draft.guarantee
        names = sorted(self._start_unknown & signals_in(claim))
        if any(node.op in TEMPORAL for node in claim.subformulas()) or draft.kind is Kind.RESET:
            return draft
        claim = disjunction([claim, *(prop(unknown(name)) for name in names)])
        return draft._replace(guarantee=Formula(Op.WEAK_NEXT, claim) if is_next else claim)

    @cached_property
    def _start_unknown(self) -> frozenset[str]:
        recording, reset = self._recording, self._reset
        settled = recording.steps(~reset | before(reset)) if reset else slice(None)
        return frozenset(s.name for s in self._signals if np.isnan(s.numbers[settled]).any())

    def _catching_the_rest(
        self, kept: list[SignalRule], spare: list[SignalRule], may_search: bool
    ) -> list[SignalRule]:
        missed = frozenset(self._faulty.tolist()).difference(*(rule.catches for rule in kept))
        search = self._search
        outputs = [signal for signal in search.signals if not search.is_input(signal)]
        for shares in GUARANTEED_SHARES if may_search else ():
            if not missed.difference(*(rule.catches for rule in spare)):
                break
            drafts = telltales(
                self._recording, search.signals, outputs, self._reset, self._deadline, shares
            )
            spare = spare + sorted(self._rules(drafts), key=lambda rule: -rule.events.met)
        return [spare[place] for place in smallest_cover([missed & {*r.catches} for r in spare])]

    def _separation(self, rules: list[SignalRule]) -> Separation:
        caught: set[int] = set()
        chosen = []
        for place in smallest_cover([frozenset(rule.catches) for rule in rules]):
            new = sorted(set(rules[place].catches) - caught)
            chosen.append(SeparatingRule(rules[place], len(rules[place].catches), len(new), new[0]))
            caught.update(new)
        fitted = Detection(
            len(caught), len(self._faulty) - len(caught), 0, len(self._recording.log)
        )
        return Separation(None, tuple(chosen), fitted, None)


def _after_start(draft: Draft) -> Draft:
    """At a run's first cycles there are no earlier values to compare with."""
    started = running_for(None, cycles_back(draft.guarantee))
    return draft._replace(trigger=started if draft.trigger is TRUE else draft.trigger & started)
