"""The map that heads a page of mined rules."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tracelore.logic.vocabulary import is_threshold
from tracelore.mining.result import Rule
from tracelore.mining.timing.delays import link_of
from tracelore.model.log import Log
from tracelore.views.activity_map import Arrow, map_svg
from tracelore.views.outline import Line, Outline, Picture, Section
from tracelore.wording import percent
from tracelore_grammar.durations import say_duration

# More would not be an overview.
_MOST_NODES = 40
_MOST_ON_ONE_SIDE = 3


def with_overview(
    rules: Sequence[Rule], log: Log, activities: Sequence[str], table: Outline
) -> Outline:
    """The map beside the table of rules, which it filters."""
    in_rules = (name for rule in rules for name in rule.propositions)
    names = [name for name in dict.fromkeys([*in_rules, *activities]) if not is_threshold(name)]
    if len(names) < 2 or not rules:
        return table
    shown = sorted(names[:_MOST_NODES], key=lambda name: _usual_step(log, name))
    arrows = _arrows(rules, shown)
    shown.sort(key=lambda name: not any(name in arrow[:2] for arrow in arrows))
    key = "Choose an activity to see every rule about it."
    if arrows:
        key += " An arrow is one of the best rules of order, dashed if it has exceptions."
        key += " Times are median delays." * any(rule.delays for rule in rules)
    if len(shown) < len(names):
        key += f" These are {len(shown)} of {len(names):,} activities; the filter finds the others."
    picture = Picture(lambda: map_svg(shown, arrows), None, Line(key))
    return Section("", [Section("Overview", picture), table], "beside")


def _usual_step(log: Log, name: str) -> float:
    """The mean step at which it first occurs in a trace."""
    steps = log.steps_with(name)
    traces, firsts = np.unique(np.searchsorted(log.offsets, steps, "right") - 1, return_index=True)
    return float(np.mean(steps[firsts] - log.offsets[traces])) if len(steps) else np.inf


def _arrows(rules: Sequence[Rule], names: list[str]) -> list[Arrow]:
    """The best first, leaving out those that only cut short a path of better ones."""
    arrows: list[Arrow] = []
    reach = {name: {name} for name in names}
    for rule in rules:
        link = link_of(rule.pattern, rule.names, rule.one_event)
        if link is None or not set(ends := link.in_order) <= set(names):
            continue
        source, target = ends
        # An activity gets the one best arrow that leads to it, and one that leaves it if it can.
        entering = sum(arrow.target == target for arrow in arrows)
        leaving = sum(arrow.source == source for arrow in arrows)
        crowded = (entering and leaving) or max(entering, leaving) >= _MOST_ON_ONE_SIDE
        if crowded or target in reach[source] or source in reach[target]:
            continue
        label = say_duration(rule.delays.median) if rule.delays else ""
        meaning = f"{rule.english} ({percent(rule.confidence)})"
        arrows.append(Arrow(source, target, label, not rule.cases.broken, meaning))
        for reached in reach.values():
            reached |= reach[target] if source in reached else set()
    return arrows
