"""Random worlds for the domains in `htn_domains`: objects, an initial state and the top tasks."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from tracelore.htn.model import Atom


class World(NamedTuple):
    objects: dict[str, str]
    state: frozenset[Atom]
    top_task: str


def office(chance: Random, size: int) -> World:
    rooms, parcels = _names("r", size + 2), _names("p", size)
    doors = _names("d", len(rooms) - 1)
    state = {("free",), ("robot", chance.choice(rooms))}
    state |= {("at", parcel, chance.choice(rooms)) for parcel in parcels}
    for index, door in enumerate(doors, 1):
        near, far = chance.choice(rooms[:index]), rooms[index]
        state |= {("joins", door, near, far), ("joins", door, far, near)}
        state |= chance.choice([{("open", door)}, {("locked", door)}, set()])
    return _world(state, "bring", room=rooms, door=doors, parcel=parcels)


def cafe(chance: Random, size: int) -> World:
    tables, cups, drinks = _names("t", size), _names("c", 2), _names("d", 3)
    guests, machines = _names("g", size + 1), _names("m", 3)
    state = {("empty-handed",), ("waiter", chance.choice(["bar", *tables]))}
    for cup in cups:
        state.add(("lies", cup, chance.choice(["bar", *tables])))
        state |= chance.choice([{("clean", cup)}, set()])
    for guest in guests:
        state |= {("waiting", guest), ("sits", guest, chance.choice(tables))}
        state.add(("wants", guest, chance.choice(drinks)))
    broken, *working = chance.sample(machines, len(machines))
    state.add(("broken", broken))
    state |= {("makes", m, drink) for drink in drinks for m in (broken, chance.choice(working))}
    state |= {("hot", machine) for machine in working if chance.random() < 0.4}
    kinds = {"spot": tables, "cup": cups, "drink": drinks, "guest": guests, "machine": machines}
    return _world(state, "serve", **kinds)


def rollout(chance: Random, size: int) -> World:
    hosts, services = _names("h", 2), _names("s", size)
    versions, libraries = _names("v", 3), _names("l", size + 2)
    state = {("serving", host) for host in hosts} | {("installed", libraries[0], h) for h in hosts}
    for index, library in enumerate(libraries[1:], 1):
        state.add(("builds-on", library, chance.choice(libraries[:index])))
        state |= chance.choice([{("cached", library)}, set()])
    state |= {("needs", version, chance.choice(libraries)) for version in versions}
    for service in services:
        state.add(("runs-on", service, chance.choice(hosts)))
        state.add(("live", service, chance.choice(versions)))
    kinds = {"host": hosts, "service": services, "version": versions, "library": libraries}
    return _world(state, "upgrade", **kinds)


WORLDS: dict[str, Callable[[Random, int], World]] = {
    "office": office,
    "cafe": cafe,
    "rollout": rollout,
}


def other_wings(world: World, wings: int) -> World:
    """Copies to stand beside a world, so that it grows and its plans do not."""
    objects, state = dict[str, str](), set[Atom]()
    for wing in range(2, wings + 1):
        twins = {name: f"{name}w{wing}" for name in world.objects}
        objects |= {twins[name]: kind for name, kind in world.objects.items()}
        state |= {(atom[0], *(twins.get(name, name) for name in atom[1:])) for atom in world.state}
    return World(objects, frozenset(state - world.state), world.top_task)


def _names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def _world(state: set[Atom], top_task: str, **kinds: list[str]) -> World:
    objects = {name: kind for kind, names in kinds.items() for name in names}
    return World(objects, frozenset(state), top_task)
