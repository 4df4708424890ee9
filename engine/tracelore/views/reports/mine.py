"""The report of mined rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from tracelore.logic.checking import Failures, telling_failures
from tracelore.logic.vocabulary import with_comparisons
from tracelore.mining.exceptions import find_exceptions
from tracelore.mining.grouping import Group, groups
from tracelore.mining.options import SCREENFUL
from tracelore.mining.result import Detection, MineResult, Rule, Separation
from tracelore.model.log import Log
from tracelore.views.outline import (
    MOST_ROWS,
    Badge,
    Banner,
    Bar,
    Claim,
    Entries,
    Entry,
    Figures,
    Inline,
    Line,
    Outline,
    Paragraph,
    Section,
    Span,
    Table,
)
from tracelore.views.reports.delays import further_limits, timing
from tracelore.views.reports.overview import with_overview
from tracelore.views.reports.pictures import (
    MOST_ILLUSTRATED,
    automaton_of,
    failing_cases,
    failure_timeline,
    timeline_of,
)
from tracelore.wording import and_more, counted, percent
from tracelore_grammar.formula import TRUE, Formula, Op
from tracelore_grammar.names import quote

_ALIKE_LISTED = 4
_MOST_IN_FULL = 40
"""A terminal gives a longer list a line for each rule."""
_MOST_EQUIVALENTS = 5

Page = Mapping[Rule, Failures] | None
"""For a page, each rule's exceptions; None for a terminal."""


def outline(result: MineResult, full: bool = False) -> Iterator[Outline]:
    counts = counted(result.traces, "trace"), counted(result.events, "event")
    kinds = counted(len(result.propositions), "kind")
    figures = [counted(len(result.rules), "rule"), *counts, f"{kinds} of event"]
    yield Figures(figures, Span(f"{', '.join(counts)} of {kinds}", "heading"))
    log, page = result.log, None
    if full:
        separating = [each.rule for separation in result.separations for each in separation.rules]
        log, _ = with_comparisons(log, [rule.spec for rule in separating])
        page = find_exceptions(result, dict.fromkeys([*result.rules[:MOST_ROWS], *separating]))
    if not result.separates:
        yield _rules(result, log, page)
    for separation in result.separations:
        yield _separation(separation, log, page, brief=not (full or result.separates))
    if not result.complete:
        yield Banner("Stopped early: rules may be missing, and implied ones listed.", "unsure")


def _rules(result: MineResult, log: Log, page: Page) -> Iterator[Outline]:
    rules, options, listed = result.rules, result.options, len(result.rules)
    if page is not None:
        entries = (_entry(rank, rule, log, page) for rank, rule in enumerate(rules, 1))
        hidden = map(_hidden_entry, getattr(result, "hidden", ()))
        table = Entries(("#", "Rule"), entries, listed, "Rules", hidden=hidden)
        yield with_overview(rules, log, result.propositions, table)
    elif not (options.all or options.top):
        shown = list(islice(groups(rules), SCREENFUL))
        listed = sum(1 + len(g.related[:1]) + len(g.alike[:_ALIKE_LISTED]) for g in shown)
        yield _entries(
            replace(_entry(rank, group.leader, log), below=_companions(group))
            for rank, group in enumerate(shown, 1)
        )
        leaders = {group.leader for group in shown}
        yield further_limits([rule for rule in rules if rule not in leaders])
    elif listed <= _MOST_IN_FULL:
        yield _entries(_entry(rank, rule, log) for rank, rule in enumerate(rules, 1))
    else:
        rows: Iterator[list[Inline]] = (
            [f"{percent(r.confidence):>10}", r.cases.triggered, round(r.score), r.text]
            for r in rules
        )
        yield Table(["confidence", "activated", "score", "rule"], rows, listed, unwrapped=True)
    omitted = Paragraph(" ".join(_omissions(result, listed)), "quiet")
    yield Section("", [Banner(_caveat(result), "unsure"), omitted])


def _entries(entries: Iterable[Entry]) -> Entries:
    listed = list(entries)
    return Entries(("#", "Rule"), listed, len(listed))


def _entry(rank: int, rule: Rule, log: Log, page: Page = None) -> Entry:
    formula, record = Span(rule.text, "formula"), _record(rule)
    if page is None:
        said: list[Outline] = [Paragraph(rule.english, "heading"), Line(formula)]
        if not rule.cases.triggered:
            return Entry(f"{rank:>2}. ", [said, Paragraph(record, "unsure")])
        share = Bar(rule.confidence), f" {percent(rule.confidence)}  "
        details = Paragraph("; ".join(_details(rule, log)), "quiet")
        return Entry(f"{rank:>2}. ", [said, Paragraph(record, lead=share), details, timing(rule)])
    content: list[Outline] = [
        Claim(formula, rule.english),
        Line("; ".join([record, *_details(rule, log)]), "quiet" if rule.cases.met else "unsure"),
        timing(rule),
        *(Line(f"Equivalent: {r.english}", "quiet") for r in rule.equivalents[:_MOST_EQUIVALENTS]),
    ]
    below: list[Outline] = []
    if failures := page.get(rule):
        rest = "--json --exceptions lists all"
        below.append(failing_cases(rule.english, rule.formula, failures, rest=rest))
    if rank <= MOST_ILLUSTRATED:
        examples = telling_failures(failures, 1) if failures else ()
        pictures: list[Outline] = [failure_timeline(rule.formula, each) for each in examples]
        pictures.append(automaton_of(rule.formula, one_event=rule.one_event))
        title = "Counterexample and automaton" if failures else "Automaton"
        below.append(Section(title, pictures, "folded"))
    return Entry(rank, content, _figures(rule), below, rule.propositions)


