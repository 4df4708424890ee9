"""What the search of signals finds."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tracelore.logic.cycle_english import cycle_sentence
from tracelore.logic.resets import spec_under_reset
from tracelore.mining.result import MineResult, Rule
from tracelore.model.spec import Spec, SpecFile
from tracelore_grammar.formula import Formula


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SignalRule(Rule):
    """Its `formula` holds as it stands, so it names the reset if it has to."""

    plain: Formula
    """As it is shown and saved, with the reset left to be understood."""
    subjects: tuple[str, ...]
    """The signals that it constrains."""
    is_assumption: bool
    """Whether those are inputs, so that the environment keeps the rule and not the design."""
    is_fitted: bool = False
    """Whether it cuts through data, and so may describe these runs more than the design."""
    catches: tuple[int, ...] = ()
    """The negative traces that break it."""
    filled: tuple[tuple[str, str], ...] = ()
    """What stands in each hole of the pattern that was asked for."""

    @property
    def english(self) -> str:
        return cycle_sentence(self.plain)

    @property
    def bindings(self) -> dict[str, str]:
        return dict(self.filled)


@dataclass(frozen=True, kw_only=True, repr=False)
class SignalResult(MineResult):
    reset: Formula | None
    signals: tuple[str, ...]
    """Those that were searched."""
    input_signals: tuple[str, ...]
    unexplained: tuple[str, ...]
    """The design's signals of which no rule says anything."""
    fewest_triggers: int
    missed: tuple[int, ...] = ()
    """The negative traces that break no rule."""

    @property
    def signal_rules(self) -> list[SignalRule]:
        return [rule for rule in self.rules if isinstance(rule, SignalRule)]

    @property
    def separates(self) -> bool:
        return False

    @property
    def spec_file(self) -> SpecFile:
        """It lists the signals that its rules need, so no other counts as a new event."""
        from tracelore.model.conditions import signals_in

        specs = tuple(spec_under_reset(Spec(rule.plain), self.reset) for rule in self.signal_rules)
        used = {name for spec in specs for name in signals_in(spec.formula)}
        paths = {str(wire) for name, wire in self.log.wires.items() if name in used}
        reading = self.log.reading
        kept = [
            (k, v) for k, v in reading.settings if k != "reset" and (k != "signal" or v in paths)
        ]
        kept += (
            [("reset", "!" * bool(self.reset.children) + self.reset.propositions()[0])]
            if self.reset
            else []
        )
        settings = tuple(sorted(kept, key=lambda setting: setting[0] == "signal"))
        return SpecFile(specs, (), replace(reading, settings=settings))
