"""A classifier as it is used and saved: a formula for each class, and the tie-break."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.logic.vocabulary import with_comparisons
from tracelore.model.log import Log
from tracelore.model.spec import Spec
from tracelore_grammar.formula import Formula, conjunction
from tracelore_grammar.source import InputError, Place, refuse_errors


@dataclass(frozen=True, slots=True)
class Prediction:
    trace: int
    class_name: str | None
    matches: tuple[str, ...]
    """The classes whose formulas hold. Unless there is exactly one, the tie-break decided."""
    actual: str | None = None

    @property
    def remark(self) -> str:
        if len(self.matches) == 1:
            return ""
        return f"matches {' and '.join(self.matches) or 'no class'}"

    @property
    def wrong(self) -> bool:
        return self.actual is not None and self.actual != self.class_name


@dataclass(frozen=True)
class Classifier:
    """In a tie the larger formula is doubted, since it is likelier to have fitted by chance.

    So the smallest of several matching formulas wins, and if none matches, the largest does.
    Among equals the first wins. A saved classifier therefore predicts as the learned one did.
    """

    formulas: Mapping[str, Formula]

    @classmethod
    def of(cls, specs: Iterable[Spec], source: str = "") -> Classifier:
        """A class with several specs needs them all. Specs with no class are ignored."""
        parts: dict[str, list[Formula]] = {}
        for spec in specs:
            if spec.class_name is not None:
                parts.setdefault(spec.class_name, []).append(spec.formula)
        if not parts:
            message = "this is no classifier; it needs lines such as: spec @late rule: F overdue"
            raise InputError.at(Place(source), message)
        return cls({name: conjunction(formulas) for name, formulas in parts.items()})

    @property
    def specs(self) -> list[Spec]:
        return [Spec(formula, name, name) for name, formula in self.formulas.items()]

    def predict(
        self,
        log: Log,
        traces: Sequence[int] | None = None,
        *,
        actual: Sequence[str | None] | None = None,
        abstain: bool = False,
    ) -> list[Prediction]:
        """For these traces, or all. `actual` gives the true class of each trace of the log."""
        traces = range(len(log)) if traces is None else traces
        if not traces:
            return []
        verdicts = verdicts_of(list(self.formulas.values()), log, traces).T

        @cache
        def decide(row: bytes) -> tuple[str | None, tuple[str, ...]]:
            matches = tuple(name for name, holds in zip(self.formulas, row, strict=True) if holds)
            return None if abstain and len(matches) != 1 else self._choose(matches), matches

        return [
            Prediction(trace, *decide(row.tobytes()), actual[trace] if actual else None)
            for trace, row in zip(traces, verdicts, strict=True)
        ]

    def _choose(self, matches: Sequence[str]) -> str | None:
        if matches:
            return min(matches, key=lambda name: self.formulas[name].size)
        return max(self.formulas, key=lambda name: self.formulas[name].size, default=None)


def verdicts_of(formulas: Sequence[Formula], log: Log, traces: ArrayLike) -> NDArray[np.bool_]:
    """A row for each formula. A comparison that the log cannot make is an error."""
    names = {name for formula in formulas for name in formula.propositions()}
    log, problems = with_comparisons(log, map(Spec, formulas), names)
    refuse_errors(problems)
    evaluator = Evaluator(replace(log, attributes={}).select(traces))
    verdicts = [evaluator.verdicts(formula) for formula in formulas]
    return np.array(verdicts, np.bool_).reshape(-1, len(evaluator.log))
