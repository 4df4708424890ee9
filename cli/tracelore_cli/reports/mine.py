"""The report of `tracelore mine`."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import islice

from rich.text import Text

from tracelore.mining.grouping import Group, groups
from tracelore.mining.options import SCREENFUL
from tracelore.mining.result import MineResult, Rule, Separation
from tracelore.model.log import Log
from tracelore.views.wording import mine as words
from tracelore.wording import and_more, counted, percent
from tracelore_cli.terminal import bar, line, out, text
from tracelore_grammar.names import escape_unprintable, quote

INDENT = "    "
ALIKE_LISTED = 4
MOST_IN_FULL = 40
SHORT_NAME = 10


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
        _show_separation(separation, result.log, in_full=result.separates)
    if not result.complete:
        line(Text(words.STOPPED, "unsure"))


def _show_rules(result: MineResult) -> None:
    options, listed = result.options, len(result.rules)
    if not (options.all or options.top):
        shown = list(islice(groups(result.rules), SCREENFUL))
        listed = sum(
            1 + len(group.related[:1]) + len(group.alike[:ALIKE_LISTED]) for group in shown
        )
        for number, group in enumerate(shown, 1):
            _show_rule(number, group.leader, result.log)
            _show_companions(group, result.log)
    elif listed <= MOST_IN_FULL:
        for number, rule in enumerate(result.rules, 1):
            _show_rule(number, rule, result.log)
    else:
        _show_list(result.rules)
    line()
    _paragraph(words.caveat(result), "unsure")
    _paragraph(" ".join(words.omissions(result, listed)), "quiet")


def _show_list(rules: Sequence[Rule]) -> None:
    width = max(len("activated"), len(f"{max(rule.cases.triggered for rule in rules):,}"))
    line()
    line(Text(f"confidence  {'activated':>{width}}     score  rule", "quiet"))
    rows = (
        f"{percent(rule.confidence):>10}  {rule.cases.triggered:>{width},}  "
        f"{rule.score:>8,.0f}  {rule.text}"
        for rule in rules
    )
    out.out("\n".join(rows))


def _show_rule(number: int, rule: Rule, log: Log) -> None:
    line()
    _paragraph(rule.english, "heading", f"{number:>2}. ", INDENT)
    line(INDENT, text(rule.text, "formula"))
    record = _abridged(words.record(rule), rule.propositions, log)
    if not rule.cases.triggered:
        _paragraph(record, "unsure", INDENT)
        return
    share = Text.assemble(INDENT, bar(rule.confidence), f" {percent(rule.confidence)}  ")
    _paragraph(record, "", share, " " * len(share))
    _paragraph("; ".join(words.details(rule, log)), "quiet", INDENT)


def _show_companions(group: Group, log: Log) -> None:
    leader = group.leader
    # The same pattern with its names swapped is not worth a line.
    same = [
        rule
        for rule in leader.equivalents
        if (rule.pattern, set(rule.names)) != (leader.pattern, set(leader.names))
    ]
    remarks = [f"Equivalent: {rule.english}" for rule in same[:1]]
    for rule in group.related[:1]:
        remarks.append(f"Also ({percent(rule.confidence)}): {rule.english}")
    if group.alike:
        names = [
            f"{quote(rule.names[group.varying])} ({percent(rule.confidence)})"
            for rule in group.alike[:ALIKE_LISTED]
        ]
        more = and_more(len(group.alike) - len(names))
        replaced = quote(leader.names[group.varying])
        remarks.append(f"Likewise, in place of {replaced}: {', '.join(names)}{more}")
    for remark in remarks:
        _paragraph(_abridged(remark, leader.propositions, log), "", INDENT, INDENT + "  ")


def _abridged(content: str, names: Iterable[str], log: Log) -> str:
    """Long names that were just given in full are cut to a start that only they have."""
    for name in names:
        rivals = [other for other in log.propositions if other != name]
        starts = (name[: word.end()] for word in re.finditer(r"[^\W_]+", name))
        for start in starts:
            if SHORT_NAME <= len(start) < len(name) - 5 and not any(
                r.startswith(start) for r in rivals
            ):
                content = content.replace(quote(name), quote(f"{start}…"))
                break
    return content


def _show_separation(separation: Separation, log: Log, in_full: bool) -> None:
    heading = words.separation_heading(separation)
    line()
    if not separation.rules:
        _paragraph(f"{heading}.", "unsure")
        return
    _paragraph(f"{heading}:", "heading")
    for number, each in enumerate(separation.rules, 1):
        if in_full:
            _show_rule(number, each.rule, log)
        else:
            line(f"{number:>2}. ", text(each.rule.text, "formula"))
        _paragraph(words.catches(each, log), "good", INDENT)
    line()
    _paragraph(words.detection(separation.fitted), "", "All traces: ", INDENT)
    if separation.held_out:
        _paragraph(words.detection(separation.held_out), "", "Held out: ", INDENT)
    else:
        line(Text(words.NOT_HELD_OUT, "quiet"))


def _paragraph(content: str, style: str, first: Text | str = "", rest: str | None = None) -> None:
    rows = textwrap.wrap(
        escape_unprintable(content),
        max(20, out.width - max(len(first), len(rest or ""))),
        break_on_hyphens=False,
        break_long_words=False,
    )
    for number, row in enumerate(rows):
        line(first if rest is None or not number else rest, Text(row, style))
