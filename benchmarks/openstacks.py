"""Random plans in the openstacks domain, for behaviours that each ship in one fixed order.

A factory makes products for customers' orders. An order takes a stack from when it is started
until it is shipped. A product is made once, and only when all orders that include it are started.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations
from random import Random

from tracelore.model.log import Label, State, Trace

ORDERS = 5
PRODUCTS = 5
PRODUCTS_AN_ORDER = 2


@dataclass(frozen=True)
class Problem:
    includes: tuple[frozenset[int], ...]
    """Each order's products."""
    behaviours: tuple[tuple[int, ...], ...]
    """Each is a sequence in which to ship the orders."""


def random_problem(rng: Random, behaviours: int = 4) -> Problem:
    while True:
        includes = [
            frozenset(rng.sample(range(PRODUCTS), PRODUCTS_AN_ORDER)) for _ in range(ORDERS)
        ]
        if len(frozenset().union(*includes)) == PRODUCTS:
            sequences = rng.sample(list(permutations(range(ORDERS))), behaviours)
            return Problem(tuple(includes), tuple(sequences))


def random_plan(problem: Problem, behaviour: int, rng: Random) -> Trace:
    """The states of a plan that takes any applicable action, but ships only in its sequence."""
    factory = _Factory(problem.includes, list(problem.behaviours[behaviour]))
    states = [factory.state()]
    while factory.to_ship:
        factory.do(*rng.choice(factory.actions()))
        states.append(factory.state())
    return Trace(tuple(states), Label.CLASS_MEMBER, class_name=f"behaviour{behaviour + 1}")


class _Factory:
    def __init__(self, includes: tuple[frozenset[int], ...], to_ship: list[int]) -> None:
        self.includes, self.to_ship = includes, to_ship
        self.orders = ["waiting"] * ORDERS
        self.made: set[int] = set()
        self.configured: int | None = None
        self.stacks = 0

    def state(self) -> State:
        machine = "available" if self.configured is None else f"configured(p{self.configured})"
        orders = (f"{status}(o{order})" for order, status in enumerate(self.orders))
        made = (f"made(p{product})" for product in self.made)
        return frozenset([machine, f"stacks({self.stacks})", *orders, *made])

    def actions(self) -> list[tuple[str, int]]:
        waiting = [order for order, status in enumerate(self.orders) if status == "waiting"]
        actions = [("start", order) for order in waiting if self.stacks]
        if waiting and not self.stacks:
            actions.append(("open-stack", 0))
        if self.configured is None:
            actions += [("set-up", p) for p in range(PRODUCTS) if p not in self.made]
        elif not any(self.configured in self.includes[order] for order in waiting):
            actions.append(("make", self.configured))
        if self.includes[self.to_ship[0]] <= self.made:
            actions.append(("ship", self.to_ship[0]))
        return actions

    def do(self, action: str, subject: int) -> None:
        match action:
            case "open-stack":
                self.stacks += 1
            case "start":
                self.orders[subject] = "started"
                self.stacks -= 1
            case "set-up":
                self.configured = subject
            case "make":
                self.made.add(subject)
                self.configured = None
            case "ship":
                self.orders[self.to_ship.pop(0)] = "shipped"
                self.stacks += 1
