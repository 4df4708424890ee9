"""A protocol client that behaves as an editor does, for tests and benchmarks."""

import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types as lsp
from pytest_lsp import LanguageClient

SERVER = [sys.executable, "-m", "tracelore_cli", "lsp"]
PATIENCE = 60


class Editor:
    """Holds one document. Lines and characters count from 0, as in the protocol."""

    def __init__(self, client):
        self.client = client
        self.diagnostics, self.status, self.blocks = None, None, []
        self.progress, self.messages, self.revealed = [], [], []
        self.refreshes = 0
        self._news = asyncio.Event()
        for method, handler in {
            lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda p: setattr(self, "diagnostics", p),
            "tracelore/status": lambda p: setattr(self, "status", p),
            "tracelore/blocks": lambda p: setattr(self, "blocks", p.blocks),
            lsp.PROGRESS: self.progress.append,
            lsp.WINDOW_SHOW_MESSAGE: lambda p: self.messages.append(p.message),
            lsp.WINDOW_WORK_DONE_PROGRESS_CREATE: lambda _: None,
            lsp.WORKSPACE_CODE_LENS_REFRESH: lambda _: None,
            lsp.WORKSPACE_INLAY_HINT_REFRESH: self._refresh,
            lsp.WORKSPACE_APPLY_EDIT: lambda p: self.apply_edit(p.edit),
            lsp.WINDOW_SHOW_DOCUMENT: self._show,
        }.items():
            client.feature(method)(self._announcing(handler))

    @property
    def document(self):
        return lsp.TextDocumentIdentifier(self.uri)

    @property
    def text(self):
        return "\n".join(self.lines)

    def open(self, path, text):
        self.uri, self.version, self.lines = Path(path).absolute().as_uri(), 1, text.split("\n")
        self.status = self.diagnostics = None
        item = lsp.TextDocumentItem(self.uri, "lore", 1, text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def close(self):
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.document))

    def type(self, text, start, end=None):
        """Positions are in code points, so lines with other characters need the UTF-32 encoding."""
        end = end or start
        joined = self.lines[start[0]][: start[1]] + text + self.lines[end[0]][end[1] :]
        self.lines[start[0] : end[0] + 1] = joined.split("\n")
        self.version += 1
        span = lsp.Range(lsp.Position(*start), lsp.Position(*end))
        self.client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(
                lsp.VersionedTextDocumentIdentifier(self.version, self.uri),
                [lsp.TextDocumentContentChangePartial(span, text)],
            )
        )

    async def rewrite(self, text):
        """Quicker than opening a file, as the worker stays."""
        self.type(text, (0, 0), (len(self.lines) - 1, len(self.lines[-1])))
        await self.settled()

    def apply(self, edits):
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = edit.range.start, edit.range.end
            self.type(edit.new_text, (start.line, start.character), (end.line, end.character))
        return lsp.ApplyWorkspaceEditResult(applied=True)

    def apply_edit(self, edit):
        [change] = edit.document_changes
        if change.text_document.version != self.version:
            return lsp.ApplyWorkspaceEditResult(applied=False)
        return self.apply(change.edits)

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                self._news.clear()
                await self._news.wait()

    async def settled(self):
        await self.until(
            lambda: (
                self.status is not None
                and (self.status.uri, self.status.version) == (self.uri, self.version)
                and self.status.state != "working"
            )
        )

    async def hints(self, first=0, last=None):
        span = lsp.Range(lsp.Position(first, 0), lsp.Position(last or len(self.lines), 0))
        return await self.client.text_document_inlay_hint_async(
            lsp.InlayHintParams(self.document, span)
        )

    async def labels(self):
        """Each hint's parts, by line."""
        hints = await self.hints()
        return {hint.position.line: [part.value.strip() for part in hint.label] for hint in hints}

    async def until_hint(self, line, wanted):
        """Ask again after each refresh, until a hint on the line is as wanted."""
        while True:
            seen = self.refreshes
            for hint in await self.hints(line, line + 1):
                parts = [part.value.strip() for part in hint.label]
                if hint.position.line == line and wanted(parts):
                    return parts
            await self.until(lambda seen=seen: self.refreshes > seen)

    async def at(self, method, line, character, **more):
        parameters = lsp.METHOD_TO_TYPES[method][2]
        request = parameters(
            text_document=self.document, position=lsp.Position(line, character), **more
        )
        return await self.client.protocol.send_request_async(method, request)

    async def about(self, method):
        parameters = lsp.METHOD_TO_TYPES[method][2]
        return await self.client.protocol.send_request_async(method, parameters(self.document))

    async def actions(self, line):
        here = lsp.Range(lsp.Position(line, 0), lsp.Position(line, 0))
        found = await self.client.text_document_code_action_async(
            lsp.CodeActionParams(self.document, here, lsp.CodeActionContext([]))
        )
        return {action.title: action for action in found}

    async def act(self, line, title):
        action = (await self.actions(line))[title]
        if isinstance(action, lsp.Command):
            await self.execute(action)
        else:
            self.apply_edit(action.edit)

    async def execute(self, command):
        parameters = lsp.ExecuteCommandParams(command.command, command.arguments)
        await self.client.workspace_execute_command_async(parameters)

    async def lenses(self):
        found = await self.about(lsp.TEXT_DOCUMENT_CODE_LENS)
        return {lens.command.title: lens.command for lens in found}

    async def panel(self, line):
        place = {"textDocument": {"uri": self.uri}, "position": {"line": line, "character": 0}}
        return await self.client.protocol.send_request_async("tracelore/panel", place)

    def _show(self, params):
        self.revealed.append(params.selection.start.line)
        return lsp.ShowDocumentResult(success=True)

    def _refresh(self, _):
        self.refreshes += 1

    def _announcing(self, handler):
        def handle(params):
            result = handler(params)
            self._news.set()
            return result

        return handle


