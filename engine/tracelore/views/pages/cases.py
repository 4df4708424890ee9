"""The cases behind a page's totals. They are embedded once, and `report.js` draws them on demand.

names    each proposition; `tests` are those that compare an attribute
states   each as indices into names; `words` are sequences of states
cases    [title, word, [unit in ns, gap, gap, ...], step numbers or 0, steps in the whole trace]
kinds    each a reason's words, split where its steps and distances go
reasons  [kind, value, value, ...]
lists    for each rule its rows: [case, step, reason, step of the trigger, more steps ...]
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np

from tracelore.logic.blame import blame
from tracelore.logic.checking import Failure
from tracelore.logic.truth import Truth
from tracelore.logic.vocabulary import is_threshold
from tracelore.model.log import Log
from tracelore.model.slicing import Slices
from tracelore.views.outline import Cases
from tracelore_grammar.formula import Formula

T = TypeVar("T", bound=Hashable)

# Together these keep a page under 5 MB, at some 6 bytes a step and 16 a row.
MOST_STEPS = 400_000
MOST_FAILURES = 100_000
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
        self._letters: dict[Log, list[int]] = {}
        self._wholes: dict[Log, None] = {}
        self._steps = self._rows = self._blamed = 0

    def case(self, log: Log, trace: int) -> int | None:
        """Its number, unless the page is full."""
        return self._case(log, trace, np.arange(1, min(log.lengths[trace], LONGEST_CASE) + 1))

    def listing(self, cases: Cases) -> tuple[int, str]:
        """The list's number, and what it leaves out."""
        among, rows, listed = cases.failures.among, [], 0
        known: dict[Hashable, list[int]] = {}
        # A trace is copied to be blamed, and its attributes would be copied with it.
        bare = replace(among.log, attributes={})
        for failure in cases.failures if self._rows < MOST_FAILURES else ():
            found = list(self._rows_of(failure, cases.formula, bare, known))
            if not found:
                break
            rows += found
            listed += 1
        if not among.per:
            self._wholes[among.log] = None
        about = [self.names[name] for name in cases.formula.propositions()]
        noun = "failure" if len(rows) > listed else "case"
        self._lists.append(
            {"rule": self._safe(cases.rule), "about": about, "noun": noun, "rows": rows}
        )
        whole = listed == len(cases.failures) and self._rows < MOST_FAILURES
        cut = f"The page is full after {len(rows):,} of them; {cases.rest}."
        return len(self._lists) - 1, "" if whole else cut

    def finish(self) -> str:
        """Adds the cases that break nothing, for the filter to find. Says what is left out."""
        missing = sum(self.case(log, t) is None for log in self._wholes for t in range(len(log)))
        return f"The page is full, so the filter cannot find {missing:,} of the cases." * bool(
            missing
        )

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

    def _rows_of(
        self, failure: Failure, formula: Formula, bare: Log, known: dict[Hashable, list[int]]
    ) -> Iterator[list[int]]:
        among, index, own = failure.among, failure.index, failure.own_steps
        length = int(among.log.lengths[index])
        if length <= LONGEST_CASE:
            if self._rows >= MOST_FAILURES:
                return
            if (case := self._case(among.log, index, np.arange(1, length + 1), among)) is None:
                return
            alike = not (among.per or formula.uses_clock())
            key = among.log.word(index).tobytes() if alike else index
            if key not in known:
                known[key] = self._why(lambda: _truth(formula, bare, failure), int(own[0]))
            self._rows += 1
            first, *more = failure.steps
            yield [case, first, *known[key], *more]
            return
        truth = _truth(formula, bare, failure)
        for step, whole in zip(own.tolist(), failure.steps, strict=True):
            near = np.arange(max(step - _AROUND, 1), min(step + _AROUND, length) + 1)
            if (
                self._rows >= MOST_FAILURES
                or (case := self._case(among.log, index, near, among)) is None
            ):
                self._rows = MOST_FAILURES
                return
            self._rows += 1
            yield [case, whole, *self._why(lambda: truth, step)]

    def _why(self, truth_of: Callable[[], Truth], step: int) -> list[int]:
        """The reason's number, and the step of the trigger or 0."""
        reason, trigger = _UNEXPLAINED, 0
        if self._blamed < _MOST_REASONS:
            self._blamed += 1
            found = blame(truth := truth_of(), step)
            reason, trigger = found.reason, truth.number(found.trigger.step) if found.trigger else 0
        parts = _VALUE.split(self._safe(reason))
        return [self._reasons[self._kinds[tuple(parts[::2])], *parts[1::2]], trigger]

    def _case(self, log: Log, trace: int, steps: Any, among: Slices | None = None) -> int | None:
        key = log, trace, int(steps[0]), len(steps)
        if key not in self._numbers and self._steps + len(steps) <= MOST_STEPS:
            self._steps += len(steps)
            rows = log.offsets[trace] + steps - 1
            letters = self._letters_of(log)
            word = self._words[tuple(letters[letter] for letter in log.steps[rows].tolist())]
            numbers, length = steps, log.lengths[trace]
            if among and among.per:
                numbers = among.whole_steps(trace, steps)
                length = among.whole.lengths[among.traces[trace]]
            times = _times(log.elapsed[rows]) if log.timed[trace] else []
            own = numbers.tolist() if numbers[-1] != len(numbers) else 0
            self._numbers[key] = len(self._cases)
            self._cases.append([self._safe(log.title(trace)), word, times, own, int(length)])
        return self._numbers.get(key)

    def _letters_of(self, log: Log) -> list[int]:
        if log not in self._letters:
            self._letters[log] = [self._state(sorted(state)) for state in log.states]
        return self._letters[log]

    def _state(self, names: Iterable[str]) -> int:
        return self._states[tuple(self.names[name] for name in names)]


def _truth(formula: Formula, bare: Log, failure: Failure) -> Truth:
    return Truth(formula, bare, failure.index, failure.numbers)


def _times(elapsed: Any) -> list[int]:
    """The coarsest unit, up to a second, that still gives these steps a thousand ticks."""
    span = int(elapsed[-1] - elapsed[0])
    unit = next((unit for unit in (10**9, 10**6, 10**3) if span >= 1000 * unit), 1)
    return [unit, *np.diff(elapsed // unit, prepend=0).tolist()]
