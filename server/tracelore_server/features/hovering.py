"""What a hover says. In a section, the title is prose and the text is code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tracelore.wording import counted, first_few
from tracelore_grammar import syntax
from tracelore_grammar.forms import STATEMENT_FORMS
from tracelore_grammar.mentions import Role, formula_of
from tracelore_grammar.names import quote, write_value
from tracelore_grammar.operators import OPERATORS
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError
from tracelore_grammar.tokens import scan
from tracelore_server.draft import Draft, Spot, first_word
from tracelore_server.features.context import options_of
from tracelore_server.features.memo import mentions_in
from tracelore_server.features.navigation import mention_at
from tracelore_server.features.vocabulary import Vocabulary
from tracelore_server.notes import STALE, Alphabet, Inset, Learned, Section

MOST_VALUES = 12


@dataclass(frozen=True)
class Known:
    """The answers that a hover may show, each with whether it is stale."""

    formulas: Sequence[tuple[Learned, bool]]
    insets: Sequence[tuple[Inset, bool]]
    used: Sequence[Alphabet] = ()


def hover(draft: Draft, spot: Spot, known: Known) -> list[Section]:
    statement = spot.block.statement
    if statement is None or spot.offset > spot.block.span.end:
        return []
    for setting in getattr(statement, "settings", ()):
        if setting.span.touches(spot.offset):
            info = options_of(first_word(spot.block)).get(setting.name)
            return [Section(info.help), *_attribute(draft, spot, known)] if info else []
    if isinstance(statement, syntax.TraceLine):
        from tracelore_server.features.moments import moment

        return [*_attribute(draft, spot, known), *moment(draft, spot, statement, known.formulas)]
    if isinstance(statement, syntax.EventLine) and statement.name.span.touches(spot.offset):
        return [_event(statement)]
    found = [*_operator(spot), *_formula(spot), *_name(draft, spot), *_answers(spot, known)]
    keyword = first_word(spot.block)
    if not found and keyword in STATEMENT_FORMS and spot.offset <= len(keyword):
        return [Section(*STATEMENT_FORMS[keyword])]
    return found


def warm_up() -> None:
    """Load what the first hover and the first completion would otherwise wait for."""
    from tracelore.logic.patterns.catalogue import catalogue
    from tracelore_server.features.explaining import explained
    from tracelore_server.features.glossary import operator_meaning

    catalogue()
    for op in OPERATORS:
        operator_meaning(op)
    explained(parse_formula("G(a -> F b)"))


def _formula(spot: Spot) -> Iterator[Section]:
    from tracelore_server.features.explaining import explained

    statement, whole = spot.block.statement, formula_of(spot.block.statement)
    if whole and (whole.span.touches(spot.offset) or isinstance(statement, syntax.SpecLine)):
        keys = tuple(m.name for m in mentions_in(spot.block) if m.role is Role.ATTRIBUTE)
        yield from explained(whole.formula, per=keys)


def _operator(spot: Spot) -> Iterator[Section]:
    from tracelore_server.features.glossary import bound_meaning, operator_meaning, operator_name

    whole = formula_of(spot.block.statement)
    tokens = scan(spot.block.text, *whole.span) if whole else ()
    token = next((each for each in tokens if each.span.start <= spot.offset < each.span.end), None)
    if whole is None or token is None or token.text in "()" or token.kind == "comment":
        return
    around = [node for node in whole.walk() if node.span.start <= spot.offset < node.span.end]
    if around[-1].formula.op not in OPERATORS:
        return
    # A run such as GF is one token, and its operators share one span.
    run = len(token.text.replace("WX", "N")) if token.kind == "word" else 1
    for formula in (node.formula for node in around[-run if around[-1].children else -1 :]):
        name = operator_name(formula.op).capitalize()
        yield Section(f"{name}: {operator_meaning(formula.op, formula.bound)}")
        yield from [Section(bound_meaning(formula.bound))] if formula.bound else ()


def _attribute(draft: Draft, spot: Spot, known: Known) -> Iterator[Section]:
    mention = mention_at(spot)
    if mention is None or mention.role is not Role.ATTRIBUTE:
        return
    name, values = quote(mention.name), Vocabulary(draft).attributes.get(mention.name)
    if values:
        shown = ", ".join(first_few(list(map(write_value, values)), MOST_VALUES))
        yield Section(f"{name} is an attribute, with {counted(len(values), 'value')} here:", shown)
    for alphabet in known.used:
        if mention.name in alphabet.attributes:
            yield Section(f"{name} is an attribute of the log that line {alphabet.line} uses.")


def _event(line: syntax.EventLine) -> Section:
    templates = "\n".join(quote(template.text) for template in line.templates)
    return Section(f"{quote(line.name.text)} stands for these lines of a raw log:", templates)


def _name(draft: Draft, spot: Spot) -> Iterator[Section]:
    mention = mention_at(spot)
    if mention is None or mention.defines:
        return
    if mention.role is Role.PROPOSITION:
        events = draft.document.statements(syntax.EventLine)
        yield from (_event(line) for _, line in events if line.name.text == mention.name)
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
            yield from explained(learned.formula, per=learned.per)
    for inset, stale in known.insets:
        if inset.line == spot.block.line:
            yield Section(f"{inset.title} ({STALE})" if stale else inset.title, inset.text)
