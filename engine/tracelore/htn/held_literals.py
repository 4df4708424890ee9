"""Uses of an action or method: what held at all of them, and what that rules out."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import combinations, islice
from operator import and_
from typing import NamedTuple, TypeVar

from tracelore.htn.actions.history import History
from tracelore.htn.actions.sightings import CERTAIN
from tracelore.htn.matching import Effort, bindings
from tracelore.htn.model import EQUALS, Domain, Literal, Parameter, Pattern

T = TypeVar("T")

USES_COMPARED = 16
CHOICES_PER_STATE = 20
"""With three states for each use, about 1,000 choices: a share is then known to 3%."""
VALUES_TRIED = 20_000
"""In one search for objects. A method with ten parameters has more choices than there is time."""


class Use(NamedTuple):
    history: History
    values: tuple[str, ...]
    time: int

    def allows(self, literal: Literal) -> bool:
        return bool(self.history.may(literal.ground(self.values)) >> self.time & 1)


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """An even sample."""
    return items if len(items) <= most else [items[i * len(items) // most] for i in range(most)]


def always_held(literals: Iterable[Literal], uses: Sequence[Use], noise: float) -> list[Literal]:
    """The literals that some use confirms and none contradicts, beyond what noise explains."""
    allowed = [0] * 4
    if noise:
        allowed = [tolerance(len(uses) * noise ** max(margin, 1)) for margin in range(4)]
    return [literal for literal in literals if _held(literal, uses, allowed)]


def tolerance(expected: float) -> int:
    """How many rare errors to put down to chance, when this many are expected."""
    return int(expected + 4 * math.sqrt(expected) + 0.5)


def _held(literal: Literal, uses: Sequence[Use], allowed: Sequence[int]) -> bool:
    against: Counter[int] = Counter()
    # One wrong observation may contradict several uses, and counts once.
    counted = set()
    confirmed = False
    for history, values, time in uses:
        fact = literal.ground(values)
        if history.may(fact) >> time & 1:
            confirmed = confirmed or bool(history.holds(fact) >> time & 1)
        elif (history, fact) not in counted:
            counted.add((history, fact))
            margin = history.confidence(fact[0], time)
            against.update(range(min(margin, 3) + 1))
            if margin == CERTAIN or any(count > allowed[m] for m, count in against.items()):
                return False
    return confirmed and 2 * len(counted) < len(uses)


def restrictions(domain: Domain, parameters: Sequence[Parameter]) -> list[Literal]:
    """Every negative literal and inequality over the parameters."""
    pairs = [
        Pattern(EQUALS, (i, j))
        for (i, first), (j, second) in combinations(enumerate(parameters), 2)
        if domain.types.overlap(first.type, second.type)
    ]
    return [Literal(pattern, False) for pattern in (*pairs, *domain.candidates(parameters))]


def follows(
    literal: Literal,
    others: Sequence[Literal],
    parameters: Sequence[Parameter],
    uses: Sequence[Use],
) -> bool:
    """Whether the literal holds wherever the others do, in a sample of the states."""
    denial = (*others, literal.negated())
    exceptions = (
        bindings(
            parameters,
            denial,
            {},
            history.members,
            history.holding_at(time),
            wanted=(),
            index=history.index,
        )
        for history, _, time in _early(uses)
    )
    return all(next(found, None) is None for found in exceptions)


def implied(
    literal: Literal,
    others: Sequence[Literal],
    parameters: Sequence[Parameter],
    uses: Sequence[Use],
) -> bool:
    """Whether the literal is known to hold wherever the others may, in every state of the plans.

    One that never fails at all is not implied: the plans just do not show the other case.
    """
    denial, fails = (*others, literal.negated()), False
    for history in dict.fromkeys(use.history for use in uses):
        search = partial(bindings, parameters, known={}, members=history.members, test=history.may)
        effort = Effort(VALUES_TRIED)
        for values in search(denial, wanted=(), index=history.index, effort=effort):
            if reduce(and_, (history.may(each.ground(values)) for each in denial)):
                return False
        if effort.left < 0:
            return False
        fails = fails or next(search((literal.negated(),), wanted=()), None) is not None
    return fails


def telling(
    literals: Sequence[Literal],
    kept: Sequence[Literal],
    parameters: Sequence[Parameter],
    uses: Sequence[Use],
    accident: Callable[[Literal], float],
) -> list[Literal]:
    """The literals that often fail where those already kept hold, the most telling first.

    One is left out if the chance that it would hold at every use anyway reaches its `accident`.
    """
    choices = list(_choices(tuple(kept), parameters, uses)) if literals else []
    failing = {lit: {i for i, use in enumerate(choices) if not use.allows(lit)} for lit in literals}
    independent = len({(use.history, use.values) for use in uses})
    remaining, found = set(range(len(choices))), []
    while failing and remaining:
        best = max(failing, key=lambda literal: len(failing[literal] & remaining))
        ruled_out = failing.pop(best) & remaining
        if (1 - len(ruled_out) / len(remaining)) ** independent < accident(best):
            found.append(best)
            remaining -= ruled_out
    return found


def _early(uses: Sequence[Use]) -> Iterator[Use]:
    """Some early uses, so that adding a plan changes little, each also at two other times.

    The states in which something was chosen are those in which it looks inevitable.
    """
    for use in uses[: 8 * USES_COMPARED : 1 + min(7, len(uses) // USES_COMPARED)]:
        end = len(use.history.plan.steps)
        times = sorted({use.time // 2, use.time, (use.time + end + 1) // 2})
        yield from (use._replace(time=time) for time in times)


def _choices(
    literals: tuple[Literal, ...], parameters: Sequence[Parameter], uses: Sequence[Use]
) -> Iterator[Use]:
    """Values that the literals allow, in some of the states of the uses."""
    for history, own, time in _early(uses):
        # Starting from the objects that were used keeps a short list close to the real choices.
        members = {
            kind: sorted(names, key=lambda name: name not in own)
            for kind, names in history.nearby.items()
        }
        found = bindings(
            parameters, literals, {}, members, history.holding_at(time), effort=Effort(VALUES_TRIED)
        )
        everything = list(islice(found, 8 * CHOICES_PER_STATE))
        for values in everything[:: 1 + len(everything) // CHOICES_PER_STATE]:
            yield Use(history, values, time)
