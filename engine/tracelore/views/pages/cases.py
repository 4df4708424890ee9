"""The cases behind a page's totals. They are embedded once, and `report.js` draws them on demand.

names    each proposition; `tests` are those that compare an attribute
states   each as indices into names; `words` are sequences of states
cases    [title, word, [unit in ns, gap, ...], step numbers or 0, whole length, identity], where
         the parts of one trace or slice share an identity
kinds    each a reason's words, split where its steps and distances go
reasons  [kind, value, value, ...]
lists    for each rule its rows: [case, step, reason, trigger's step, blamed step, more steps ...]
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.blame import blame
from tracelore.logic.truth import Truth
from tracelore.logic.vocabulary import is_threshold
from tracelore.model.log import Log
from tracelore.model.slicing import Slices
from tracelore.views.outline import Cases

T = TypeVar("T", bound=Hashable)
Steps = NDArray[np.int64]

MOST_BYTES = 3_000_000
"""With the rest of a page, that is under 5 MB. BPI 2012's 262,000 events take about half."""
_BYTES_OF_A_STEP, _BYTES_OF_A_ROW = 6, 18
_FEWEST_ROWS = 10
"""A rule keeps these even on a full page."""
LONGEST_CASE = 1_000
"""A longer one is embedded only around its failures, and has a row for each."""
_AROUND = 5
_MOST_REASONS = 30_000
"""Each takes a tenth of a millisecond or more. Equal traces share theirs."""
_UNEXPLAINED = "not worked out, as the page has too many; check this rule alone"
_VALUE = re.compile(
    r"((?<=step )\d+|(?<=came after )[^;]+|(?<=came )[^;]+(?= earlier)"
    r"|(?<=, )\d[\w., ]*?(?= (?:after|before) step))"
)


class Numbering(dict[T, int], Generic[T]):
    """Gives each new key the next number."""

    def __missing__(self, key: T) -> int:
        return self.setdefault(key, len(self))


