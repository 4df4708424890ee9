"""What the server tells the editor unasked: diagnostics, refreshes, status and progress."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Any, cast

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from tracelore_server.features.editing import add_trace
from tracelore_server.features.hints import last_line, placed_hints
from tracelore_server.messages import Asked
from tracelore_server.notes import STALE, Command, Hint, Inset, Offer
from tracelore_server.open_file import MOST_FINDINGS, OpenFile
from tracelore_server.protocol import converting
from tracelore_server.protocol.markup import inert, printable
from tracelore_server.text import Cursor, Edit

STATUS = "tracelore/status"
BLOCKS = "tracelore/blocks"
APPLIES_EDITS = "workspace.apply_edit"
ACTION_LITERALS = "text_document.code_action.code_action_literal_support"
PROGRESS_DELAY_SECONDS = 0.6
GATHERING_SECONDS = 0.005
"""Answers that arrive this close together cause one refresh."""


class Publisher:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._pending: dict[str, asyncio.TimerHandle] = {}
        self._sent: dict[tuple[str, str], object] = {}
        self._progress: dict[str, asyncio.Task[None]] = {}
        self._editing: dict[str, asyncio.Task[None]] = {}

    def text_changed(self, file: OpenFile) -> None:
        self._publish_diagnostics(file)
        self._publish_status(file)
        self.answers_changed(file)

    def answers_changed(self, file: OpenFile) -> None:
        if file.uri not in self._pending:
            loop = asyncio.get_running_loop()
            self._pending[file.uri] = loop.call_later(GATHERING_SECONDS, self._flush, file)

    def status_changed(self, file: OpenFile) -> None:
        if file.status[0] != "working" and file.uri in self._pending:
            # Whoever waits for "ready" must already have everything else.
            self._flush(file)
        self._publish_status(file)

    def asked(self, file: OpenFile, question: Asked) -> None:
        if question.trace is None:
            self.tell(question.reason)
        else:
            edit = add_trace(file.draft, question.line, question.trace)
            self.apply(file, [edit], reveal=edit.place.line + edit.text.startswith("\n"))

    def closed(self, file: OpenFile) -> None:
        self.forget(file)
        self._server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(file.uri, []))

    def forget(self, file: OpenFile) -> None:
        for work in (self._pending, self._progress, self._editing):
            if running := work.pop(file.uri, None):
                running.cancel()
        self._sent = {key: value for key, value in self._sent.items() if key[0] != file.uri}

    def tell(self, message: str, kind: lsp.MessageType = lsp.MessageType.Info) -> None:
        self._server.window_show_message(lsp.ShowMessageParams(kind, inert(message)))

    def apply(self, file: OpenFile, edits: Sequence[Edit], reveal: int = 0) -> None:
        """Have the editor make the edits, and then show a line of the new text."""
        if not self.supports(APPLIES_EDITS):
            texts = " and ".join(edit.text.strip() for edit in edits)
            self.tell(f"This editor takes no edits from the server; write it yourself: {texts}")
        # The second click of a double one comes while the editor still works on the first.
        elif file.uri not in self._editing or self._editing[file.uri].done():
            changes = self.workspace_edit(file, edits)
            self._editing[file.uri] = asyncio.create_task(self._apply(file.uri, changes, reveal))

    def workspace_edit(self, file: OpenFile, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        """With the version, where the editor can refuse edits to a text that has changed."""
        changes = [converting.text_edit(file, edit) for edit in edits]
        if not self.supports("workspace.workspace_edit.document_changes"):
            return lsp.WorkspaceEdit(changes={file.uri: changes})
        document = lsp.OptionalVersionedTextDocumentIdentifier(file.uri, file.version)
        return lsp.WorkspaceEdit(document_changes=[lsp.TextDocumentEdit(document, changes)])

    def supports(self, capability: str) -> Any:
        """The value of one of the editor's capabilities, by its dotted path."""
        path, known = capability.split("."), self._server.client_capabilities
        return reduce(lambda group, name: getattr(group, name, None), path, cast(Any, known))

    async def _apply(self, uri: str, changes: lsp.WorkspaceEdit, reveal: int) -> None:
        with suppress(JsonRpcException):
            asking = self._server.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(changes))
            if (await asking).applied and reveal and self.supports("window.show_document.support"):
                start = lsp.Position(reveal - 1, 0)
                self._server.window_show_document(
                    lsp.ShowDocumentParams(uri, take_focus=True, selection=lsp.Range(start, start))
                )

    def _flush(self, file: OpenFile) -> None:
        self._pending.pop(file.uri).cancel()
        if self.supports("workspace.inlay_hint.refresh_support"):
            self._server.workspace_inlay_hint_refresh(None)
        offers = list(file.notes(Offer)), file.settings.lenses
        if self._is_new(file, "lenses", offers) and self.supports(
            "workspace.code_lens.refresh_support"
        ):
            self._server.workspace_code_lens_refresh(None)
        self._publish_diagnostics(file)
        shown = file.settings.multiline == "notification"
        blocks = [_block(file, *inset) for inset in file.notes(Inset)] if shown else []
        if (shown or (file.uri, BLOCKS) in self._sent) and self._is_new(file, BLOCKS, blocks):
            self._notify(BLOCKS, file, blocks=blocks)

    def _publish_diagnostics(self, file: OpenFile) -> None:
        problems = file.problems()
        pushed = file.settings.multiline == "diagnostics"
        answers = list(islice(_pushed_answers(file), MOST_FINDINGS)) if pushed else []
        if self._is_new(file, "diagnostics", (file.version, problems, answers)):
            diagnostics = [converting.diagnostic(file, problem) for problem in problems]
            diagnostics += [converting.answer_diagnostic(file, *answer) for answer in answers]
            parameters = lsp.PublishDiagnosticsParams(file.uri, diagnostics, file.version)
            self._server.text_document_publish_diagnostics(parameters)

    def _publish_status(self, file: OpenFile) -> None:
        state, text = file.status
        if self._is_new(file, STATUS, (file.version, state, text)):
            self._notify(STATUS, file, state=state, text=inert(text))
        if state != "working":
            if task := self._progress.pop(file.uri, None):
                task.cancel()
        elif file.uri not in self._progress and self.supports("window.work_done_progress"):
            self._progress[file.uri] = asyncio.create_task(self._show_progress(file))

    async def _show_progress(self, file: OpenFile) -> None:
        await asyncio.sleep(PROGRESS_DELAY_SECONDS)
        progress, token = self._server.work_done_progress, uuid.uuid4().hex
        with suppress(JsonRpcException):
            await asyncio.shield(progress.create_async(token))
            progress.tokens[token].add_done_callback(lambda _: file.stop())
            shown = inert(file.status[1])
            progress.begin(
                token, lsp.WorkDoneProgressBegin("Tracelore", cancellable=True, message=shown)
            )
            try:
                while True:
                    await asyncio.sleep(PROGRESS_DELAY_SECONDS)
                    if shown != (shown := inert(file.status[1])):
                        progress.report(
                            token, lsp.WorkDoneProgressReport(cancellable=True, message=shown)
                        )
            finally:
                progress.end(token, lsp.WorkDoneProgressEnd())

    def _notify(self, method: str, file: OpenFile, **fields: object) -> None:
        self._server.protocol.notify(method, {"uri": file.uri, "version": file.version, **fields})

    def _is_new(self, file: OpenFile, topic: str, value: object) -> bool:
        earlier, self._sent[file.uri, topic] = self._sent.get((file.uri, topic)), value
        return earlier != value


