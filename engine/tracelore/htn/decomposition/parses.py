"""One plan, parsed with a set of methods."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.chart import Chart, ChartFull, Grammar, Region, regions_of
from tracelore.htn.decomposition.methods import MethodSet, use_of
from tracelore.htn.decomposition.readings import Branch, Reading, best_reading, branches
from tracelore.htn.decomposition.spans import Spans
from tracelore.htn.held_literals import Use
from tracelore.htn.model import Domain, Method

MOST_WAYS = 100_000
"""A region with more ways to decompose it is left as it was recorded."""


class Parse(NamedTuple):
    history: History
    recorded: dict[int, Branch]
    """The exact tasks, by their index in the plan."""
    readings: dict[Region, Reading]
    uses: dict[Branch, tuple[Method, Use]]

    def forced(self) -> Iterator[Method]:
        """The methods of the recorded decompositions."""
        return (self.uses[branch][0] for branch in self.recorded.values())


def parse_plan(history: History, domain: Domain, methods: MethodSet, grammar: Grammar) -> Parse:
    """Tasks that were not recorded are inferred with `grammar`."""
    spans, price = Spans(history, domain, lenient=True), partial(methods.price, history)
    readings = {
        region: best_reading(chart_of(region, spans, grammar), price)
        for region in regions_of(history.plan)
    }
    recorded = recorded_branches(history)
    inferred = branches(root for reading in readings.values() for root in reading.roots)
    uses = matched_uses((*recorded.values(), *inferred), history, methods)
    return Parse(history, recorded, readings, uses)


def matched_uses(
    found: Iterable[Branch], history: History, methods: MethodSet
) -> dict[Branch, tuple[Method, Use]]:
    return {
        branch: (match[0], use_of(history, match[1], branch))
        for branch in found
        if (match := methods.match(branch.calls, history, branch.start, branch.label))
    }


def chart_of(region: Region, spans: Spans, grammar: Grammar) -> Chart:
    try:
        return Chart(region, spans, grammar, MOST_WAYS).fill()
    except ChartFull:
        return Chart(region, spans, Grammar(()), MOST_WAYS).fill()


def recorded_branches(history: History) -> dict[int, Branch]:
    return {
        index: Branch(given.call, given.start, given.end, given.items, label=given.method)
        for index, given in enumerate(history.plan.given)
        if given.exact
    }
