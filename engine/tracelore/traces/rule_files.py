"""The miner's files: the patterns that users define, and rules for `check --spec`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tracelore.file_kinds import Kind
from tracelore.logic.english import english, for_each
from tracelore.logic.patterns.catalogue import own_patterns
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.result import MineResult, Rule
from tracelore.mining.signals.result import SignalResult
from tracelore.traces.saved_reading import reading_lines
from tracelore.traces.text import read_text
from tracelore.wording import counted
from tracelore_grammar.names import escape_unprintable
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError, Place

if TYPE_CHECKING:
    from tracelore.mining.gate import Enforced

NAMES_PER_LINE = 4


def read_own_patterns(paths: Iterable[str], inputs: Iterable[str] = ()) -> Iterator[Pattern]:
    """Those of the `inputs` that are `.lore` files may define patterns too."""
    lore_inputs = (name for name in inputs if name.endswith(".lore") and Path(name).is_file())
    for path in (*paths, *lore_inputs):
        yield from own_patterns(parse_document(read_text(path), path).require_valid())


def rules_kind(path: Path) -> Kind:
    kind = {".lore": Kind.RULES, ".decl": Kind.DECLARE, ".sv": Kind.ASSERTIONS}.get(
        path.suffix.lower()
    )
    if kind is None:
        raise InputError.at(Place(str(path)), "rules are saved as .lore, .decl or .sv; name it so")
    return kind


def declare_text(result: MineResult) -> tuple[str, list[Rule]]:
    """And the rules in it. Declare has no tolerances, so exceptions must have been asked for."""
    from tracelore.traces.declare.writing import constraint_text, write_declare

    lenient = result.options.confidence is not None
    rules = [r for r in result.rules if (lenient or not r.cases.broken) and constraint_text(r.spec)]
    specs = [spec for rule in rules for spec in rule.specs if constraint_text(spec)]
    return write_declare(specs, sorted(result.propositions)) if specs else "", rules


def rules_text(result: MineResult, enforced: Sequence[Enforced]) -> str:
    """The first words mark the file as ours to replace. `props` tell events never seen."""
    from tracelore.traces.lore import write_props, write_spec

    names = result.spec_file.declared
    lines = [f"# Mined from {counted(result.traces, 'trace')} of {result.events:,} events.", ""]
    if reading := reading_lines(result.spec_file.reading):
        lines += [*reading, ""]
    lines += (
        write_props(names[i : i + NAMES_PER_LINE]) for i in range(0, len(names), NAMES_PER_LINE)
    )
    for rule, tolerance in enforced:
        lines.append("")
        if tolerance is not None:
            record = (
                f"Held in {rule.cases.met:,} of the {rule.cases.triggered:,} that activated it."
            )
            lines += _comments(rule.english, record)
            lines.append(write_spec(replace(rule.spec, tolerance=tolerance)))
        for spec in rule.specs[1:]:
            said = for_each(rule.per, english(spec.formula, events=rule.one_event))
            lines += [*_comments(said), write_spec(spec)]
    if not enforced:
        lines += ["", "# No rule is sturdy enough, so only new events fail.", "spec no_rule: true"]
    return "".join(f"{line}\n" for line in lines)


def signal_rules_text(result: SignalResult) -> str:
    from tracelore.traces.lore import write_spec

    saved = result.spec_file
    heading = f"# Mined from {counted(result.traces, 'run')} of {result.events:,} cycles."
    lines = [heading, "", *reading_lines(saved.reading)]
    for rule, spec in zip(result.signal_rules, saved.specs, strict=True):
        role = "An assumption on the environment. It held" if rule.is_assumption else "Held"
        record = f"{role} at all {counted(rule.events.met, 'trigger')}."
        lines += ["", *_comments(rule.english, record), write_spec(spec)]
    return "".join(f"{line}\n" for line in lines)


def _comments(*sentences: str) -> list[str]:
    return [f"# {escape_unprintable(sentence)}" for sentence in sentences]
