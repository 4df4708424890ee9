"""The report of mined rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, starmap

import numpy as np

from tracelore.logic.failures import Failures, telling_failures
from tracelore.logic.vocabulary import with_comparisons
from tracelore.mining.grouping import Group, groups
from tracelore.mining.miner import hidden_rules
from tracelore.mining.options import SCREENFUL
from tracelore.mining.people import FOUR_EYES, SAME_PERSON
from tracelore.mining.result import Detection, MineResult, Part, Rule, Separation
from tracelore.mining.signals.result import SignalResult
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
from tracelore.views.reports.unusual import unusual
from tracelore.wording import and_more, counted, percent
from tracelore_grammar.formula import TRUE, Formula, Op
from tracelore_grammar.names import quote

_ALIKE_LISTED = 4
_MOST_IN_FULL = 40
"""A terminal gives a longer list a line for each rule."""
_MOST_EQUIVALENTS = 5
_SHORT_NAME = 24
"""A longer one would not fit on the line of a rule's record."""
_FIRST_GROUPS, _LATER_GROUPS = 5, 3
"""With several parts, these make about a screenful for the first two."""
_PEOPLE = {SAME_PERSON: "same person", FOUR_EYES: "four eyes"}

Page = Mapping[Rule, Failures] | None
"""For a page, each rule's exceptions; None for a terminal."""


def outline(result: MineResult, full: bool = False) -> Iterator[Outline]:
    if isinstance(result, SignalResult):
        from tracelore.views.reports import signals

        yield signals.outline(result, full)
        return
    counts = counted(result.traces, "trace"), counted(result.events, "event")
    kinds = counted(len(result.propositions), "kind")
    figures = [counted(len(result.rules), "rule"), *counts, f"{kinds} of event"]
    yield Figures(figures, Span(f"{', '.join(counts)} of {kinds}", "heading"))
    log, page = result.parts[0].slices.log, None
    if full:
        from tracelore.mining.exceptions import find_exceptions

        separating = [each.rule for separation in result.separations for each in separation.rules]
        log, _ = with_comparisons(log, [rule.spec for rule in separating])
        page = find_exceptions(result, dict.fromkeys([*result.rules[:MOST_ROWS], *separating]))
    if not result.separates:
        yield _rules(result, page)
    for separation in result.separations:
        yield _separation(separation, log, page, brief=not (full or result.separates))
    yield unusual(result, full)
    if not result.complete:
        yield Banner("Stopped early: rules may be missing, and implied ones listed.", "unsure")


def _rules(result: MineResult, page: Page) -> Iterator[Outline]:
    parts, listed = [part for part in result.parts if part.rules], 0
    yield Paragraph(_keys(result), "quiet")
    hidden = hidden_rules(result) if page is not None else []
    for number, part in enumerate(parts):
        title = _title(part) if part.per or len(parts) > 1 else ""
        if page is not None:
            own = [each for each in hidden if each[0].per == part.per and not part.people]
            content, count = _explorable(part, own, page), len(part.rules)
        elif result.options.all or result.options.top:
            content, count = _in_full(part.rules), len(part.rules)
        else:
            room = SCREENFUL if len(parts) == 1 else _LATER_GROUPS if number else _FIRST_GROUPS
            content, count = _screenful(part.rules, room)
        listed += count
        yield Section(title, content, "flush") if title else content
    omitted = Paragraph(" ".join(_omissions(result, listed)), "quiet")
    yield Section("", [Banner(_caveat(result), "unsure"), omitted])


def _keys(result: MineResult) -> str:
    keys = [",".join(part.per) for part in result.parts if part.per]
    if result.options.per or not keys:
        return ""
    found = ("; " if "," in "".join(keys) else ", ").join(keys)
    return f"Keys found: {found}. --per KEY picks another, and --per none turns this off."


def _title(part: Part) -> str:
    keys = " and ".join(part.per)
    if part.people:
        return f"Who does what in a trace, by {keys}:"
    if not part.per:
        return "For the log as a whole:" if part.traces == 1 else "For each trace:"
    return f"For each {keys} ({counted(part.traces, 'slice')}, {counted(part.events, 'event')}):"


