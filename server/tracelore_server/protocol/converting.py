"""Plain values to the protocol's types, and back."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types as lsp

from tracelore_grammar.source import Place, Problem, Severity
from tracelore_server.features.accepting import accept
from tracelore_server.features.highlighting import KINDS, Coloured
from tracelore_server.notes import Hint, Offer
from tracelore_server.open_file import OpenFile
from tracelore_server.protocol.markup import inert, printable
from tracelore_server.text import Cursor, Edit

_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning,
    Severity.NOTE: lsp.DiagnosticSeverity.Information,
}


def cursor(file: OpenFile, at: lsp.Position) -> Cursor:
    return file.text.cursor(at.line, at.character)


def position(file: OpenFile, line: int, column: int) -> lsp.Position:
    return lsp.Position(*file.text.position(line, column))


def span(file: OpenFile, place: Place) -> lsp.Range:
    """A place with no end reaches to the end of its line."""
    end = (place.end_line, place.end_column) if place.end_line else (place.line, 1 << 30)
    return lsp.Range(position(file, place.line, place.column), position(file, *end))


def location(file: OpenFile, place: Place) -> lsp.Location:
    if place.source == file.source:
        return lsp.Location(file.uri, span(file, place))
    start = lsp.Position(max(place.line - 1, 0), 0)
    return lsp.Location(Path(place.source).absolute().as_uri(), lsp.Range(start, start))


def text_edit(file: OpenFile, edit: Edit) -> lsp.TextEdit:
    return lsp.TextEdit(span(file, edit.place), edit.text.replace("\n", file.text.newline))


def diagnostic(file: OpenFile, problem: Problem) -> lsp.Diagnostic:
    related = [
        lsp.DiagnosticRelatedInformation(location(file, place), "see also")
        for place in problem.related
    ]
    return lsp.Diagnostic(
        span(file, problem.place),
        printable(problem.message),
        _SEVERITIES[problem.severity],
        source="tracelore",
        related_information=related or None,
    )


def answer_diagnostic(
    file: OpenFile, at: Cursor, text: str, severity: lsp.DiagnosticSeverity
) -> lsp.Diagnostic:
    where = lsp.Range(position(file, *at), position(file, *at))
    return lsp.Diagnostic(where, printable(text), severity, source="tracelore-answer")


def command(file: OpenFile, offer: Offer) -> lsp.Command:
    arguments = [file.uri, offer.line - 1, *([] if offer.argument is None else [offer.argument])]
    return lsp.Command(title=inert(offer.title), command=offer.command.value, arguments=arguments)


def inlay_hint(file: OpenFile, at: Cursor, hint: Hint) -> lsp.InlayHint:
    parts = [printable(hint.text), *([f"  {hint.status}"] if hint.status else [])]
    edits = accept(file.draft, hint.line, hint.accept) if hint.accept else []
    return lsp.InlayHint(
        position(file, *at),
        [lsp.InlayHintLabelPart(part) for part in parts],
        text_edits=[text_edit(file, edit) for edit in edits] or None,
        tooltip=printable(hint.tooltip) or None,
        padding_left=True,
    )


def semantic_tokens(file: OpenFile, coloured: Iterable[Coloured]) -> lsp.SemanticTokens:
    data: list[int] = []
    last_line = last_start = 0
    for each in coloured:
        line, start = file.text.position(each.line, each.column)
        length = file.text.position(each.line, each.end_column)[1] - start
        gap = start - last_start if line == last_line else start
        data += [line - last_line, gap, length, KINDS.index(each.kind), int(each.defines)]
        last_line, last_start = line, start
    return lsp.SemanticTokens(data)
