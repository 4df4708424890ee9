"""The JSON documents of `mine` and `patterns`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tracelore.logic.english import english, for_each
from tracelore.logic.instance_text import formula_text, pattern_sentence
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.exceptions import find_exceptions
from tracelore.mining.grouping import groups
from tracelore.mining.result import Delays, Detection, MineResult, Reason, Rule, Separation
from tracelore.mining.signals.result import SignalResult, SignalRule
from tracelore.model.log import Log
from tracelore.views.json.check import FailureWriter, tally_json
from tracelore_grammar.durations import SECOND


def mine_json(result: MineResult, *, exceptions: bool = False) -> dict[str, Any]:
    """The `exceptions` can be many times the rest, so they come only when asked for."""
    log = result.log
    group_of = {rule: n for n, group in enumerate(groups(result.rules), 1) for rule in group.rules}
    rules = [_rule_json(rule, log) | {"group": group_of[rule]} for rule in result.rules]
    if exceptions:
        broken, failures = find_exceptions(result, result.rules), FailureWriter(log)
        for rule, listed in zip(result.rules, rules, strict=True):
            listed["exceptions"] = failures.write(broken[rule]) if rule in broken else []
    return {
        "traces": result.traces,
        "events": result.events,
        "rules": iter(rules) if exceptions else rules,
        "implied": result.implied,
        "by_chance": result.by_chance,
        "passed_over": result.passed_over,
        "beyond_top": result.beyond_top,
        "separations": [_separation_json(each, result) for each in result.separations],
        "keys": [{"per": list(p.per), "slices": p.traces} for p in result.parts if p.per],
        "unusual": [
            {
                "trace": log.title(each.trace),
                "key": each.among.key(each.place),
                "score": each.score,
                "reasons": [_reason_json(reason) for reason in each.reasons],
            }
            for each in result.unusual
        ],
        "complete": result.complete,
        **(_signals_json(result) if isinstance(result, SignalResult) else {}),
    }


def _signals_json(result: SignalResult) -> dict[str, Any]:
    return {
        "reset": result.reset and str(result.reset),
        "signals": list(result.signals),
        "inputs": list(result.input_signals),
        "unexplained": list(result.unexplained),
        "missed": list(map(result.log.title, result.missed)),
    }


def _signal_rule_json(rule: SignalRule, log: Log) -> dict[str, Any]:
    return {
        "plain": str(rule.plain),
        "role": "assumption" if rule.is_assumption else "guarantee",
        "catches": list(map(log.title, rule.catches)),
    }


def patterns_json(patterns: Iterable[Pattern]) -> dict[str, Any]:
    return {
        "patterns": [
            {
                "name": pattern.name,
                "family": pattern.family,
                "formula": str(pattern.formula),
                "activation": str(pattern.activation),
                "english": pattern_sentence(pattern),
            }
            for pattern in patterns
        ]
    }


def _rule_json(rule: Rule, log: Log) -> dict[str, Any]:
    example = rule.counterexample
    return {
        "formula": rule.text,
        "english": rule.english,
        "pattern": rule.pattern.name or None,
        "bindings": rule.bindings,
        "activation": formula_text(rule.pattern.activation, rule.pattern, rule.names),
        "class": rule.class_name,
        "per": list(rule.per),
        "support": rule.support,
        "confidence": rule.confidence,
        "score": rule.score,
        "cases": tally_json(rule.cases),
        "events": tally_json(rule.events),
        "pending": rule.pending,
        "otherwise": rule.otherwise,
        "counterexample": example
        and {"trace": log.title(example.trace), "step": example.step}
        | ({"key": example.key} if example.key else {}),
        "delays": rule.delays and _delays_json(rule.delays),
        "limits": [
            {
                "kind": limit.kind,
                "formula": str(limit.formula),
                "english": for_each(rule.per, english(limit.formula, events=rule.one_event)),
                "seconds": limit.duration / SECOND,
            }
            for limit in rule.limits
        ],
        "equivalents": [other.text for other in rule.equivalents],
        **(_signal_rule_json(rule, log) if isinstance(rule, SignalRule) else {}),
    }


def _reason_json(reason: Reason) -> dict[str, Any]:
    cause = reason.cause
    named = {"event": cause} if isinstance(cause, str) else {"rule": cause.text}
    return {**named, "traces": reason.traces}


def _delays_json(delays: Delays) -> dict[str, Any]:
    return {
        "count": delays.answered,
        "fastest": delays.fastest / SECOND,
        "median": delays.median / SECOND,
        "slowest": delays.slowest / SECOND,
        "histogram": [{"up_to": end / SECOND, "count": n} for end, n in delays.histogram],
    }


def _separation_json(separation: Separation, result: MineResult) -> dict[str, Any]:
    log = result.log
    return {
        "class": separation.class_name,
        "rules": [
            _rule_json(each.rule, log)
            | {
                "caught": each.caught,
                "newly_caught": each.newly_caught,
                "example": result.parts[0].slices.log.title(each.example),
            }
            for each in separation.rules
        ],
        "fitted": _detection_json(separation.fitted),
        "held_out": separation.held_out and _detection_json(separation.held_out),
    }


def _detection_json(detection: Detection) -> dict[str, Any]:
    scores = {"precision": detection.precision, "recall": detection.recall, "f1": detection.f1}
    return scores | detection._asdict()
