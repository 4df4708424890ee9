"""Requests about answers: hints, hovers and the panel."""

from __future__ import annotations

import asyncio
from dataclasses import asdict
from typing import Any

from lsprotocol import types as lsp

from tracelore_grammar import syntax
from tracelore_server.features import hovering
from tracelore_server.features.hints import placed_hints
from tracelore_server.notes import Hint, Inset, Learned
from tracelore_server.protocol import converting, markup
from tracelore_server.protocol.server import Server

PANEL = "tracelore/panel"
HOVER_SECONDS = 1
PANEL_SECONDS = 5


def inlay_hints(ls: Server, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    file = ls.files[params.text_document.uri]
    if not ls.settings.hints or ls.settings.multiline == "diagnostics":
        return []
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    hints = placed_hints(file.draft, file.text, file.notes(Hint), lines, ls.settings.arrows)
    return [converting.inlay_hint(file, *each) for each in sorted(hints, key=lambda each: each[0])]


async def hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    file = ls.files[params.text_document.uri]
    cursor = converting.cursor(file, params.position)
    draft, spot = file.draft, file.draft.spot(cursor)
    known = hovering.Known(list(file.notes(Learned)), list(file.notes(Inset)), file.used())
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
    if (file := ls.files.get(params.textDocument.uri)) is None:
        return None
    found = await file.peek(params.position.line + 1, pictures=True, seconds=PANEL_SECONDS)
    return {**asdict(found), "html": markup.as_html(found)} if found else None
