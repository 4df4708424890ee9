"""What may be typed at the cursor."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from tracelore.options import OptionInfo
from tracelore_grammar import syntax
from tracelore_grammar.forms import STATEMENT_FORMS
from tracelore_grammar.mentions import Role
from tracelore_grammar.names import (
    FORMULA_WORDS,
    KEYWORDS,
    PAST_WORDS,
    write_argument,
    write_name,
    write_proposition,
    write_value,
)
from tracelore_grammar.operators import OPERATORS
from tracelore_grammar.source import Place
from tracelore_grammar.tokens import is_closed_string, write_attribute
from tracelore_server.draft import Draft
from tracelore_server.features.context import CLAUSES, Completion, Context, context_at, options_of
from tracelore_server.features.paths import files
from tracelore_server.features.time_completion import times
from tracelore_server.features.vocabulary import Vocabulary
from tracelore_server.notes import Alphabet
from tracelore_server.text import Cursor

LETTERS_OF_A_NAME = 3
"""`eve` offers F for eventually. With fewer, Enter after a proposition `e` would take it."""


def complete(
    draft: Draft, cursor: Cursor, used: Sequence[Alphabet] = ()
) -> tuple[Place, list[Completion]]:
    """The text to replace, and what may replace it."""
    spot = draft.spot(cursor)
    context, names = context_at(spot), Vocabulary(draft, used)
    place = spot.block.place(context.replaced)
    if context.word.kind == "comment" or is_closed_string(context.word.text):
        return place, []
    if context.names_a_file:
        return files(spot.block, context)
    if found := times(spot, context):
        return spot.block.place(found[0]), found[1]
    if context.word.text.startswith("@"):
        return place, [Completion(f"@{write_name(name)}", "class") for name in names.classes]
    if place.column == 1:
        return place, [Completion(w, "keyword", f.purpose) for w, f in STATEMENT_FORMS.items()]
    if context.statement in (*CLAUSES, "types", "objects"):
        return place, list(_in_domain(context, names, draft.statement(spot.number)))
    return place, list(
        (_in_trace if context.statement == "trace" else _in_question)(context, names)
    )


def _in_trace(context: Context, names: Vocabulary) -> Iterator[Completion]:
    if context.option:
        values = names.attributes.get(context.option, ())
        yield from (Completion(write_attribute("_", value)[2:], "value") for value in values)
        return
    if context.last_of("(", ")") != "(":
        yield from _propositions(context, names, in_formula=False)
    for name in names.attributes if context.in_brackets else ():
        yield Completion(f"{write_name(name)}=", "option", "an attribute of this step")


def _in_question(context: Context, names: Vocabulary) -> Iterator[Completion]:
    options = options_of(context.statement)
    if context.option:
        yield from _values(options[context.option], names) if context.option in options else ()
        return
    after_keyword = len(context.before) == 1 or context.previous == ":"
    after_keyword |= bool(context.before) and context.before[-1].kind == "class"
    if context.statement == "mine" and after_keyword:
        yield from _patterns(names)
    if context.statement == "props":
        yield from _propositions(context, names, in_formula=False)
    may_end = True
    if context.statement in ("spec", "learn", "mine", "pattern") and not context.last_of("="):
        yield from _in_formula(context, names, after_keyword)
        may_end = (
            context.statement in ("learn", "mine") if after_keyword else _ends_operand(context)
        )
    brackets = [token.text for token in context.before]
    if may_end and brackets.count("(") == brackets.count(")") and context.word.kind != "string":
        yield from (Completion(f"{name}=", "option", info.help) for name, info in options.items())


def _values(info: OptionInfo, names: Vocabulary) -> Iterator[Completion]:
    values = ("true", "false") if info.kind is bool else info.choices
    yield from (Completion(value, "value") for value in values)
    if re.search("KEY|COLUMN", info.metavar or ""):
        yield from (Completion(write_value(name), "name", "attribute") for name in names.attributes)


def _in_formula(context: Context, names: Vocabulary, is_first: bool) -> Iterator[Completion]:
    from tracelore_server.features.glossary import operator_meaning, operator_name

    follows_operand = not is_first and _ends_operand(context)
    # A past operator's letter may be either.
    may_be_operand = not follows_operand or context.previous in PAST_WORDS
    if may_be_operand:
        yield from _propositions(context, names, in_formula=True)
    typed = context.word.text
    for op, row in OPERATORS.items():
        is_named = len(typed) >= LETTERS_OF_A_NAME and operator_name(op).startswith(typed)
        fits = follows_operand if row.arity == 2 else may_be_operand
        if fits and (op.value.startswith(typed) or is_named):
            label = f"{op.value}  {operator_name(op)}" if row.arity else ""
            yield Completion(op.value, "operator", operator_meaning(op), label)


def _ends_operand(context: Context) -> bool:
    kind, text, _ = context.before[-1]
    is_operator = FORMULA_WORDS.fullmatch(text) and text.isupper()
    return text == ")" or (kind in ("word", "string", "hole") and not is_operator)


def _propositions(context: Context, names: Vocabulary, in_formula: bool) -> Iterator[Completion]:
    for name in names.propositions:
        # Without props, the half-typed word is itself a proposition, and no help.
        if names.declared or name != context.word.text.removeprefix('"'):
            yield Completion(write_proposition(name, in_formula=in_formula), "name")


def _patterns(names: Vocabulary) -> Iterator[Completion]:
    from tracelore.logic.patterns.catalogue import FAMILIES, catalogue

    for line in names.patterns:
        written = write_proposition(line.name.text, in_formula=True)
        yield Completion(written, "pattern", str(line.formula.formula))
    yield from (Completion(each.name, "pattern", str(each.formula)) for each in catalogue())
    yield from (Completion(family, "pattern", "every pattern of the family") for family in FAMILIES)


def _in_domain(
    context: Context, names: Vocabulary, statement: syntax.Statement | None
) -> Iterator[Completion]:
    in_objects = context.last_of("objects") or context.statement in ("types", "objects")
    in_heading = context.on_first_line and context.statement in CLAUSES
    if in_objects or in_heading:
        if context.previous == ":" and (in_objects or context.argument):
            yield from (Completion(write_name(name), "type") for name in names.type_names)
    elif argument := context.argument:
        role, name, index = argument
        signature = names.signatures.get((role, name))
        wanted = signature.types[index : index + 1] if signature else ()
        for term, kind in names.terms(statement).items():
            if all(names.types.fits(kind, needed) for needed in wanted):
                written = term if term.startswith("?") else write_argument(term)
                yield Completion(written, "name", write_name(kind))
    else:
        opens_clause = context.starts_line and context.previous != ","
        if opens_clause:
            yield from (Completion(word, "keyword") for word in CLAUSES[context.statement])
        if context.statement == "plan" or not opens_clause:
            yield from _atoms(context, names)


def _atoms(context: Context, names: Vocabulary) -> Iterable[Completion]:
    wanted = Role.CALL if context.names_a_call else Role.PREDICATE
    only_tasks = context.previous in ("during", "task")
    for (role, name), signature in sorted(names.signatures.items(), key=lambda item: item[0][1]):
        half_typed = name == context.word.text and not signature.types
        if role is wanted and not half_typed and (signature.kind == "task" or not only_tasks):
            yield Completion(write_name(name, KEYWORDS), "call", f"{signature.kind} {signature}")
