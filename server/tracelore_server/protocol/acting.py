"""What a user can do: lenses, code actions, and the commands behind them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lsprotocol import types as lsp

from tracelore_grammar import syntax
from tracelore_server.features import editing
from tracelore_server.features.accepting import accept
from tracelore_server.features.mending import Mend, mends
from tracelore_server.notes import Command, Offer
from tracelore_server.open_file import OpenFile
from tracelore_server.protocol import converting, markup
from tracelore_server.protocol.publishing import ACTION_LITERALS, APPLIES_EDITS
from tracelore_server.protocol.server import Server
from tracelore_server.text import Edit

MOST_LABEL_LENSES = 100
_EDITING = (Command.ACCEPT, Command.LABEL, Command.FIX)

Action = lsp.CodeAction | lsp.Command


def code_lenses(ls: Server, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    file = ls.files[params.text_document.uri]
    if not ls.settings.lenses:
        return []
    unlabelled = (block for block in reversed(file.draft.blocks) if block.text.startswith("?"))
    labels = (o for b in islice(unlabelled, MOST_LABEL_LENSES) for o in editing.label_offers(b))
    return [
        lsp.CodeLens(
            lsp.Range(*[lsp.Position(offer.line - 1, 0)] * 2), converting.command(file, offer)
        )
        for offer in sorted([*labels, *_offers(file)], key=lambda offer: offer.line)
        if offer.as_lens and _can_run(ls, offer)
    ]


def code_actions(ls: Server, params: lsp.CodeActionParams) -> list[Action]:
    file = ls.files[params.text_document.uri]
    draft, first, last = file.draft, params.range.start.line + 1, params.range.end.line + 1
    only, block = params.context.only, draft.blocks[draft.number_at(first)]
    actions: list[Action | None] = []
    if not only or lsp.CodeActionKind.QuickFix in only:
        found = mends(draft, file.problems(), first, last)
        actions += [_quick_fix(ls, file, mend, params.context) for mend in found]
    for offer in (*editing.label_offers(block), *_offers(file)):
        is_here = offer.line == block.line or first <= offer.line <= last
        if is_here and (not only or (lsp.CodeActionKind.Refactor in only and offer.argument)):
            actions.append(_action(ls, file, offer))
    return [action for action in actions if action]


def execute(
    ls: Server, command: Command, uri: str, line: int = 0, argument: str | None = None
) -> None:
    if (file := ls.files.get(uri)) is None:
        return
    kind = syntax.Learn | syntax.Classify if command is Command.SEARCH_LONGER else syntax.Learn
    if command is Command.STOP:
        file.stop()
    elif command in _EDITING:
        if edits := _edits(file, Offer(line + 1, "", command, argument)):
            ls.publisher.apply(file, edits)
        elif command is Command.LABEL:
            ls.publisher.tell("There is no ? trace to label; use Ask me to get one.")
    elif lines := [block.line for block in file.draft.blocks if isinstance(block.statement, kind)]:
        file.revise(command, min(lines, key=lambda each: abs(each - line - 1)))
        ls.publisher.text_changed(file)
    else:
        ls.publisher.tell("This needs a learn line; add one to the file.")


def _offers(file: OpenFile) -> Iterator[Offer]:
    """A stale answer cannot be accepted. Its lens stays, as lines would jump if it went."""
    for offer, stale in file.notes(Offer):
        if not stale or offer.command is not Command.ACCEPT or offer.argument is None:
            yield offer
        elif offer.as_lens:
            yield Offer(offer.line, f"{offer.title} (stale)", offer.command)


def _quick_fix(
    ls: Server, file: OpenFile, mend: Mend, context: lsp.CodeActionContext
) -> Action | None:
    if not ls.publisher.supports(ACTION_LITERALS):
        return _command(ls, file, Offer(mend.place.line, mend.title, Command.FIX, mend.title))
    return lsp.CodeAction(
        markup.inert(mend.title),
        lsp.CodeActionKind.QuickFix,
        [each for each in context.diagnostics if each.range == converting.span(file, mend.place)],
        is_preferred=mend.preferred,
        edit=ls.publisher.workspace_edit(file, mend.edits),
    )


def _action(ls: Server, file: OpenFile, offer: Offer) -> Action | None:
    if offer.command not in _EDITING:
        return _command(ls, file, offer)
    if not (edits := _edits(file, offer)):
        return None
    if not ls.publisher.supports(ACTION_LITERALS):
        return _command(ls, file, offer)
    changes = ls.publisher.workspace_edit(file, edits)
    return lsp.CodeAction(markup.inert(offer.title), lsp.CodeActionKind.Refactor, edit=changes)


def _command(ls: Server, file: OpenFile, offer: Offer) -> lsp.Command | None:
    return converting.command(file, offer) if _can_run(ls, offer) else None


def _can_run(ls: Server, offer: Offer) -> bool:
    edits = offer.command in (*_EDITING, Command.ASK_ME)
    return not edits or bool(ls.publisher.supports(APPLIES_EDITS))


def _edits(file: OpenFile, offer: Offer) -> list[Edit]:
    draft, line = file.draft, offer.line
    if offer.argument is None:
        return []
    if offer.command is Command.LABEL:
        return editing.label(draft, line, offer.argument)
    if offer.command is Command.ACCEPT:
        return accept(draft, line, offer.argument)
    found = mends(draft, file.problems(), line, line)
    return next((mend.edits for mend in found if mend.title == offer.argument), [])