@asynccontextmanager
async def editing(settings=None, encoding="utf-16"):
    client = LanguageClient()
    editor = Editor(client)
    await client.start_io(*SERVER)
    capabilities = lsp.ClientCapabilities(
        general=lsp.GeneralClientCapabilities(position_encodings=[encoding]),
        window=lsp.WindowClientCapabilities(
            work_done_progress=True, show_document=lsp.ShowDocumentClientCapabilities(True)
        ),
        workspace=lsp.WorkspaceClientCapabilities(
            apply_edit=True,
            workspace_edit=lsp.WorkspaceEditClientCapabilities(document_changes=True),
            inlay_hint=lsp.InlayHintWorkspaceClientCapabilities(refresh_support=True),
            code_lens=lsp.CodeLensWorkspaceClientCapabilities(refresh_support=True),
        ),
        text_document=lsp.TextDocumentClientCapabilities(
            hover=lsp.HoverClientCapabilities(content_format=[lsp.MarkupKind.Markdown]),
            code_action=lsp.CodeActionClientCapabilities(
                code_action_literal_support=lsp.ClientCodeActionLiteralOptions(
                    lsp.ClientCodeActionKindOptions([])
                )
            ),
            document_symbol=lsp.DocumentSymbolClientCapabilities(
                hierarchical_document_symbol_support=True
            ),
            signature_help=lsp.SignatureHelpClientCapabilities(
                signature_information=lsp.ClientSignatureInformationOptions(
                    parameter_information=lsp.ClientSignatureParameterInformationOptions(True)
                )
            ),
        ),
    )
    try:
        await client.initialize_session(
            lsp.InitializeParams(capabilities, initialization_options=settings)
        )
        yield editor
        if client._server.returncode is None:
            await client.shutdown_session()
    finally:
        if client._server.returncode is None:
            client._server.kill()
        await client.stop()


async def opened(editor, path, text):
    editor.open(path, text)
    await editor.settled()


def marked(editor):
    """Errors and warnings, each with its text."""
    return [
        (
            editor.lines[d.range.start.line][d.range.start.character : d.range.end.character],
            d.message,
        )
        for d in editor.diagnostics.diagnostics
        if d.severity is not lsp.DiagnosticSeverity.Information
    ]
