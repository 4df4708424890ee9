"""The report of `tracelore mine`."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice

from rich.text import Text

from tracelore.mining.grouping import Group, groups
from tracelore.mining.options import SCREENFUL
from tracelore.mining.result import Detection, MineResult, Rule, Separation
from tracelore.traces.log import Log
from tracelore_cli.terminal import bar, line, out, text
from tracelore_grammar.formula import TRUE
from tracelore_grammar.names import escape_unprintable, quote
from tracelore_grammar.source import Problem, Severity

INDENT = "    "
ALIKE_LISTED = 6
RELATED_LISTED = 2


def show_mined(result: MineResult) -> None:
    kinds = _count(len(result.propositions), "kind")
    line(
        Text(
            f"{_count(result.traces, 'trace')}, {_count(result.events, 'event')} of {kinds}",
            "heading",
        )
    )
    if not result.separates:
        _show_rules(result)
    for separation in result.separations:
        _show_separation(separation, result.log)
    if not result.complete:
        line(Text("Stopped early: rules may be missing, and implied ones listed.", "unsure"))


def saving_notes(result: MineResult, saved: Sequence[Rule], path: str) -> Iterator[Problem]:
    yield Problem(f"saved {_count(len(saved), 'rule')} to {path}", severity=Severity.NOTE)
    if left := len(result.rules) - len(saved):
        message = f"Declare cannot say {_count(left, 'other rule')}; a .lore file keeps them all"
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
    if not result.rules:
        demand = f"a confidence of {options.least_confidence:g}"
        demand += f" and a support of {options.support:g}" if options.support else ""
        worth = " worth listing" if result.implied or result.by_chance else ""
        _paragraph(
            f"No rule{worth} reaches {demand}; a lower --confidence allows exceptions.", "unsure"
        )
    elif not options.pattern and result.rules[0].score < result.significant_score:
        _paragraph("There are too few traces to tell these rules from chance.", "unsure")
    _paragraph(" ".join(_omissions(result, sum(len(group.rules) for group in shown))), "quiet")


def _omissions(result: MineResult, shown: int) -> Iterator[str]:
    total = len(result.rules) + result.beyond_top
    if total > shown:
        yield f"{shown:,} of {_count(total, 'rule')} shown; --top N lists more."
    elif total:
        yield f"{_count(total, 'rule')}."
    reasons = [(result.implied, "implied"), (result.by_chance, "no better than chance")]
    if hidden := " and ".join(f"{count:,} {reason}" for count, reason in reasons if count):
        yield f"Hidden: {hidden}; --all lists them."


def _show_rule(number: int, rule: Rule, log: Log) -> None:
    _paragraph(rule.english, "heading", f"{number:>2}. ", INDENT)
    line(INDENT, text(rule.text, "formula"))
    cases, events = rule.cases, rule.events
    if not cases.triggered:
        _paragraph(f"no trace activates it with {rule.activation}", "unsure", INDENT)
        return
    activation = "" if rule.activation is TRUE else f" with {rule.activation}"
    line(
        INDENT,
        bar(rule.confidence),
        f" {_percent(rule.confidence)} ",
        text(f" {cases.met:,} of {_count(cases.triggered, 'trace')}{activation}"),
    )
    details = []
    if events != cases:
        details.append(f"{events.met:,} of {_count(events.triggered, 'trigger')}")
    if rule.otherwise is not None:
        details.append(f"{_percent(rule.otherwise)} without the trigger")
    if example := rule.counterexample:
        step = f" at step {example.step}" if example.step else ""
        details.append(f"broken by {log.title(example.trace)}{step}")
    _paragraph("; ".join(details), "quiet", INDENT)


def _show_companions(group: Group) -> None:
    for rule in group.leader.equivalents[:RELATED_LISTED]:
        _paragraph(f"Equivalent: {rule.english}", "", INDENT, INDENT + "  ")
    for rule in group.related[:RELATED_LISTED]:
        _paragraph(f"Also: {rule.english} {_percent(rule.confidence)}", "", INDENT, INDENT + "  ")
    if len(group.related) > RELATED_LISTED:
        line(Text(f"{INDENT}and {len(group.related) - RELATED_LISTED:,} more", "quiet"))
    if group.alike:
        names = [
            f"{quote(rule.names[group.varying])} {_percent(rule.confidence)}"
            for rule in group.alike[:ALIKE_LISTED]
        ]
        more = f" and {len(group.alike) - len(names):,} more" * (len(group.alike) > len(names))
        replaced = quote(group.leader.names[group.varying])
        _paragraph(f"In place of {replaced}: {', '.join(names)}{more}", "", INDENT, INDENT + "  ")


def _show_separation(separation: Separation, log: Log) -> None:
    name, fitted = separation.class_name, separation.fitted
    group = "positive traces" if name is None else f"traces of class {quote(name)}"
    outsiders = _count(fitted.caught + fitted.missed, "negative trace" if name is None else "other")
    line()
    if not separation.rules:
        _paragraph(f"No rule of the {group} sets them apart from the {outsiders}.", "unsure")
        return
    _paragraph(f"Rules that set the {group} apart from the {outsiders}:", "heading")
    for number, each in enumerate(separation.rules, 1):
        line()
        _show_rule(number, each.rule, log)
        new = f", {each.newly_caught:,} of them new" * (each.newly_caught < each.caught)
        catches = f"Catches {each.caught:,}{new}, such as {log.title(each.example)}"
        _paragraph(catches, "good", INDENT)
    line()
    _show_detection("All traces", fitted)
    if separation.held_out:
        _show_detection("Held out", separation.held_out)
    else:
        line(Text("No traces were held out, so these figures may flatter.", "quiet"))


def _show_detection(title: str, found: Detection) -> None:
    precision = (
        "none flagged" if found.precision is None else f"precision {_percent(found.precision)}"
    )
    caught = f"{found.caught:,} of {found.caught + found.missed:,} caught"
    alarms = (
        f"{_count(found.false_alarms, 'false alarm')} in {found.false_alarms + found.accepted:,}"
    )
    _paragraph(
        f"{precision}, recall {_percent(found.recall)} ({caught}, {alarms})",
        "",
        f"{title}: ",
        INDENT,
    )


def _paragraph(words: str, style: str, first: str = "", rest: str | None = None) -> None:
    rows = textwrap.wrap(
        escape_unprintable(words),
        max(20, out.width - max(len(first), len(rest or ""))),
        break_on_hyphens=False,
        break_long_words=False,
    )
    for number, row in enumerate(rows):
        line(first if rest is None or not number else rest, Text(row, style))


def _percent(share: float) -> str:
    """100% only for all, and 0% only for none."""
    if 0 < share < 0.005:
        return "<1%"
    return f"{math.floor(share * 1000) / 10}%" if 0.99 < share < 1 else f"{share:.0%}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
