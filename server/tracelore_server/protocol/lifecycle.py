"""Which messages may be handled when: from `initialize` to `shutdown`, and about open files."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from lsprotocol import types as lsp
from pygls.protocol import LanguageServerProtocol


class Lifecycle(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.open_files: Container[str] = ()
        self.exit_status = 0
        self._has_begun = self._has_ended = False
        # `Text` replaces pygls's own copy of each file.
        for change in ("didOpen", "didChange", "didClose"):
            del self.fm.builtin_features[f"textDocument/{change}"]

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if method == lsp.EXIT:
            self.exit_status = 0 if self._has_ended else 1
        elif method and ((error := self._refusal(method)) or self._is_about_a_closed_file(message)):
            if hasattr(message, "id"):
                self._send_response(message.id, None, error)
            return
        self._has_begun |= method == lsp.INITIALIZE
        self._has_ended |= method == lsp.SHUTDOWN
        super().handle_message(message)

    def _refusal(self, method: str) -> lsp.ResponseError | None:
        if self._has_ended:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "the server has shut down")
        if self._has_begun and method == lsp.INITIALIZE:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "initialize came twice")
        if not self._has_begun and method != lsp.INITIALIZE:
            return lsp.ResponseError(lsp.ErrorCodes.ServerNotInitialized, "send initialize first")
        return None

    def _is_about_a_closed_file(self, message: Any) -> bool:
        """VS Code closes a file first, and then reverts its text or asks about it once more."""
        document = getattr(getattr(message, "params", None), "text_document", None)
        is_opening = message.method == lsp.TEXT_DOCUMENT_DID_OPEN
        return document is not None and not is_opening and document.uri not in self.open_files
