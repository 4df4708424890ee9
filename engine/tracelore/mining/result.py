"""What mining finds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from tracelore.logic.compliance import Tally
from tracelore.logic.english import for_each
from tracelore.logic.failures import Failure
from tracelore.logic.instance_text import formula_text, sentence
from tracelore.logic.patterns.pattern import Pattern, fill
from tracelore.mining.options import MineOptions
from tracelore.model.displayed import Displayed
from tracelore.model.log import Log
from tracelore.model.slicing import Slices
from tracelore.model.spec import Spec, SpecFile
from tracelore.wording import counted, percent
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import Problem


class Delays(NamedTuple):
    """From the triggers that have an answer to the nearest one, in nanoseconds."""

    answered: int
    fastest: int
    median: int
    slowest: int
    histogram: tuple[tuple[int, int], ...]
    """Each bin's upper end, which it includes, and its count."""


class Limit(NamedTuple):
    """A bound on a rule's delays that the log never passed."""

    kind: Literal["deadline", "wait"]
    formula: Formula
    duration: int
    risk: float
    """The share of new traces that are expected to pass it."""
    if_answered: Formula
    """The same, but with no demand that an answer comes at all."""


@dataclass(frozen=True, eq=False)
class Rule:
    pattern: Pattern
    names: tuple[str, ...]
    """The proposition in each of the pattern's holes."""
    cases: Tally
    events: Tally
    """A rule with no trigger is put to the test once in each trace that activates it."""
    support: float
    score: float
    otherwise: float | None = None
    """How often the guarantee holds where the assumption is false."""
    one_event: bool = False
    counterexample: Failure | None = None
    equivalents: tuple[Rule, ...] = ()
    class_name: str | None = None
    """The class that it is a rule of, and whose traces alone it counts."""
    per: tuple[str, ...] = ()
    """Its keys. If there are any, its counts are of slices."""
    window: bool = False
    """Whether the edges of such a log may cut traces short."""
    pending: int = 0
    """The cut traces on which it is not settled. `cases` leaves them out."""
    delays: Delays | None = None
    limits: tuple[Limit, ...] = ()
    risk: float = 0.0
    """As for a `Limit`, if the miner chose a bound in the rule itself."""
    only_timed: bool = False
    """Whether it is listed for its limits alone."""

    def __repr__(self) -> str:
        shares = f"confidence {percent(self.confidence)}, support {percent(self.support)}"
        return f"<Rule {self.spec.written}: {shares}>"

    @property
    def spec(self) -> Spec:
        return Spec(self.formula, class_name=self.class_name, per=self.per, window=self.window)

    @property
    def specs(self) -> tuple[Spec, ...]:
        """The rule and its limits."""
        return self.spec, *(replace(self.spec, formula=limit.formula) for limit in self.limits)

    @property
    def spec_file(self) -> SpecFile:
        return SpecFile(self.specs)

    @property
    def confidence(self) -> float:
        return self.cases.rate

    @cached_property
    def propositions(self) -> tuple[str, ...]:
        """`names`, and then those that the pattern itself has."""
        return self.names + self.pattern.constants

    @cached_property
    def formula(self) -> Formula:
        return self.pattern.instance(*self.names)

    @property
    def activation(self) -> Formula:
        return self.fill(self.pattern.activation)

    @property
    def english(self) -> str:
        return for_each(self.per, sentence(self.pattern, self.names, self.one_event))

    @property
    def text(self) -> str:
        """The formula as it prints, without building it."""
        return formula_text(self.pattern.formula, self.pattern, self.names)

    @property
    def bindings(self) -> dict[str, str]:
        """A proposition's plain name for each `?` hole, a formula for `??`, a distance for `?t`."""
        filling = self._filling
        shapes = dict(self.pattern.fillers)
        inner = {hole for shape in shapes.values() for hole in shape.holes()}
        plain = {hole.name: name for hole, name in filling.items() if hole not in inner}
        formulas = {hole.name: str(self.fill(shape)) for hole, shape in shapes.items()}
        return plain | formulas | dict(self.pattern.distances)

    def fill(self, formula: Formula) -> Formula:
        """A formula over the pattern's holes, with this rule's names in them."""
        return fill(formula, self._filling)

    @property
    def _filling(self) -> dict[Formula, str]:
        return dict(zip(self.pattern.holes, self.names, strict=True))


