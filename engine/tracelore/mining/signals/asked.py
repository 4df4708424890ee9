"""The same search for a user's pattern of the form `G(??a -> guarantee)`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

from tracelore.logic.patterns.pattern import invariant_sides
from tracelore.mining.signals.drafts import Draft, Kind, trigger_of
from tracelore.mining.signals.explaining import Explainer
from tracelore.mining.signals.recording import Signal
from tracelore.model.conditions import signals_in
from tracelore_grammar.formula import LAST, TRUE, Formula, Op, prop
from tracelore_grammar.operators import TEMPORAL


def guarantee_of(pattern: Formula) -> Formula | None:
    """If the pattern asks for whole assumptions, and for at most one name in the guarantee."""
    sides = invariant_sides(pattern)
    if not sides or sides[0].op is not Op.FORMULA_HOLE or pattern.bound_holes():
        return None
    holes = sides[1].holes()
    return sides[1] if [hole.op for hole in holes] in ([], [Op.PROP_HOLE]) else None


def asked_drafts(
    explainer: Explainer, pattern: Formula, signals: Sequence[Signal]
) -> Iterator[tuple[Draft, dict[str, str]]]:
    """Each with what fills the pattern's holes."""
    shape = guarantee_of(pattern)
    assert shape is not None
    holes, flags = shape.holes(), [signal.name for signal in signals if signal.width == 1]
    for names in permutations(flags, len(holes)):
        filling = dict(zip(holes, names, strict=True))
        guarantee = shape.substitute({hole: prop(name) for hole, name in filling.items()})
        subjects = signals_in(guarantee)
        is_now = not any(node.op in TEMPORAL for node in guarantee.subformulas())
        # At a run's last cycle a weak rule holds of anything, which is no evidence for it.
        scope = ~LAST if guarantee.op is Op.WEAK_NEXT else TRUE
        found = explainer.explain(
            scope, [guarantee], ahead=False, only=guarantee, banned=subjects if is_now else ()
        )
        for finding in found.findings:
            trigger = trigger_of(finding)
            filled = {pattern.holes()[0].name: str(trigger)} | {
                h.name: n for h, n in filling.items()
            }
            yield Draft(trigger, guarantee, tuple(subjects), Kind.PARTIAL), filled