class Casebook:
    def __init__(self, safe: Callable[[str], str]) -> None:
        self.names: Numbering[str] = Numbering()
        self._safe = safe
        self._states: Numbering[tuple[int, ...]] = Numbering()
        self._words: Numbering[tuple[int, ...]] = Numbering()
        self._kinds: Numbering[tuple[str, ...]] = Numbering()
        self._reasons: Numbering[tuple[int | str, ...]] = Numbering()
        self._cases: list[list[Any]] = []
        self._lists: list[dict[str, Any]] = []
        self._numbers: dict[Hashable, int] = {}
        self._identities: Numbering[Hashable] = Numbering()
        self._among: dict[tuple[str, ...], Slices] = {}
        self._bytes = self._blamed = 0
        self._state = cache(lambda state: self._states[tuple(self.names[n] for n in sorted(state))])

    def case(self, log: Log, trace: int, among: Slices | None = None) -> int | None:
        """Its number, unless the page is full."""
        steps = np.arange(min(log.lengths[trace], LONGEST_CASE)) + 1
        return self._case(log, trace, steps, among) if self._bytes < MOST_BYTES else None

    def listing(self, cases: Cases) -> tuple[int, str]:
        """The list's number, and what it leaves out."""
        rows, cut = [], ""
        for row in self._rows(cases):
            rows.append(row)
            self._bytes += _BYTES_OF_A_ROW + _BYTES_OF_A_STEP * len(row[5:])
            if self._bytes >= MOST_BYTES and len(rows) > _FEWEST_ROWS:
                cut = f"The page is full, and has only the first {len(rows) - 1:,}; {cases.rest}."
                del rows[-1]
                break
        self._among.setdefault(cases.failures.among.per, cases.failures.among)
        about = [self.names[name] for name in cases.formula.propositions()]
        noun = "failure" if len(rows) > len(cases.failures) else "case"
        self._lists.append(
            {"rule": self._safe(cases.rule), "about": about, "noun": noun, "rows": rows}
        )
        return len(self._lists) - 1, cut

    def add_the_rest(self, log: Log) -> str:
        """The cases that break nothing, for the filter to find. Says what is left out."""
        for among in {(): Slices.unsliced(log), **self._among}.values():
            if any(self.case(among.log, index, among) is None for index in range(len(among))):
                unit = "slice" if among.per else "case"
                return (
                    f"The page is full, so the filter cannot find every {unit} that breaks no rule."
                )
        return ""

    def as_json(self) -> str:
        document = {
            "names": list(map(self._safe, self.names)),
            "tests": [number for name, number in self.names.items() if is_threshold(name)],
            "states": list(self._states),
            "words": list(self._words),
            "cases": self._cases,
            "kinds": list(self._kinds),
            "reasons": list(self._reasons),
            "lists": self._lists,
        }
        return json.dumps(document, ensure_ascii=False, separators=(",", ":"))

    def _rows(self, cases: Cases) -> Iterator[list[int]]:
        among, log, formula = cases.failures.among, cases.failures.among.log, cases.formula
        alike = not (among.per or formula.uses_clock())
        known: dict[Hashable, list[int]] = {}
        for failure in cases.failures:
            index, own, length = failure.index, failure.own_steps, int(log.lengths[failure.index])
            truth = cache(partial(failure.truth, formula))
            if length > LONGEST_CASE:
                for step, whole in zip(own.tolist(), failure.steps, strict=True):
                    near = np.arange(max(step - _AROUND, 1), min(step + _AROUND, length) + 1)
                    yield [
                        self._case(among.log, index, near, among),
                        whole,
                        *self._why(truth, step),
                    ]
                continue
            key = log.word(index).tobytes() if alike else index
            if key not in known:
                known[key] = self._why(truth, int(own[0]))
            case, (first, *more) = (
                self._case(among.log, index, np.arange(length) + 1, among),
                failure.steps,
            )
            yield [case, first, *known[key], *more]

    def _why(self, truth_of: Callable[[], Truth], step: int) -> list[int]:
        """The reason's number, the step of the trigger, and the one step to blame; 0 is none."""
        reason, trigger, blamed = _UNEXPLAINED, 0, 0
        if self._blamed < _MOST_REASONS:
            self._blamed += 1
            found = blame(truth := truth_of(), step)
            reason, trigger = found.reason, truth.number(found.trigger.step) if found.trigger else 0
            culprit = found.near_miss or (None if found.lasts else found)
            blamed = truth.number(culprit.step) if culprit else 0
        parts = _VALUE.split(self._safe(reason))
        return [self._reasons[self._kinds[tuple(parts[::2])], *parts[1::2]], trigger, blamed]

    def _case(self, log: Log, trace: int, steps: Steps, among: Slices | None = None) -> int:
        key = log, trace, int(steps[0]), len(steps)
        if key not in self._numbers:
            rows, title = log.offsets[trace] + steps - 1, log.title(trace)
            word = self._words[tuple(self._state(log.states[s]) for s in log.steps[rows].tolist())]
            numbers, length, identity = steps, log.lengths[trace], (trace, title)
            if among and among.per:
                whole = int(among.traces[trace])
                numbers, length = among.whole_steps(trace, steps), among.whole.lengths[whole]
                identity = whole, title
            times = _times(log.elapsed[rows]) if log.timed[trace] else []
            own = numbers.tolist() if numbers[-1] != len(numbers) else 0
            self._numbers[key] = len(self._cases)
            self._cases.append(
                [self._safe(title), word, times, own, int(length), self._identities[identity]]
            )
            self._bytes += (
                len(title) + 2 * _BYTES_OF_A_ROW + _BYTES_OF_A_STEP * len(steps) * (1 + bool(own))
            )
        return self._numbers[key]


def _times(elapsed: Steps) -> list[int]:
    """The coarsest unit, up to a second, that still gives these steps a thousand ticks."""
    span = int(elapsed[-1] - elapsed[0])
    unit = next((unit for unit in (10**9, 10**6, 10**3) if span >= 1000 * unit), 1)
    return [unit, *np.diff(elapsed // unit, prepend=0).tolist()]