class Detection(NamedTuple):
    """How well breaking some rule tells that a trace is outside the group."""

    caught: int
    missed: int
    false_alarms: int
    accepted: int

    @property
    def precision(self) -> float | None:
        flagged = self.caught + self.false_alarms
        return self.caught / flagged if flagged else None

    @property
    def recall(self) -> float:
        return self.caught / (self.caught + self.missed)

    @property
    def f1(self) -> float:
        return 2 * self.caught / (2 * self.caught + self.missed + self.false_alarms)


class SeparatingRule(NamedTuple):
    rule: Rule
    caught: int
    """The outsiders that break it."""
    newly_caught: int
    """Those of them that break no rule before it."""
    example: int
    """The index of one of those."""


@dataclass(frozen=True)
class Separation:
    """Rules that one group of traces follows and the others break."""

    class_name: str | None
    """`None` for the positive traces against the negative ones."""
    rules: tuple[SeparatingRule, ...]
    fitted: Detection
    held_out: Detection | None
    """Of rules chosen in the same way without those traces; `None` if there are too few."""


class Reason(NamedTuple):
    cause: Rule | str
    """A rule that a trace breaks, or a rare event that it has."""
    traces: int
    """How many do."""


class Unusual(NamedTuple):
    among: Slices
    place: int
    """In `among.log`."""
    score: float
    reasons: tuple[Reason, ...]
    """The strongest first."""

    @property
    def trace(self) -> int:
        return int(self.among.traces[self.place])

    @property
    def title(self) -> str:
        return self.among.log.title(self.place)


@dataclass(frozen=True, eq=False)
class Part:
    """The rules about the traces of the log, or about its slices under one key."""

    slices: Slices
    rules: tuple[Rule, ...]
    traces: int
    """Or slices, of those that were mined."""
    events: int
    people: bool = False
    endless: bool = False
    """Whether its traces are stretches of a stream."""
    found: tuple[Rule, ...] = ()
    """Every evident rule, implied or not."""
    significant_score: float = 0.0
    """Among this many candidates, chance alone reaches a lower score now and then."""

    @property
    def per(self) -> tuple[str, ...]:
        return self.slices.per

    @property
    def unit(self) -> str:
        return "slice" if self.per else "trace"


@dataclass(frozen=True)
class MineResult(Displayed):
    log: Log
    options: MineOptions
    patterns: tuple[Pattern, ...]
    """Those that were asked for."""
    parts: tuple[Part, ...]
    traces: int
    """Those that were mined: all but the negative and the unlabelled ones."""
    events: int
    propositions: tuple[str, ...]
    """All that occur in them."""
    implied: int = 0
    """Instances that are hidden because the rules imply them."""
    by_chance: int = 0
    passed_over: bool = False
    """Whether more may hold by chance: among hundreds of events, hopeless pairs are not counted."""
    """Instances that are left out for want of evidence."""
    beyond_top: int = 0
    separations: tuple[Separation, ...] = ()
    unusual: tuple[Unusual, ...] = ()
    """The most unusual first, if there are no labels."""
    complete: bool = True
    notes: tuple[Problem, ...] = ()

    def __repr__(self) -> str:
        found = f"{counted(len(self.rules), 'rule')} of {counted(self.traces, 'trace')}"
        return f"<MineResult: {found}{'' if self.complete else ', stopped early'}>"

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """Part by part, and best first in each."""
        return tuple(rule for part in self.parts for rule in part.rules)

    @property
    def spec_file(self) -> SpecFile:
        """The rules, and the names that let `check` tell events that were never seen."""
        named = {name for rule in self.rules for name in rule.propositions}
        specs = tuple(spec for rule in self.rules for spec in rule.specs)
        return SpecFile(specs, tuple(sorted(named.union(self.propositions))), self.log.reading)

    @property
    def separates(self) -> bool:
        """Whether `rules` are those of the separations."""
        found = any(separation.rules for separation in self.separations)
        return found and not (self.options.pattern or self.options.all)
