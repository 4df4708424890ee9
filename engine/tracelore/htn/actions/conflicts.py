"""Messages for lines that no model can agree with together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracelore.htn.actions.sightings import Sightings
from tracelore.htn.actions.transitions import Origin, Slots, Transition
from tracelore.htn.model import Domain
from tracelore.htn.plans import PlacedPlan, call_text
from tracelore_grammar.source import Place, Problem

NOISE_REMEDY = "correct one of these lines, or allow wrong observations with --noise"


class Witness(NamedTuple):
    """Where a transition was seen."""

    placed: PlacedPlan
    sightings: Sightings
    transition: Transition
    origin: Origin


def conflict_problem(witnesses: Sequence[Witness], slots: Slots, written: Domain) -> Problem:
    """The first witness is the one that gets the blame."""
    accounts = [_Account(witness, slots, witnesses[0].placed.place) for witness in witnesses]
    related = [place for account in accounts for place in account.places()]
    message = "; but ".join(str(account) for account in accounts[:2])
    message += "".join(f"; and {account}" for account in accounts[2:])
    actions = {name for account in accounts for name in account.actions()}
    for action in (written.actions[name] for name in sorted(actions & set(written.actions))):
        message += f"; the effects of {action.name} are fixed at {action.place}"
        related.append(action.place)
    place = accounts[0].end
    others = tuple(other for other in dict.fromkeys(related) if other != place)
    return Problem(f"no model fits: {message}; {NOISE_REMEDY}", place, related=others)


class _Account:
    def __init__(self, witness: Witness, slots: Slots, home: Place) -> None:
        self._witness, self._home = witness, home
        before, _, after = witness.transition
        atom, start, end = witness.origin
        steps = witness.placed.plan.steps
        self._steps = [
            time
            for time in range(start, end)
            if any(p.ground(steps[time][1:]) == atom for _, p in slots.of_action[steps[time][0]])
        ]
        self._first = None if before is None else self._sighting(start, before)
        self._last = self._sighting(end, after)
        self.end = self._last[1]

    def _sighting(self, time: int, value: bool) -> tuple[str, Place]:
        placed, sightings, _, (atom, _, _) = self._witness
        truth = "true" if value else "false"
        for seen, place in placed.observed():
            if seen.time == time and seen.says(atom) is value:
                return f"is {truth} at {self._where(place)}", place
        claim = next(c for c in sightings.claims if (c.fact, c.time) == ((atom, value), time))
        if claim.given is None:
            name, place = placed.plan.steps[time][0], placed.step_places[time]
        else:
            name, place = placed.plan.given[claim.given].call[0], placed.given_places[claim.given]
        return f"must be {truth} for {name} at {self._where(place)}", place

    def _where(self, place: Place) -> str:
        if place.source == self._home.source:
            return f"line {place.line}"
        return f"{place.source}:{place.line}"

    def actions(self) -> list[str]:
        return [self._witness.placed.plan.steps[time][0] for time in self._steps]

    def places(self) -> Iterator[Place]:
        if self._first:
            yield self._first[1]
        yield from (self._witness.placed.step_places[time] for time in self._steps)
        yield self.end

    def __str__(self) -> str:
        placed, atom = self._witness.placed, self._witness.origin.atom
        ends = " and ".join(text for text, _ in filter(None, (self._first, self._last)))
        if not self._steps:
            return f"{call_text(atom)} {ends}, and no step between has all of its objects"
        steps = [
            f"{placed.plan.steps[time][0]} ({self._where(placed.step_places[time])})"
            for time in self._steps[:4]
        ]
        more = f" and {len(self._steps) - 4} more" if len(self._steps) > 4 else ""
        return f"{call_text(atom)} {ends}, across {', '.join(steps)}{more}"
