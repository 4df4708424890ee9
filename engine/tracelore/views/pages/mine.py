"""The page of mined rules."""

from __future__ import annotations

from tracelore.logic.checking import with_comparisons
from tracelore.mining.result import MineResult, Rule, Separation
from tracelore.model.log import Log
from tracelore.model.spec import Spec
from tracelore.views.pages.markup import Html, html, tag
from tracelore.views.pages.parts import banner, code, folded, paragraph, section, tiles
from tracelore.views.pages.pictures import (
    MOST_ILLUSTRATED,
    automaton_picture,
    gallery,
    timeline_picture,
)
from tracelore.views.pages.tables import Row, number, share, table
from tracelore.views.wording import mine as words

_HEADINGS = ["#", "Rule", "Confidence", "Support", "Broken"]
_MOST_EQUIVALENTS = 5


def body(result: MineResult) -> Html:
    figures = {
        "rules": len(result.rules),
        "traces": result.traces,
        "events": result.events,
        "kinds of event": len(result.propositions),
    }
    drawn = [Spec(rule.formula) for rule in result.rules[:MOST_ILLUSTRATED]]
    log = with_comparisons(result.log, drawn)
    return html(
        tiles(figures),
        banner("" if result.complete else words.STOPPED, "unsure"),
        None if result.separates else _rules(result, log),
        (_separation(separation, log) for separation in result.separations),
    )


def _rules(result: MineResult, log: Log) -> Html:
    rows = (_row(rank, rule, log) for rank, rule in enumerate(result.rules, 1))
    return section(
        "Rules",
        banner(words.caveat(result), "unsure"),
        table(_HEADINGS, rows, len(result.rules), wide=1),
        paragraph(" ".join(words.omissions(result, len(result.rules))), "quiet"),
    )


def _row(rank: int, rule: Rule, log: Log) -> Row:
    record = "; ".join([words.record(rule), *words.details(rule, log)])
    description = (
        tag("p.sentence", rule.english),
        tag("p", code(rule.text)),
        paragraph(record, "quiet" if rule.cases.triggered else "unsure"),
        (
            paragraph(f"Equivalent: {r.english}", "quiet")
            for r in rule.equivalents[:_MOST_EQUIVALENTS]
        ),
    )
    figures = share(rule.confidence, "good"), share(rule.support), number(rule.cases.broken)
    pictures = _pictures(rule, log) if rank <= MOST_ILLUSTRATED else None
    return Row([number(rank), description, *figures], pictures)


def _pictures(rule: Rule, log: Log) -> Html:
    example = rule.counterexample
    return folded(
        "Counterexample and automaton" if example else "Automaton",
        gallery(
            timeline_picture(rule.formula, log, example.trace, example.step) if example else None,
            automaton_picture(rule.formula, one_event=rule.one_event),
        ),
    )


def _separation(separation: Separation, log: Log) -> Html:
    heading, held_out = words.separation_heading(separation), separation.held_out
    if not separation.rules:
        return banner(f"{heading}.", "unsure")
    rows = []
    for rank, each in enumerate(separation.rules, 1):
        caught = timeline_picture(each.rule.formula, log, each.example)
        row = _row(rank, each.rule, log)
        below = folded(words.catches(each, log), caught, unfolded=rank == 1), row.below
        rows.append(Row([*row.cells, number(each.caught)], below))
    return section(
        heading,
        tag("p", tag("b", "All traces: "), words.detection(separation.fitted)),
        tag("p", tag("b", "Held out: "), words.detection(held_out))
        if held_out
        else paragraph(words.NOT_HELD_OUT, "quiet"),
        table([*_HEADINGS, "Catches"], rows, len(rows), wide=1),
    )
