"""Short traces that show how an automaton behaves."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from tracelore.logic.automata.dfa import Dfa
from tracelore.model.log import State, Trace

Word = tuple[State, ...]

CANDIDATES_FOR_EACH = 5


class _Way(NamedTuple):
    distance: int
    next_state: int


def examples(dfa: Dfa, accepted: bool, count: int) -> tuple[Trace, ...]:
    """A shortest trace, then the shortest ones that take edges not yet shown."""
    chosen: list[Trace] = []
    shown: set[tuple[int, int]] = set()
    words = islice(_candidates(dfa, accepted, count), CANDIDATES_FOR_EACH * count)
    for word in sorted(words, key=lambda word: (len(word), sum(map(len, word)))):
        taken = _edges_taken(dfa, word)
        if len(chosen) < count and not taken <= shown:
            shown |= taken
            chosen.append(Trace(word))
    return tuple(chosen)


def _candidates(dfa: Dfa, accepted: bool, count: int) -> Iterator[Word]:
    """For the most direct edges of each state, a shortest trace through them."""
    onward = _ways_on(dfa, accepted)
    letters = lru_cache(CANDIDATES_FOR_EACH)(dfa.smallest_letters)
    prefixes: dict[int, Word] = {0: ()}
    # States are numbered breadth-first, so each has its shortest prefix before its turn comes.
    for state in range(min(len(dfa), CANDIDATES_FOR_EACH * count)):
        moves = letters(state)
        for target, letter in moves.items():
            prefixes.setdefault(target, (*prefixes[state], letter))
        useful = [target for target in moves if target in onward]
        for target in sorted(useful, key=lambda target: onward[target].distance)[:count]:
            word = [*prefixes[state], moves[target]]
            while onward[target].distance:
                word.append(letters(target)[onward[target].next_state])
                target = onward[target].next_state
            yield tuple(word)


def _edges_taken(dfa: Dfa, word: Word) -> set[tuple[int, int]]:
    """What happens once the verdict is certain shows nothing."""
    taken, state = set(), 0
    for letter in word:
        source, state = state, dfa.step(state, letter)
        taken.add((source, state))
        if dfa.verdict(state).certain:
            break
    return taken


def _ways_on(dfa: Dfa, accepted: bool) -> dict[int, _Way]:
    """For each state that can reach the wanted answer, a shortest way there."""
    parents: dict[int, list[int]] = {}
    for place, (_, low, high) in enumerate(dfa.nodes):
        parents.setdefault(low, []).append(place)
        parents.setdefault(high, []).append(place)
    owners: dict[int, list[int]] = {}
    for state, root in enumerate(dfa.roots):
        owners.setdefault(root, []).append(state)
    queue = [state for state, accepts in enumerate(dfa.accepting) if accepts == accepted]
    onward = {state: _Way(0, state) for state in queue}
    for target in queue:
        places = [~target]
        for place in places:
            places += parents.pop(place, ())
            for state in owners.pop(place, ()):
                if state not in onward:
                    onward[state] = _Way(onward[target].distance + 1, target)
                    queue.append(state)
    return onward
