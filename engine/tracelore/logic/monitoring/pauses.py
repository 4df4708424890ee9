"""How long the cases of a stream pause, which says whether its edges cut one, as in `window.py`."""

from __future__ import annotations

from collections import Counter

from tracelore.logic.window import LEAST_OCCURRENCES, PAUSE_MARGIN
from tracelore.model.log import State

# Before so many pauses, the longest says too little to rule out that a case began earlier.
LEAST_PAUSES = LEAST_OCCURRENCES // 2


class Pauses:
    def __init__(self) -> None:
        self._longest = self._count = 0
        self._before: dict[State, int] = {}
        self._after: dict[State, int] = {}
        self._occurrences = Counter[State]()

    def note(self, state: State, previous: State | None, pause: int) -> None:
        """Take a step that came `pause` after the `previous` one of its case, if there is one."""
        self._occurrences[state] += 1
        if previous is not None:
            self._count += 1
            if pause > self._before.get(state, 0):
                self._before[state] = pause
            if pause > self._after.get(previous, 0):
                self._after[previous] = pause
                self._longest = max(self._longest, pause)

    def may_have_begun(self, distance: int) -> bool:
        """Whether a case that is first seen so far into the stream may have earlier steps."""
        return self._count < LEAST_PAUSES or _is_within(distance, self._longest)

    def is_cut(self, first: State, distance: int) -> bool:
        """The same, once the whole stream has shown how long cases pause before that event."""
        return _is_within(distance, self._usual(self._before, first))

    def may_go_on(self, last: State, silence: int) -> bool:
        return _is_within(silence, self._usual(self._after, last))

    def _usual(self, longest: dict[State, int], state: State) -> int:
        is_common = self._occurrences[state] >= LEAST_OCCURRENCES
        return longest.get(state, 0) if is_common else self._longest


def _is_within(distance: int, pause: int) -> bool:
    return distance <= 0 or distance // PAUSE_MARGIN < pause
