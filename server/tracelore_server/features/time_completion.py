"""Completes bounds, and the units of durations."""

from __future__ import annotations

import re

from tracelore_grammar.durations import UNITS, read_duration, say_duration
from tracelore_grammar.syntax import Span
from tracelore_server.draft import Spot
from tracelore_server.features.context import Completion, Context

_AMOUNT = re.compile(r"(?<![\w.?*=@-])(\d+(?:\.\d+)?)[a-z]*$|(?<=[<>]=)(\d+(?:\.\d+)?)[a-z]*$")
_LONGEST_AMOUNT = 48
_BOUND_FORMS = {
    "<=": "at most this far away: [<=2s], or [<=3] steps",
    "<": "less than this far away",
    ">=": "at least this far away",
    ">": "more than this far away",
    "0,": "from one distance to another: [0,5], [1s,1m]",
}


def times(spot: Spot, context: Context) -> tuple[Span, list[Completion]] | None:
    """None where neither a bound nor a duration is being typed."""
    end, in_bound = spot.offset, context.word.kind == "bound"
    between_states = context.statement == "trace" and not context.in_brackets
    if not in_bound and not (between_states and context.word.kind == "word"):
        return None
    if amount := _AMOUNT.search(spot.block.text, max(end - _LONGEST_AMOUNT, 0), end):
        number = amount[1] or amount[2]
        found = [Completion(number, "unit", "steps")] if in_bound and number.isdigit() else []
        for unit in sorted(UNITS, key=UNITS.__getitem__):
            if (length := read_duration(number + unit)) is not None:
                found.append(Completion(number + unit, "unit", say_duration(length, exactly=True)))
        return Span(amount.start(), end), found
    if not in_bound:
        return None
    typed = context.word.text[1:]
    forms = [Completion(form, "operator", meaning) for form, meaning in _BOUND_FORMS.items()]
    return Span(end - len(typed), end), [each for each in forms if each.text.startswith(typed)]
