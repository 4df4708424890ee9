"""The miner's files: the patterns that users define, and rules for `check --spec`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from tracelore.file_kinds import Kind
from tracelore.logic.english import english
from tracelore.logic.patterns.catalogue import own_patterns
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.result import MineResult, Rule
from tracelore.outputs import write_output
from tracelore.traces.declare.writing import constraint_text, write_declare
from tracelore.traces.lore import write_props, write_spec
from tracelore.traces.saved_reading import reading_lines
from tracelore.traces.text import read_text
from tracelore_grammar.names import escape_unprintable
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError, Place

NAMES_PER_LINE = 4


def read_own_patterns(paths: Iterable[str], inputs: Iterable[str] = ()) -> Iterator[Pattern]:
    """Those of the `inputs` that are `.lore` files may define patterns too."""
    lore_inputs = (name for name in inputs if name.endswith(".lore") and Path(name).is_file())
    for path in (*paths, *lore_inputs):
        yield from own_patterns(parse_document(read_text(path), path).require_valid())


def rules_kind(path: Path) -> Kind:
    kind = {".lore": Kind.RULES, ".decl": Kind.DECLARE}.get(path.suffix.lower())
    if kind is None:
        raise InputError.at(Place(str(path)), "rules are saved as .lore or .decl; name it so")
    return kind


def save_rules(result: MineResult, path: Path) -> list[Rule]:
    """Returns the rules that were saved, since Declare cannot say them all."""
    if rules_kind(path) is Kind.RULES:
        write_output(path, rules_text(result))
        return list(result.rules)
    rules = [rule for rule in result.rules if constraint_text(rule.spec)]
    specs = [spec for rule in rules for spec in rule.specs if constraint_text(spec)]
    write_output(path, write_declare(specs, sorted(result.propositions)))
    return rules


def rules_text(result: MineResult) -> str:
    """The first words mark the file as ours to replace. `props` tell events never seen."""
    names = result.spec_file.declared
    lines = [f"# Mined from {result.traces:,} traces of {result.events:,} events.", ""]
    if reading := reading_lines(result.spec_file.reading):
        lines += [*reading, ""]
    lines += (
        write_props(names[i : i + NAMES_PER_LINE]) for i in range(0, len(names), NAMES_PER_LINE)
    )
    for rule in result.rules:
        record = f"Held in {rule.cases.met:,} of the {rule.cases.triggered:,} that activated it."
        lines += [
            "",
            f"# {escape_unprintable(rule.english)}",
            f"# {record}",
            write_spec(rule.spec),
        ]
        for spec in rule.specs[1:]:
            said = escape_unprintable(english(spec.formula, events=rule.one_event))
            lines += [f"# {said}", write_spec(spec)]
    return "".join(f"{line}\n" for line in lines)
