"""Every handler, registered in one place."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lsprotocol import types as lsp

from tracelore_server.features.highlighting import KINDS
from tracelore_server.notes import Command
from tracelore_server.protocol import acting, answering, browsing, server
from tracelore_server.protocol.server import Server

_HANDLERS: dict[str, Callable[..., Any]] = {
    lsp.INITIALIZE: server.initialize,
    lsp.SHUTDOWN: server.shutdown,
    lsp.WORKSPACE_DID_CHANGE_CONFIGURATION: server.did_change_configuration,
    lsp.TEXT_DOCUMENT_DID_OPEN: server.did_open,
    lsp.TEXT_DOCUMENT_DID_CHANGE: server.did_change,
    lsp.TEXT_DOCUMENT_DID_CLOSE: server.did_close,
    lsp.TEXT_DOCUMENT_INLAY_HINT: answering.inlay_hints,
    lsp.TEXT_DOCUMENT_CODE_LENS: acting.code_lenses,
    lsp.TEXT_DOCUMENT_CODE_ACTION: acting.code_actions,
    lsp.TEXT_DOCUMENT_HOVER: answering.hover,
    answering.PANEL: answering.panel,
    lsp.TEXT_DOCUMENT_COMPLETION: browsing.completion,
    lsp.TEXT_DOCUMENT_SIGNATURE_HELP: browsing.signature_help,
    lsp.TEXT_DOCUMENT_DEFINITION: browsing.definition,
    lsp.TEXT_DOCUMENT_REFERENCES: browsing.references,
    lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: browsing.highlights,
    lsp.TEXT_DOCUMENT_PREPARE_RENAME: browsing.prepare_rename,
    lsp.TEXT_DOCUMENT_RENAME: browsing.rename,
    lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL: browsing.symbols,
    lsp.TEXT_DOCUMENT_FOLDING_RANGE: browsing.folding,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: browsing.all_tokens,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: browsing.range_tokens,
    lsp.TEXT_DOCUMENT_FORMATTING: browsing.formatting,
}
_LEGEND = lsp.SemanticTokensLegend(list(KINDS), ["declaration"])
_OPTIONS: dict[str, object] = {
    lsp.TEXT_DOCUMENT_COMPLETION: lsp.CompletionOptions(trigger_characters=list('@{(=["/')),
    lsp.TEXT_DOCUMENT_SIGNATURE_HELP: lsp.SignatureHelpOptions(trigger_characters=list("(,")),
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: _LEGEND,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: _LEGEND,
}


def new_server() -> Server:
    ls = Server()
    for method, handler in _HANDLERS.items():
        ls.feature(method, _OPTIONS.get(method))(handler)
    for command in Command:
        ls.command(command.value)(_handler_of(command))
    return ls


def _handler_of(command: Command) -> Callable[..., None]:
    def handle(ls: Server, *arguments: Any) -> None:
        acting.execute(ls, command, *arguments)

    return handle
