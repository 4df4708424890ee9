"""How long mined rules take, and their limits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tracelore.logic.english import english
from tracelore.mining.result import Delays, Limit, Rule
from tracelore.views.outline import Line, Outline, Paragraph, Section, Span
from tracelore.wording import counted
from tracelore_grammar.durations import say_duration

_BARS = "▁▂▃▄▅▆▇█"


def timing(rule: Rule) -> Iterator[Outline]:
    if delays := rule.delays:
        yield Paragraph(
            f"{'Takes' if rule.pattern.name != 'heartbeat' else 'Gaps'}: {_figures(delays)}", hang=2
        )
    for limit in rule.limits:
        name = "Deadline" if limit.kind == "deadline" else "Minimum wait"
        yield Line((Span(f"{name} {say_duration(limit.duration)}: ", "good"), limit.formula))


def further_limits(rules: Sequence[Rule], room: int) -> Outline:
    """A line for each of the first few."""
    limits = [(limit, rule) for rule in rules for limit in rule.limits]
    lines = [_in_brief(*each) for each in limits[:room]]
    rest = len(limits) - len(lines)
    more = Line(f"and {counted(rest, 'more limit')}" if rest else "", "quiet")
    return Section("Further time limits:", [lines, more])


def _in_brief(limit: Limit, rule: Rule) -> Outline:
    said = Paragraph(english(limit.formula, events=rule.one_event), hang=2)
    return [said, rule.delays and Paragraph(_figures(rule.delays), "quiet", lead="  ")]


def _figures(delays: Delays) -> str:
    fastest, median, slowest = map(say_duration, delays[1:4])
    if delays.fastest == delays.slowest:
        return f"always {slowest}" if delays.slowest else "no time"
    counts = [count for _, count in delays.histogram]
    # The lowest bar is for a bin with anything in it, so that one slow case shows.
    bars = "".join(_BARS[(len(_BARS) * n - 1) // max(counts)] if n else "·" for n in counts)
    return f"median {median}; fastest {fastest} {bars} slowest {slowest}"
