"""Mined rules. Each is accepted with its keys, and with its deadline or minimum wait."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from tracelore.queries.answers import MineAnswer
from tracelore.traces.lore import write_spec
from tracelore.wording import counted
from tracelore_grammar.durations import say_duration
from tracelore_grammar.names import write_name
from tracelore_server.notes import BETWEEN, Command, Hint, Inset, Note, Offer
from tracelore_server.worker.page import Page

if TYPE_CHECKING:
    from tracelore.mining.result import Rule

MOST_LISTED = 10
WIDEST_HINT = 70
"""Characters of rules that fit beside `mine` in a window, when all are listed below it anyway."""


def mined(answer: MineAnswer, page: Page, shown: int, insets_shown: bool) -> Iterator[Note]:
    line, rules = answer.block.line, answer.result.rules
    listed = rules[: max(shown, MOST_LISTED)]
    texts = [
        f"{_scoped(rule)}{f' ({rule.confidence:.1%})' if rule.confidence < 1 else ''}"
        for rule in listed[:shown]
    ]
    if insets_shown:
        widths = accumulate(len(text + BETWEEN) for text in texts)
        shown = max(sum(width <= WIDEST_HINT for width in widths), 1)
    more = f"+{len(rules) - shown:,} more" if len(rules) > shown else ""
    status = " ".join(filter(None, [more, "" if answer.result.complete else "⚠ stopped early"]))
    specs = {rule: text for rule in listed if (text := _new_specs(rule, page))}
    in_hint = [specs[rule] for rule in listed[:shown] if rule in specs]
    text = BETWEEN.join(texts[:shown]) or "no rules"
    tooltip = "\n".join(rule.english for rule in listed[:shown])
    yield Hint(line, text, status, tooltip, "\n".join(in_hint) or None, below_block=True)
    if in_view := list(specs.values()) if insets_shown else in_hint:
        title = f"Accept {counted(len(in_view), 'rule')} as {'specs' if in_view[1:] else 'a spec'}"
        yield Offer(line, title, Command.ACCEPT, "\n".join(in_view))
    for rule, spec in specs.items():
        yield Offer(line, f"Accept {_scoped(rule)}", Command.ACCEPT, spec, as_lens=False)
    if listed:
        best = f"The best {len(listed)} of " if len(listed) < len(rules) else ""
        rows = "\n".join(row for rule in listed for row in _rows(rule))
        yield Inset(
            line, best + counted(len(rules), "rule"), rows, "\n".join(specs.values()) or None
        )


def _new_specs(rule: Rule, page: Page) -> str:
    new = (s for s in rule.specs if not page.has_spec(s.formula, s.class_name, s.per))
    return "\n".join(map(write_spec, new))


def _rows(rule: Rule) -> Iterator[str]:
    own, *limits = map(write_spec, rule.specs)
    triggered = counted(rule.cases.triggered, "slice" if rule.per else "trace")
    yield f"# {' '.join(rule.english.split())}"
    yield f"{own}  # met in {rule.cases.met:,} of {triggered}"
    for limit, spec in zip(rule.limits, limits, strict=True):
        seen = ""
        if rule.delays:
            is_deadline = limit.kind == "deadline"
            delay = say_duration(rule.delays.slowest if is_deadline else rule.delays.fastest)
            seen = f"  # the {'slowest' if is_deadline else 'fastest'} took {delay}"
        yield spec + seen


def _scoped(rule: Rule) -> str:
    scope = "" if rule.class_name is None else f"@{write_name(rule.class_name)}: "
    return f"{scope}{rule.spec.written}"