def _explorable(part: Part, hidden: Iterable[tuple[Rule, str]], page: Page) -> Outline:
    from tracelore.views.reports.overview import with_overview

    entries = (_entry(rank, rule, page) for rank, rule in enumerate(part.rules, 1))
    table = Entries(
        ("#", "Rule"), entries, len(part.rules), "Rules", hidden=starmap(_hidden_entry, hidden)
    )
    log = part.slices.log
    occurring = frozenset[str]().union(*(log.states[letter] for letter in np.unique(log.steps)))
    return with_overview(part.rules, log, [n for n in log.propositions if n in occurring], table)


def _screenful(rules: Sequence[Rule], room: int) -> tuple[Outline, int]:
    """And how many rules it shows."""
    shown = list(islice(groups(rules), room))
    # A response and a precedence of the same events share their limits, and either may lead.
    limited = [next((r for r in (g.leader, *g.related) if r.limits), g.leader) for g in shown]
    entries = (
        replace(_entry(rank, replace(g.leader, limits=rule.limits)), below=_companions(g))
        for rank, (g, rule) in enumerate(zip(shown, limited, strict=True), 1)
    )
    limits = further_limits([rule for rule in rules if rule not in limited], room // 2)
    count = sum(1 + len(g.related[:1]) + len(g.alike[:_ALIKE_LISTED]) for g in shown)
    return [_entries(entries), limits], count


def _in_full(rules: Sequence[Rule]) -> Outline:
    if len(rules) <= _MOST_IN_FULL:
        return _entries(_entry(rank, rule) for rank, rule in enumerate(rules, 1))
    rows: Iterator[list[Inline]] = (
        [f"{percent(r.confidence):>10}", r.cases.triggered, round(r.score), _written(r)]
        for r in rules
    )
    return Table(["confidence", "activated", "score", "rule"], rows, len(rules), unwrapped=True)


def _written(rule: Rule) -> str:
    return rule.spec.written if rule.per else rule.text


def _entries(entries: Iterable[Entry]) -> Entries:
    listed = list(entries)
    return Entries(("#", "Rule"), listed, len(listed))


def _entry(rank: int, rule: Rule, page: Page = None) -> Entry:
    formula, record = Span(_written(rule), "formula"), _record(rule)
    if page is None:
        said: list[Outline] = [Paragraph(rule.english, "heading"), Line(formula)]
        if not rule.cases.triggered:
            return Entry(f"{rank:>2}. ", [said, Paragraph(record, "unsure")])
        share = Bar(rule.confidence), f" {percent(rule.confidence)}  "
        details = Paragraph("; ".join(_details(rule)), "quiet")
        return Entry(f"{rank:>2}. ", [said, Paragraph(record, lead=share), details, timing(rule)])
    content: list[Outline] = [
        Claim(formula, rule.english),
        Line("; ".join([record, *_details(rule)]), "quiet" if rule.cases.met else "unsure"),
        timing(rule),
        *(Line(f"Equivalent: {r.english}", "quiet") for r in rule.equivalents[:_MOST_EQUIVALENTS]),
    ]
    evidence = [*_evidence(rank, rule, page.get(rule))]
    return Entry(rank, content, _figures(rule), evidence, rule.propositions)


def _evidence(rank: int, rule: Rule, failures: Failures | None) -> Iterator[Outline]:
    from tracelore.views.reports import pictures

    if failures:
        rest = "--json --exceptions lists all"
        yield pictures.failing_cases(rule.english, rule.formula, failures, rest=rest)
    if rank <= pictures.MOST_ILLUSTRATED:
        examples = telling_failures(failures, 1) if failures else ()
        drawn: list[Outline] = [pictures.failure_timeline(rule.formula, each) for each in examples]
        drawn.append(pictures.automaton_of(rule.formula, one_event=rule.one_event))
        yield Section("Counterexample and automaton" if failures else "Automaton", drawn, "folded")


def _hidden_entry(rule: Rule, why: str) -> Entry:
    why = "implied" if why == "implied" else "no better than chance"
    content: list[Outline] = [
        Claim(Span(_written(rule), "formula"), rule.english),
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
            short = len(event.name) <= _SHORT_NAME
            cause = f" activated by {quote(event.name)}" if short else " with its trigger"
        case activation:
            cause = "" if activation is TRUE else f" activated by {activation}"
    tested = counted(rule.cases.triggered, "slice" if rule.per else "trace")
    return f"{rule.cases.met:,} of {tested}{cause}"


def _details(rule: Rule) -> Iterator[str]:
    if rule.events != rule.cases:
        yield f"{rule.events.met:,} of {counted(rule.events.triggered, 'trigger')}"
    if rule.otherwise is not None and rule.pattern.name in _PEOPLE:
        by_chance = f"by chance, one person would do both in {percent(rule.otherwise)}"
        yield f"{_PEOPLE[rule.pattern.name]}: {by_chance}"
    elif rule.otherwise is not None:
        yield f"{percent(rule.otherwise)} without the trigger"
    if rule.pending:
        yield f"{rule.pending:,} pending at the log's edge"
    if example := rule.counterexample:
        line = example.place.line if example.key else 0
        where = f"line {line}" if line else f"step {example.step}"
        yield f"broken by {example.title} at {where}"


def _companions(group: Group) -> Iterator[Paragraph]:
    leader = group.leader
    # The same pattern with its names swapped is not worth a line.
    own = leader.pattern, set(leader.names)
    same = [rule for rule in leader.equivalents if (rule.pattern, set(rule.names)) != own]
    remarks = [f"Equivalent: {_in_section(rule)}" for rule in same[:1]]
    remarks += (f"Also ({percent(r.confidence)}): {_in_section(r)}" for r in group.related[:1])
    if group.alike:
        names = [
            f"{quote(rule.names[group.varying])} ({percent(rule.confidence)})"
            for rule in group.alike[:_ALIKE_LISTED]
        ]
        more = and_more(len(group.alike) - len(names))
        replaced = quote(leader.names[group.varying])
        remarks.append(f"Likewise, in place of {replaced}: {', '.join(names)}{more}")
    return (Paragraph(remark, hang=2) for remark in remarks)


def _in_section(rule: Rule) -> str:
    """Its English, where its keys have just been said."""
    return replace(rule, per=()).english


def _caveat(result: MineResult) -> str:
    """Why there are no rules, or why they may mean nothing; usually empty."""
    options = result.options
    if not result.rules:
        demand = f"a confidence of {options.least_confidence:g}"
        demand += f" and a support of {options.support:g}" if options.support else ""
        worth = " worth listing" if result.implied or result.by_chance or result.passed_over else ""
        return f"No rule{worth} reaches {demand}; a lower --confidence allows exceptions."
    proved = (p.rules and p.rules[0].score >= p.significant_score for p in result.parts)
    if not (options.pattern or any(proved)):
        return "There are too few traces to tell these rules from chance."
    return ""


def _omissions(result: MineResult, shown: int) -> Iterator[str]:
    total = len(result.rules) + result.beyond_top
    if total > shown:
        yield f"{shown:,} of {counted(total, 'rule')} shown; --top N lists more."
    elif total:
        yield f"{counted(total, 'rule')}."
    chance = "those" if result.passed_over else result.by_chance and f"{result.by_chance:,}"
    reasons = [
        (result.implied and f"{result.implied:,}", "implied"),
        (chance, "no better than chance"),
    ]
    if hidden := " and ".join(f"{count} {reason}" for count, reason in reasons if count):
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
        entry = _entry(rank, rule, page)
        below: Outline = Paragraph(catches, "good")
        if page is not None:
            from tracelore.views.reports.pictures import timeline_of

            shown = timeline_of(rule.formula, log, example)
            below = [Section(catches, shown, "folded" if rank > 1 else "unfolded"), entry.below]
        content = Line(Span(_written(rule), "formula")) if brief else entry.content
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
