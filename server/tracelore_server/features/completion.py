"""What may be typed at the cursor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tracelore_grammar import syntax
from tracelore_grammar.forms import STATEMENT_FORMS
from tracelore_grammar.mentions import Role
from tracelore_grammar.names import KEYWORDS, write_argument, write_name, write_proposition
from tracelore_grammar.source import Place
from tracelore_grammar.tokens import is_closed_string
from tracelore_server.draft import Draft
from tracelore_server.features.context import CLAUSES, Completion, Context, context_at, options_of
from tracelore_server.features.paths import files
from tracelore_server.features.vocabulary import Vocabulary
from tracelore_server.text import Cursor


def complete(
    draft: Draft, cursor: Cursor, in_used_logs: Iterable[str] = ()
) -> tuple[Place, list[Completion]]:
    """The text to replace, and what may replace it."""
    spot = draft.spot(cursor)
    context, names = context_at(spot), Vocabulary(draft, in_used_logs)
    place = spot.block.place(context.replaced)
    if context.word.kind == "comment" or is_closed_string(context.word.text):
        return place, []
    if context.names_a_file:
        return files(spot.block, context)
    if context.word.text.startswith("@"):
        return place, [Completion(f"@{write_name(name)}", "class") for name in names.classes]
    if place.column == 1:
        return place, [Completion(w, "keyword", f.purpose) for w, f in STATEMENT_FORMS.items()]
    if context.statement in (*CLAUSES, "types", "objects"):
        return place, list(_in_domain(context, names, draft.statement(spot.number)))
    return place, list(_in_question(context, names))


def _in_question(context: Context, names: Vocabulary) -> Iterator[Completion]:
    options = options_of(context.statement)
    if context.previous == "=":
        if info := options.get(context.before[-2].text):
            values = ("true", "false") if info.kind is bool else info.choices
            yield from (Completion(value, "value") for value in values)
        return
    after_keyword = len(context.before) == 1 or context.previous == ":"
    if context.statement == "mine" and after_keyword:
        yield from _patterns(names)
    if context.statement in ("trace", "spec", "learn", "mine", "pattern", "props"):
        in_formula = context.statement not in ("trace", "props")
        for name in names.propositions:
            # Without props, the half-typed word is itself a proposition, and no help.
            if names.declared or name != context.word.text:
                yield Completion(write_proposition(name, in_formula=in_formula), "name")
    needs_formula = after_keyword and context.statement in ("spec", "pattern")
    if context.last_of("(", ")") != "(" and not needs_formula and context.word.kind != "string":
        yield from (Completion(f"{name}=", "option", info.help) for name, info in options.items())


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
