"""What a user can ask of classification."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tracelore.learning.options import LogSearchOptions
from tracelore.options import option
from tracelore_grammar.source import InputError

USUAL_FOLDS = 5


@dataclass(frozen=True, kw_only=True)
class ClassifyOptions(LogSearchOptions):
    timeout: float = option(10.0, "For all classes and folds together.", metavar="SECONDS", least=0)
    folds: int | None = option(
        None, "Cross-validate; by default 5 without --test, and 0 is none.", metavar="K", least=0
    )
    holdout: float = option(
        0.0, "Test on this share of each class.", metavar="FRACTION", least=0, most=0.9
    )
    seed: int = option(0, "Decides which traces are held out.", metavar="N", least=0)
    abstain: bool = option(False, "Give no class to a trace that matches none or several.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.folds == 1:
            raise InputError.because("folds must be 2 or more, or 0 for no cross-validation")
        if self.folds and self.holdout:
            raise InputError.because("folds and holdout are two ways to score; give one of them")

    def with_scoring(self, traces: int, *, tested: bool) -> ClassifyOptions:
        """Cross-validate if no other way to score was given, and there are traces enough."""
        if tested and self.folds:
            raise InputError.because("--test and --folds are two ways to score; give one of them")
        if tested or self.folds is not None or self.holdout or traces < 2 * USUAL_FOLDS:
            return self
        return replace(self, folds=USUAL_FOLDS)
