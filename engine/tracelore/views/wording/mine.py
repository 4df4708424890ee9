"""The words of a report on mined rules."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.mining.result import Detection, MineResult, Rule, SeparatingRule, Separation
from tracelore.model.log import Log
from tracelore.wording import counted, percent
from tracelore_grammar.formula import TRUE, Formula, Op
from tracelore_grammar.names import quote

STOPPED = "Stopped early: rules may be missing, and implied ones listed."
NOT_HELD_OUT = "No traces were held out, so these figures may flatter."


def caveat(result: MineResult) -> str:
    """Why there are no rules, or why they may mean nothing; usually empty."""
    options = result.options
    if not result.rules:
        demand = f"a confidence of {options.least_confidence:g}"
        demand += f" and a support of {options.support:g}" if options.support else ""
        worth = " worth listing" if result.implied or result.by_chance else ""
        return f"No rule{worth} reaches {demand}; a lower --confidence allows exceptions."
    if not options.pattern and result.rules[0].score < result.significant_score:
        return "There are too few traces to tell these rules from chance."
    return ""


def omissions(result: MineResult, shown: int) -> Iterator[str]:
    total = len(result.rules) + result.beyond_top
    if total > shown:
        yield f"{shown:,} of {counted(total, 'rule')} shown; --top N lists more."
    elif total:
        yield f"{counted(total, 'rule')}."
    reasons = [(result.implied, "implied"), (result.by_chance, "no better than chance")]
    if hidden := " and ".join(f"{count:,} {reason}" for count, reason in reasons if count):
        yield f"Hidden: {hidden}; --all lists them."


def record(rule: Rule) -> str:
    """How the rule fared in the traces that activate it."""
    if not rule.cases.triggered:
        return f"no trace activates it with {rule.activation}"
    activation = "" if rule.activation is TRUE else f" activated by {_cause(rule.activation)}"
    return f"{rule.cases.met:,} of {counted(rule.cases.triggered, 'trace')}{activation}"


def details(rule: Rule, log: Log) -> Iterator[str]:
    if rule.events != rule.cases:
        yield f"{rule.events.met:,} of {counted(rule.events.triggered, 'trigger')}"
    if rule.otherwise is not None:
        yield f"{percent(rule.otherwise)} without the trigger"
    if example := rule.counterexample:
        step = f" at step {example.step}" if example.step else ""
        yield f"broken by {log.title(example.trace)}{step}"


def separation_heading(separation: Separation) -> str:
    name, fitted = separation.class_name, separation.fitted
    group = "positive traces" if name is None else f"traces of class {quote(name)}"
    others = counted(fitted.caught + fitted.missed, "negative trace" if name is None else "other")
    if not separation.rules:
        return f"No rule of the {group} sets them apart from the {others}"
    return f"Rules that set the {group} apart from the {others}"


def catches(found: SeparatingRule, log: Log) -> str:
    new = f", {found.newly_caught:,} of them new" * (found.newly_caught < found.caught)
    return f"Catches {found.caught:,}{new}, such as {log.title(found.example)}"


def detection(found: Detection) -> str:
    share = found.precision
    precision = "none flagged" if share is None else f"precision {percent(share)}"
    caught = f"{found.caught:,} of {found.caught + found.missed:,} caught"
    members = found.false_alarms + found.accepted
    alarms = f"{counted(found.false_alarms, 'false alarm')} in {members:,}"
    return f"{precision}, recall {percent(found.recall)} ({caught}, {alarms})"


def _cause(activation: Formula) -> str:
    match activation:
        case Formula(Op.EVENTUALLY, [Formula(Op.PROP) as event]):
            return quote(event.name)
    return str(activation)
