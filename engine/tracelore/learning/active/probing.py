"""Random traces that put a guess to the test, where no small rival points to a difference."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from random import Random

from tracelore.learning.active.questions import Word
from tracelore.logic.limits import Undecided
from tracelore.logic.sampling import Sampler
from tracelore.model.log import Label, Trace
from tracelore_grammar.formula import Formula

_EXTRA_STEPS = 7
_LONGEST = 40
_MOST_STATES = 2000
_MOST_MISSES = 200


def random_tests(
    guess: Formula, names: Sequence[str], known: Collection[Word], one_event: bool, rng: Random
) -> Iterator[Trace]:
    """New traces, in turn that the guess accepts, that it rejects, and drawn without it."""
    draws: list[Callable[[int], Word | None]] = [partial(_lopsided, names, one_event, rng)]
    with contextlib.suppress(Undecided):
        for formula in guess, ~guess:
            sampler = Sampler(formula, names, one_event=one_event, max_states=_MOST_STATES)
            draws.append(partial(_sampled, sampler, rng))
    seen, misses = set(known), 0
    while misses < _MOST_MISSES:
        for draw in draws:
            word = draw(rng.randint(1, min(_LONGEST, guess.size + _EXTRA_STEPS)))
            if word is None or word in seen:
                misses += 1
            else:
                seen.add(word)
                misses = 0
                yield Trace(word, Label.UNLABELLED)


def _sampled(sampler: Sampler, rng: Random, length: int) -> Word | None:
    return sampler.sample(length, rng).states if sampler.count(length) else None


def _lopsided(names: Sequence[str], one_event: bool, rng: Random, length: int) -> Word:
    """Some propositions are rare and some common, since in even draws none holds for long."""
    chances = [rng.choice((0.1, 0.5, 0.9)) for _ in names]
    if one_event:
        return tuple(frozenset([name]) for name in rng.choices(names, chances, k=length))
    pairs = list(zip(names, chances, strict=True))
    return tuple(frozenset(n for n, p in pairs if rng.random() < p) for _ in range(length))