def _block(file: OpenFile, inset: Inset, stale: bool) -> dict[str, Any]:
    commands = []
    if inset.accept and not stale:
        accept = converting.command(file, Offer(inset.line, "Accept", Command.ACCEPT, inset.accept))
        commands.append({name: getattr(accept, name) for name in ("title", "command", "arguments")})
    return {
        "line": last_line(file.draft, inset.line) - 1,
        "title": printable(inset.title),
        "text": printable(inset.text),
        "stale": stale,
        "commands": commands,
    }


def _pushed_answers(file: OpenFile) -> Iterator[tuple[Cursor, str, lsp.DiagnosticSeverity]]:
    """For editors such as Helix, which cannot be told to ask for hints again."""
    for inset, stale in file.notes(Inset):
        title = f"{inset.title} ({STALE})" if stale else inset.title
        at = Cursor(last_line(file.draft, inset.line), 1)
        yield at, f"{title}\n{inset.text}", lsp.DiagnosticSeverity.Information
    hints = file.notes(Hint) if file.settings.hints else ()
    lines = range(len(file.text.lines) + 1)
    for at, hint in placed_hints(file.draft, file.text, hints, lines, file.settings.arrows):
        yield at, f"{hint.text}  {hint.status}".rstrip(), lsp.DiagnosticSeverity.Hint
