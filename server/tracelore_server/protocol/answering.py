"""Requests and commands about answers: hints, lenses, actions, hovers and the panel."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from lsprotocol import types as lsp

from tracelore_grammar import syntax
from tracelore_server.features import editing, hovering
from tracelore_server.features.hints import placed_hints
from tracelore_server.notes import Command, Hint, Inset, Learned, Offer
from tracelore_server.open_file import OpenFile
from tracelore_server.protocol import converting, markup
from tracelore_server.protocol.server import Server
from tracelore_server.text import Edit

PANEL = "tracelore/panel"
MOST_LABEL_LENSES = 100
HOVER_SECONDS = 1
PANEL_SECONDS = 5


def inlay_hints(ls: Server, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    file = ls.file(params.text_document.uri)
    if not ls.settings.hints or ls.settings.multiline == "diagnostics":
        return []
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    hints = placed_hints(file.draft, file.text, file.notes(Hint), lines)
    return [converting.inlay_hint(file, *each) for each in sorted(hints, key=lambda each: each[0])]


def code_lenses(ls: Server, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    file = ls.file(params.text_document.uri)
    if not ls.settings.lenses:
        return []
    unlabelled = (block for block in reversed(file.draft.blocks) if block.text.startswith("?"))
    labels = (o for b in islice(unlabelled, MOST_LABEL_LENSES) for o in editing.label_offers(b))
    return [
        lsp.CodeLens(
            lsp.Range(*[lsp.Position(offer.line - 1, 0)] * 2), converting.command(file, offer)
        )
        for offer in sorted([*labels, *_offers(file)], key=lambda offer: offer.line)
        if offer.as_lens
    ]


def code_actions(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction | lsp.Command]:
    file = ls.file(params.text_document.uri)
    draft, first, last = file.draft, params.range.start.line + 1, params.range.end.line + 1
    actions: list[lsp.CodeAction | lsp.Command] = [
        lsp.CodeAction(
            markup.inert(fix.title),
            lsp.CodeActionKind.QuickFix,
            [d for d in params.context.diagnostics if d.range == converting.span(file, fix.mends)],
            is_preferred=fix.preferred,
            edit=converting.workspace_edit(file, [fix.edit]),
        )
        for fix in editing.fixes(draft, first, last)
    ]
    block = draft.blocks[draft.number_at(first)]
    for offer in (*editing.label_offers(block), *_offers(file)):
        if offer.line == block.line or first <= offer.line <= last:
            actions.append(_action(file, offer))
    only = params.context.only
    return [action for action in actions if not only or getattr(action, "kind", None) in only]


def execute(
    ls: Server, command: Command, uri: str, line: int = 0, argument: str | None = None
) -> None:
    file = ls.file(uri)
    kind = syntax.Learn | syntax.Classify if command is Command.SEARCH_LONGER else syntax.Learn
    if command is Command.STOP:
        file.stop()
    elif command in (Command.ACCEPT, Command.LABEL):
        if edit := _edit_for(file, command, line + 1, argument):
            ls.publisher.apply(file, edit)
        elif command is Command.LABEL:
            ls.publisher.tell("There is no ? trace to label; use Ask me to get one.")
    elif lines := [block.line for block in file.draft.blocks if isinstance(block.statement, kind)]:
        file.revise(command, min(lines, key=lambda each: abs(each - line - 1)))
        ls.publisher.text_changed(file)
    else:
        ls.publisher.tell("This needs a learn line; add one to the file.")


async def hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    file = ls.file(params.text_document.uri)
    cursor = converting.cursor(file, params.position)
    draft, spot = file.draft, file.draft.spot(cursor)
    known = hovering.Known(list(file.notes(Learned)), list(file.notes(Inset)))
    sections = await asyncio.to_thread(hovering.hover, draft, spot, known)
    if isinstance(spot.block.statement, syntax.PlanBlock):
        panel = await file.peek(cursor.line, pictures=False, seconds=HOVER_SECONDS)
        sections += panel.sections if panel else ()
    if not sections:
        return None
    if lsp.MarkupKind.Markdown in (
        ls.publisher.supports("text_document.hover.content_format") or ()
    ):
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, markup.as_markdown(sections)))
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, markup.as_plain_text(sections)))


async def panel(ls: Server, params: Any) -> dict[str, Any] | None:
    file = ls.file(params.textDocument.uri)
    found = await file.peek(params.position.line + 1, pictures=True, seconds=PANEL_SECONDS)
    return {**asdict(found), "html": markup.as_html(found)} if found else None


def _offers(file: OpenFile) -> Iterator[Offer]:
    """A stale answer cannot be accepted. Its lens stays, as lines would jump if it went."""
    for offer, stale in file.notes(Offer):
        if not stale or offer.command is not Command.ACCEPT:
            yield offer
        elif offer.as_lens:
            yield Offer(offer.line, f"{offer.title} (stale)", offer.command)


def _action(file: OpenFile, offer: Offer) -> lsp.CodeAction | lsp.Command:
    edit = _edit_for(file, offer.command, offer.line, offer.argument)
    if edit is None:
        return converting.command(file, offer)
    changes = converting.workspace_edit(file, [edit])
    return lsp.CodeAction(markup.inert(offer.title), lsp.CodeActionKind.Refactor, edit=changes)


def _edit_for(file: OpenFile, command: Command, line: int, argument: str | None) -> Edit | None:
    if argument is None:
        return None
    if command is Command.LABEL:
        return editing.label(file.draft, line, argument)
    return editing.accept(file.draft, line, argument)
