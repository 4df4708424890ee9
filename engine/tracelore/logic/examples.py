"""Short traces that show how an automaton behaves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache

from tracelore.logic.dfa import Dfa
from tracelore.traces.log import State, Trace

Word = tuple[State, ...]

STATES_TRIED = 40


def examples(dfa: Dfa, accepted: bool, count: int) -> tuple[Trace, ...]:
    """A shortest trace, then the shortest ones that take edges not yet shown."""
    onward, letters = _next_states(dfa, accepted), cache(dfa.smallest_letters)
    prefixes: dict[int, Word] = {0: ()}
    candidates = []
    # States are numbered breadth-first, so each has its shortest prefix before its turn comes.
    for state in range(min(len(dfa), STATES_TRIED)):
        for target, letter in letters(state).items():
            prefixes.setdefault(target, (*prefixes[state], letter))
            if target in onward and (state == 0 or target < STATES_TRIED):
                candidates.append((*prefixes[state], letter, *_ending(target, onward, letters)))
    chosen: list[Trace] = []
    shown: set[tuple[int, int]] = set()
    for word in sorted(candidates, key=lambda word: (len(word), sum(map(len, word)))):
        taken = _edges_taken(dfa, word)
        if len(chosen) < count and not taken <= shown:
            shown |= taken
            chosen.append(Trace(word))
    return tuple(chosen)


def _edges_taken(dfa: Dfa, word: Word) -> set[tuple[int, int]]:
    """What happens once the verdict is certain shows nothing."""
    taken, state = set(), 0
    for letter in word:
        source, state = state, dfa.step(state, letter)
        taken.add((source, state))
        if dfa.verdict(state).certain:
            break
    return taken


def _next_states(dfa: Dfa, accepted: bool) -> dict[int, int | None]:
    """For each state that can reach the wanted answer, the next on a shortest way, if any."""
    parents: dict[int, list[int]] = {}
    for place, (_, low, high) in enumerate(dfa.nodes):
        parents.setdefault(low, []).append(place)
        parents.setdefault(high, []).append(place)
    owners: dict[int, list[int]] = {}
    for state, root in enumerate(dfa.roots):
        owners.setdefault(root, []).append(state)
    queue = [state for state, accepts in enumerate(dfa.accepting) if accepts == accepted]
    onward: dict[int, int | None] = dict.fromkeys(queue)
    for target in queue:
        places = [~target]
        for place in places:
            places += parents.pop(place, ())
            for state in owners.pop(place, ()):
                if state not in onward:
                    onward[state] = target
                    queue.append(state)
    return onward


def _ending(
    state: int, onward: dict[int, int | None], letters: Callable[[int], dict[int, State]]
) -> Iterator[State]:
    while (target := onward[state]) is not None:
        yield letters(state)[target]
        state = target
