"""The server: its open files, its settings, and the notifications that change them."""

from __future__ import annotations

import asyncio
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from tracelore_grammar.source import InputError
from tracelore_server.features.hovering import warm_up
from tracelore_server.open_file import OpenFile
from tracelore_server.protocol import converting
from tracelore_server.protocol.lifecycle import Lifecycle
from tracelore_server.protocol.publishing import ACTION_LITERALS, Publisher
from tracelore_server.settings import Settings
from tracelore_server.supervisor import all_ended, start_one_early
from tracelore_server.text import Text

FIRST_ANSWER_SECONDS = 0.5
"""About what a new worker needs. Until then, it should have the processor."""


class Server(LanguageServer):
    protocol: Lifecycle

    def __init__(self) -> None:
        super().__init__("tracelore", version("tracelore"), protocol_cls=Lifecycle)
        self.files: dict[str, OpenFile] = {}
        self.protocol.open_files = self.files
        self.settings = Settings()
        self.publisher = Publisher(self)
        self.warming: asyncio.Future[None] | None = None

    def configure(self, given: object) -> None:
        try:
            self.settings = self.settings.changed(given)
        except InputError as error:
            self.publisher.tell(f"Tracelore's setting {error}", lsp.MessageType.Warning)
        for file in self.files.values():
            self.take_in(file, file.version)

    def take_in(self, file: OpenFile, version: int) -> None:
        file.update(version, self.settings)
        self.publisher.text_changed(file)


def initialize(ls: Server, params: lsp.InitializeParams) -> None:
    start_one_early()
    ls.configure(params.initialization_options)
    if ls.publisher.supports(ACTION_LITERALS):
        kinds = [lsp.CodeActionKind.QuickFix, lsp.CodeActionKind.Refactor]
        ls.protocol.fm.feature_options[lsp.TEXT_DOCUMENT_CODE_ACTION] = lsp.CodeActionOptions(kinds)


def did_change_configuration(ls: Server, params: lsp.DidChangeConfigurationParams) -> None:
    ls.configure(params.settings)


def did_open(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    opened = params.text_document
    if earlier := ls.files.get(opened.uri):
        earlier.close()
        ls.publisher.closed(earlier)
    path = to_fs_path(opened.uri) if opened.uri.startswith("file:") else None
    source = path or str(Path(ls.workspace.root_path or "", "untitled.lore"))
    encoding = lsp.PositionEncodingKind(ls.workspace.position_encoding or "utf-16").value
    file = OpenFile(opened.uri, source, Text(opened.text, encoding), ls.publisher)
    ls.files[opened.uri] = file
    ls.take_in(file, opened.version)
    ls.warming = ls.warming or asyncio.ensure_future(_warm_up_soon())


async def _warm_up_soon() -> None:
    await asyncio.sleep(FIRST_ANSWER_SECONDS)
    await asyncio.to_thread(warm_up)


def did_change(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    file = ls.files[params.text_document.uri]
    for change in params.content_changes:
        if isinstance(change, lsp.TextDocumentContentChangePartial):
            start, end = (
                converting.cursor(file, at) for at in (change.range.start, change.range.end)
            )
            file.text.replace(start, end, change.text)
        else:
            file.text.replace_all(change.text)
    ls.take_in(file, params.text_document.version)


def did_close(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    file = ls.files.pop(params.text_document.uri)
    file.close()
    ls.publisher.closed(file)


async def shutdown(ls: Server, _: None) -> None:
    for file in ls.files.values():
        file.close()
        ls.publisher.forget(file)
    await all_ended()
