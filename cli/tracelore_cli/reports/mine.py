"""The report of `tracelore mine`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice

from rich.text import Text

from tracelore.mining.grouping import Group, groups
from tracelore.mining.options import SCREENFUL
from tracelore.mining.result import MineResult, Rule, Separation
from tracelore.traces.log import Log
from tracelore.views.wording import mine as words
from tracelore.wording import counted, percent
from tracelore_cli.terminal import bar, line, out, text
from tracelore_grammar.names import escape_unprintable, quote
from tracelore_grammar.source import Problem, Severity

INDENT = "    "
ALIKE_LISTED = 6
RELATED_LISTED = 2


def show_mined(result: MineResult) -> None:
    kinds = counted(len(result.propositions), "kind")
    line(
        Text(
            f"{counted(result.traces, 'trace')}, {counted(result.events, 'event')} of {kinds}",
            "heading",
        )
    )
    if not result.separates:
        _show_rules(result)
    for separation in result.separations:
        _show_separation(separation, result.log)
    if not result.complete:
        line(Text(words.STOPPED, "unsure"))


def saving_notes(result: MineResult, saved: Sequence[Rule], path: str) -> Iterator[Problem]:
    yield Problem(f"saved {counted(len(saved), 'rule')} to {path}", severity=Severity.NOTE)
    if left := len(result.rules) - len(saved):
        message = f"Declare cannot say {counted(left, 'other rule')}; a .lore file keeps them all"
        yield Problem(message, severity=Severity.WARNING)
    if broken := sum(rule.cases.broken > 0 for rule in saved):
        message = f"this log itself breaks {broken:,} of them, as check will report"
        yield Problem(
            f"{message}; --confidence 1 saves only rules that always held", severity=Severity.NOTE
        )


def _show_rules(result: MineResult) -> None:
    options = result.options
    if options.all or options.top:
        shown = [Group(rule, (), 0, ()) for rule in result.rules]
    else:
        shown = list(islice(groups(result.rules), SCREENFUL))
    for number, group in enumerate(shown, 1):
        line()
        _show_rule(number, group.leader, result.log)
        _show_companions(group)
    line()
    _paragraph(words.caveat(result), "unsure")
    listed = sum(len(group.rules) for group in shown)
    _paragraph(" ".join(words.omissions(result, listed)), "quiet")


def _show_rule(number: int, rule: Rule, log: Log) -> None:
    _paragraph(rule.english, "heading", f"{number:>2}. ", INDENT)
    line(INDENT, text(rule.text, "formula"))
    if not rule.cases.triggered:
        _paragraph(words.record(rule), "unsure", INDENT)
        return
    line(INDENT, bar(rule.confidence), f" {percent(rule.confidence)}  ", text(words.record(rule)))
    _paragraph("; ".join(words.details(rule, log)), "quiet", INDENT)


def _show_companions(group: Group) -> None:
    for rule in group.leader.equivalents[:RELATED_LISTED]:
        _paragraph(f"Equivalent: {rule.english}", "", INDENT, INDENT + "  ")
    for rule in group.related[:RELATED_LISTED]:
        _paragraph(f"Also: {rule.english} {percent(rule.confidence)}", "", INDENT, INDENT + "  ")
    if len(group.related) > RELATED_LISTED:
        line(Text(f"{INDENT}and {len(group.related) - RELATED_LISTED:,} more", "quiet"))
    if group.alike:
        names = [
            f"{quote(rule.names[group.varying])} {percent(rule.confidence)}"
            for rule in group.alike[:ALIKE_LISTED]
        ]
        more = f" and {len(group.alike) - len(names):,} more" * (len(group.alike) > len(names))
        replaced = quote(group.leader.names[group.varying])
        _paragraph(f"In place of {replaced}: {', '.join(names)}{more}", "", INDENT, INDENT + "  ")


def _show_separation(separation: Separation, log: Log) -> None:
    heading = words.separation_heading(separation)
    line()
    if not separation.rules:
        _paragraph(f"{heading}.", "unsure")
        return
    _paragraph(f"{heading}:", "heading")
    for number, each in enumerate(separation.rules, 1):
        line()
        _show_rule(number, each.rule, log)
        _paragraph(words.catches(each, log), "good", INDENT)
    line()
    _paragraph(words.detection(separation.fitted), "", "All traces: ", INDENT)
    if separation.held_out:
        _paragraph(words.detection(separation.held_out), "", "Held out: ", INDENT)
    else:
        line(Text(words.NOT_HELD_OUT, "quiet"))


def _paragraph(content: str, style: str, first: str = "", rest: str | None = None) -> None:
    rows = textwrap.wrap(
        escape_unprintable(content),
        max(20, out.width - max(len(first), len(rest or ""))),
        break_on_hyphens=False,
        break_long_words=False,
    )
    for number, row in enumerate(rows):
        line(first if rest is None or not number else rest, Text(row, style))
