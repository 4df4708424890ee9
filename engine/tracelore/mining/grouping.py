"""Gathers related rules under the best of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from tracelore.mining.result import Rule


@dataclass(frozen=True)
class Group:
    leader: Rule
    alike: tuple[Rule, ...]
    """The same rule with another proposition in the hole at `varying`."""
    varying: int
    related: tuple[Rule, ...]
    """Other rules about the very same propositions."""

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.leader, *self.alike, *self.related


def groups(rules: Sequence[Rule]) -> Iterator[Group]:
    """In the order of their leaders."""
    sharing: dict[Hashable, list[Rule]] = defaultdict(list)
    for rule in rules:
        for key in (_about(rule), *_but_for_one(rule)):
            sharing[key].append(rule)
    taken: set[Rule] = set()

    def free(key: Hashable) -> tuple[Rule, ...]:
        return tuple(rule for rule in sharing[key] if rule not in taken)

    for leader in rules:
        if leader in taken:
            continue
        taken.add(leader)
        related = free(_about(leader))
        taken.update(related)
        options = enumerate(map(free, _but_for_one(leader)))
        varying, alike = max(options, key=lambda option: len(option[1]), default=(0, ()))
        taken.update(alike)
        yield Group(leader, alike, varying, related)


def _about(rule: Rule) -> Hashable:
    return rule.per, frozenset(rule.propositions)


def _but_for_one(rule: Rule) -> Iterator[Hashable]:
    for place in range(len(rule.names)):
        yield rule.per, rule.pattern, place, rule.names[:place] + rule.names[place + 1 :]
