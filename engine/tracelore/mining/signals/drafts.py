"""A rule of signals as the searches give it, before it is counted and worded."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from tracelore.mining.signals.explaining import Finding
from tracelore.mining.signals.recording import before
from tracelore_grammar.formula import TRUE, Formula, Op, conjunction, disjunction, operands


class Kind(IntEnum):
    """In the order in which rules are listed, and so kept where there are too many."""

    RESET = 0
    DEFINITION = 1  # with the others on its signal, it leaves no cycle unexplained
    INVARIANT = 2
    PARTIAL = 3
    LATENCY = 4
    TELLTALE = 5  # a cut through data, listed because faulty runs break it


class Draft(NamedTuple):
    """`G(trigger -> guarantee)`, outside reset unless it names the reset."""

    trigger: Formula
    guarantee: Formula
    subjects: tuple[str, ...]
    """The signals that it constrains."""
    kind: Kind

    @property
    def formula(self) -> Formula:
        if self.trigger is TRUE:
            return Formula(Op.ALWAYS, self.guarantee)
        return Formula(Op.ALWAYS, Formula(Op.IMPLIES, self.trigger, self.guarantee))


def trigger_of(finding: Finding) -> Formula:
    parts = [literal.formula for literal in finding.assumption.literals]
    # This spelling of a rising edge is exactly SystemVerilog's `$rose`.
    rising = {before(~part): ~before(part) for part in parts if part.op is Op.PROP}
    return conjunction(rising.get(part, part) for part in parts)


def drafts_of(findings: Iterable[Finding], subject: str, kind: Kind) -> list[Draft]:
    """Assumptions of one literal that give the same guarantee become one rule."""
    triggers: dict[tuple[Formula, int], list[Formula]] = {}
    for number, finding in enumerate(findings, 1):
        trigger = trigger_of(finding)
        triggers.setdefault((finding.guarantee, number * (trigger.op is Op.AND)), []).append(
            trigger
        )
    return [
        _as_holding(Draft(disjunction(own), guarantee, (subject,), kind))
        for (guarantee, _), own in triggers.items()
    ]


def merged(drafts: Sequence[Draft], most: int) -> list[Draft]:
    """Towards `most` rules: the last ones join others with their guarantee or trigger."""
    kept = list(drafts)
    for same_trigger in (True, False):
        for index in reversed(range(len(kept))):
            if len(kept) > most and (twin := _twin(kept, index, same_trigger)) is not None:
                kept[twin] = _joined(kept[twin], kept.pop(index), same_trigger)
    return kept


def _twin(drafts: list[Draft], index: int, same_trigger: bool) -> int | None:
    own = drafts[index]
    for place, other in enumerate(drafts[:index]):
        is_next = own.guarantee.op is other.guarantee.op is Op.WEAK_NEXT
        if (
            (is_next and own.trigger is other.trigger)
            if same_trigger
            else own.guarantee is other.guarantee
        ):
            return place
    return None


def _joined(first: Draft, second: Draft, same_trigger: bool) -> Draft:
    if not same_trigger:
        return first._replace(
            trigger=disjunction([first.trigger, *operands(second.trigger, Op.OR)])
        )
    claims = (
        claim for each in (first, second) for claim in operands(each.guarantee.children[0], Op.AND)
    )
    guarantee = Formula(Op.WEAK_NEXT, conjunction(claims))
    return first._replace(guarantee=guarantee, subjects=(*first.subjects, *second.subjects))


def _as_holding(draft: Draft) -> Draft:
    """`req & !ack -> N req` is what people know as "req holds until ack"."""
    parts = operands(draft.trigger, Op.AND)
    if draft.guarantee.op is not Op.WEAK_NEXT or len(parts) != 2:
        return draft
    [held] = draft.guarantee.children
    other = parts[parts[0] is held]
    if held not in parts or held.op is not Op.PROP or other.op is not Op.NOT:
        return draft
    if other.children[0].op is not Op.PROP:
        return draft
    return draft._replace(trigger=held, guarantee=Formula(Op.WEAK_UNTIL, held, other.children[0]))
