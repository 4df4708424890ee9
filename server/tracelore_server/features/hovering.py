"""What a hover says. In a section, the title is prose and the text is code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tracelore_grammar import syntax
from tracelore_grammar.forms import STATEMENT_FORMS
from tracelore_grammar.mentions import Role, formula_of
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError
from tracelore_grammar.states import run_spans
from tracelore_server.draft import Draft, Spot, first_word
from tracelore_server.features.context import options_of
from tracelore_server.features.navigation import mention_at
from tracelore_server.features.vocabulary import Vocabulary
from tracelore_server.notes import STALE, Inset, Learned, Section

MOST_FORMULAS_AT_A_STATE = 6


@dataclass(frozen=True)
class Known:
    """The answers that a hover may show, each with whether it is stale."""

    formulas: Sequence[tuple[Learned, bool]]
    insets: Sequence[tuple[Inset, bool]]


def hover(draft: Draft, spot: Spot, known: Known) -> list[Section]:
    statement = spot.block.statement
    if statement is None or spot.offset > spot.block.span.end:
        return []
    for setting in getattr(statement, "settings", ()):
        if setting.span.touches(spot.offset):
            info = options_of(first_word(spot.block)).get(setting.name)
            return [Section(info.help)] if info else []
    if isinstance(statement, syntax.TraceLine):
        return list(_state(draft, spot, statement, known))
    found = [*_formula(spot), *_name(draft, spot), *_answers(spot, known)]
    keyword = first_word(spot.block)
    if not found and keyword in STATEMENT_FORMS and spot.offset <= len(keyword):
        return [Section(*STATEMENT_FORMS[keyword])]
    return found


def warm_up() -> None:
    """Load what the first hover and the first completion would otherwise wait for."""
    from tracelore.logic.patterns.catalogue import catalogue
    from tracelore_server.features.explaining import explained

    catalogue()
    explained(parse_formula("G(a -> F b)"))


def _formula(spot: Spot) -> Iterator[Section]:
    from tracelore_server.features.explaining import explained

    statement, whole = spot.block.statement, formula_of(spot.block.statement)
    if whole and (whole.span.touches(spot.offset) or isinstance(statement, syntax.SpecLine)):
        yield from explained(whole.formula)


def _name(draft: Draft, spot: Spot) -> Iterator[Section]:
    mention = mention_at(spot)
    if mention is None or mention.defines:
        return
    if mention.role is Role.PATTERN:
        yield from _pattern(draft, mention.name)
        return
    names, statement = Vocabulary(draft), spot.block.statement
    if mention.role in (Role.OBJECT, Role.VARIABLE):
        kind = names.terms(statement).get(mention.name)
        yield from [Section("", f"{mention.name}: {kind}")] if kind else []
    elif isinstance(statement, syntax.Schema):
        signature = names.signatures.get((mention.role, mention.name))
        yield from [Section("", f"{signature.kind} {signature}")] if signature else []


def _pattern(draft: Draft, name: str) -> Iterator[Section]:
    from tracelore.logic.patterns.catalogue import own_patterns, resolve
    from tracelore_server.features.explaining import explained

    with suppress(InputError):
        first, *others = resolve(name, own_patterns(draft.document))
        if others:
            yield Section(", ".join(pattern.name for pattern in (first, *others)))
        else:
            yield from explained(first.formula)
            yield Section("A trace activates it if:", str(first.activation))


def _answers(spot: Spot, known: Known) -> Iterator[Section]:
    from tracelore_server.features.explaining import explained

    pattern = formula_of(spot.block.statement)
    if (pattern and pattern.span.touches(spot.offset)) or "\n" in spot.block.text[: spot.offset]:
        return
    for learned, stale in known.formulas:
        if learned.line == spot.block.line:
            yield Section(f"Learned ({STALE}):" if stale else "Learned:")
            yield from explained(learned.formula)
    for inset, stale in known.insets:
        if inset.line == spot.block.line:
            yield Section(f"{inset.title} ({STALE})" if stale else inset.title, inset.text)


def _state(draft: Draft, spot: Spot, line: syntax.TraceLine, known: Known) -> Iterator[Section]:
    from tracelore.model.log import Log, Trace
    from tracelore_server.features.explaining import truth_at

    spans = run_spans(spot.block.text, line.runs_start)
    index = next((i for i, span in enumerate(spans) if span.touches(spot.offset)), None)
    if index is None:
        return
    step = 1 + sum(run.times for run in line.runs[:index])
    states = tuple(run.state for run in line.runs for _ in range(run.times))
    formulas = [
        (f"Learned at line {learned.line}{f' ({STALE})' * stale}:", learned.formula)
        for learned, stale in known.formulas
    ]
    formulas += [
        (f"Spec at line {block.line}:", spec.formula.formula)
        for block, spec in draft.document.statements(syntax.SpecLine)
    ]
    yield Section(f"Step {step:,} of {len(states):,}." + " From here on:" * bool(formulas))
    log = Log.of([Trace(states)])
    for title, formula in formulas[:MOST_FORMULAS_AT_A_STATE]:
        yield Section(title, truth_at(formula, log, step))