def _hidden_entry(rule: Rule) -> Entry:
    why = "implied" if getattr(rule, "hidden", "") == "implied" else "no better than chance"
    content: list[Outline] = [
        Claim(Span(rule.text, "formula"), rule.english),
        Line(Badge(f"hidden: {why}", "quiet")),
    ]
    return Entry("", content, _figures(rule), about=rule.propositions)


def _figures(rule: Rule) -> dict[str, Inline]:
    confidence = Bar(rule.confidence, "unsure" if rule.cases.broken else "good")
    return {"Confidence": confidence, "Support": Bar(rule.support), "Broken": rule.cases.broken}


def _record(rule: Rule) -> str:
    """How the rule fared in the traces that activate it."""
    if not rule.cases.triggered:
        return f"no trace activates it with {rule.activation}"
    match rule.activation:
        case Formula(Op.EVENTUALLY, [Formula(Op.PROP) as event]):
            cause = f" activated by {quote(event.name)}"
        case activation:
            cause = "" if activation is TRUE else f" activated by {activation}"
    return f"{rule.cases.met:,} of {counted(rule.cases.triggered, 'trace')}{cause}"


def _details(rule: Rule, log: Log) -> Iterator[str]:
    if rule.events != rule.cases:
        yield f"{rule.events.met:,} of {counted(rule.events.triggered, 'trigger')}"
    if rule.otherwise is not None:
        yield f"{percent(rule.otherwise)} without the trigger"
    if example := rule.counterexample:
        yield f"broken by {log.title(example.trace)} at step {example.step}"


def _companions(group: Group) -> Iterator[Paragraph]:
    leader = group.leader
    # The same pattern with its names swapped is not worth a line.
    own = leader.pattern, set(leader.names)
    same = [rule for rule in leader.equivalents if (rule.pattern, set(rule.names)) != own]
    remarks = [f"Equivalent: {rule.english}" for rule in same[:1]]
    remarks += (f"Also ({percent(rule.confidence)}): {rule.english}" for rule in group.related[:1])
    if group.alike:
        names = [
            f"{quote(rule.names[group.varying])} ({percent(rule.confidence)})"
            for rule in group.alike[:_ALIKE_LISTED]
        ]
        more = and_more(len(group.alike) - len(names))
        replaced = quote(leader.names[group.varying])
        remarks.append(f"Likewise, in place of {replaced}: {', '.join(names)}{more}")
    return (Paragraph(remark, hang=2) for remark in remarks)


def _caveat(result: MineResult) -> str:
    """Why there are no rules, or why they may mean nothing; usually empty."""
    options = result.options
    if not result.rules:
        demand = f"a confidence of {options.least_confidence:g}"
        demand += f" and a support of {options.support:g}" if options.support else ""
        worth = " worth listing" if result.implied or result.by_chance else ""
        return f"No rule{worth} reaches {demand}; a lower --confidence allows exceptions."
    if not options.pattern and result.rules[0].score < result.parts[0].significant_score:
        return "There are too few traces to tell these rules from chance."
    return ""


def _omissions(result: MineResult, shown: int) -> Iterator[str]:
    total = len(result.rules) + result.beyond_top
    if total > shown:
        yield f"{shown:,} of {counted(total, 'rule')} shown; --top N lists more."
    elif total:
        yield f"{counted(total, 'rule')}."
    reasons = [(result.implied, "implied"), (result.by_chance, "no better than chance")]
    if hidden := " and ".join(f"{count:,} {reason}" for count, reason in reasons if count):
        yield f"Hidden: {hidden}; --all lists them."


def _separation(separation: Separation, log: Log, page: Page, brief: bool) -> Outline:
    name, fitted, held_out = separation.class_name, separation.fitted, separation.held_out
    group = "positive traces" if name is None else f"traces of class {quote(name)}"
    others = counted(fitted.caught + fitted.missed, "negative trace" if name is None else "other")
    if not separation.rules:
        failure = f"No rule of the {group} sets them apart from the {others}."
        return Section("", Banner(failure, "unsure"))
    entries = []
    for rank, (rule, caught, newly, example) in enumerate(separation.rules, 1):
        new = f", {newly:,} of them new" * (newly < caught)
        catches = f"Catches {caught:,}{new}, such as {log.title(example)}"
        entry = _entry(rank, rule, log, page)
        below: Outline = Paragraph(catches, "good")
        if page is not None:
            shown = timeline_of(rule.formula, log, example)
            below = [Section(catches, shown, "folded" if rank > 1 else "unfolded"), entry.below]
        content = Line(Span(rule.text, "formula")) if brief else entry.content
        figures = {**entry.figures, "Catches": caught}
        entries.append(replace(entry, content=content, figures=figures, below=below))
    scores = [
        Paragraph(_detection(fitted), lead="All traces: "),
        Paragraph(_detection(held_out), lead="Held out: ")
        if held_out
        else Line("No traces were held out, so these figures may flatter.", "quiet"),
    ]
    heading = f"Rules that set the {group} apart from the {others}:"
    return Section(heading, [_entries(entries), Section("", scores)], "flush")


def _detection(found: Detection) -> str:
    share = found.precision
    precision = "none flagged" if share is None else f"precision {percent(share)}"
    caught = f"{found.caught:,} of {found.caught + found.missed:,} caught"
    members = found.false_alarms + found.accepted
    alarms = f"{counted(found.false_alarms, 'false alarm')} in {members:,}"
    return f"{precision}, recall {percent(found.recall)} ({caught}, {alarms})"
