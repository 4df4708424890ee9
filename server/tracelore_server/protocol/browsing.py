"""Requests that the text alone can answer: completion, navigation, outline, colours, formatting."""

from __future__ import annotations

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tracelore_grammar.source import InputError
from tracelore_server.features import editing, highlighting, navigation, outline, renaming
from tracelore_server.features.completion import complete
from tracelore_server.features.signatures import signature_at
from tracelore_server.notes import Alphabet
from tracelore_server.open_file import OpenFile
from tracelore_server.protocol import converting
from tracelore_server.protocol.markup import printable
from tracelore_server.protocol.server import Server
from tracelore_server.text import Cursor

MOST_COMPLETIONS = 200
# Only the kinds of the protocol's first version, which every editor knows.
_COMPLETION_KINDS = {
    "keyword": lsp.CompletionItemKind.Keyword,
    "name": lsp.CompletionItemKind.Variable,
    "class": lsp.CompletionItemKind.Class,
    "pattern": lsp.CompletionItemKind.Interface,
    "option": lsp.CompletionItemKind.Property,
    "value": lsp.CompletionItemKind.Value,
    "type": lsp.CompletionItemKind.Class,
    "operator": lsp.CompletionItemKind.Keyword,
    "unit": lsp.CompletionItemKind.Unit,
    "file": lsp.CompletionItemKind.File,
    "call": lsp.CompletionItemKind.Function,
}
_SYMBOL_KINDS = {
    **dict.fromkeys(["trace", "plan"], lsp.SymbolKind.Array),
    **dict.fromkeys(["task", "action"], lsp.SymbolKind.Function),
    **dict.fromkeys(["props", "objects"], lsp.SymbolKind.Variable),
    "spec": lsp.SymbolKind.Boolean,
    "method": lsp.SymbolKind.Method,
    "types": lsp.SymbolKind.Class,
    "use": lsp.SymbolKind.File,
}

_LABEL_OFFSETS = (
    "text_document.signature_help.signature_information.parameter_information.label_offset_support"
)

AtPosition = (
    lsp.CompletionParams | lsp.SignatureHelpParams | lsp.DefinitionParams | lsp.ReferenceParams
) | (lsp.DocumentHighlightParams | lsp.PrepareRenameParams | lsp.RenameParams)


def completion(ls: Server, params: lsp.CompletionParams) -> lsp.CompletionList:
    file, cursor = _at(ls, params)
    place, found = complete(file.draft, cursor, file.used())
    typed = file.text.lines[cursor.line - 1][place.column - 1 : cursor.column - 1]
    if len(found) > MOST_COMPLETIONS:
        found = [each for each in found if typed.strip('"').casefold() in each.text.casefold()]
    replaced, opening = converting.span(file, place), '"' * typed.startswith('"')
    items = [
        lsp.CompletionItem(
            printable(each.label or each.text),
            kind=_COMPLETION_KINDS[each.kind],
            detail=printable(each.detail) or None,
            filter_text=opening + (each.label or each.text).lstrip('"'),
            sort_text=f"{rank:03}",
            text_edit=lsp.TextEdit(replaced, each.text),
        )
        for rank, each in enumerate(found[:MOST_COMPLETIONS])
    ]
    # An editor would reuse a complete list, with its old range, after closing a quote unasked.
    return lsp.CompletionList(is_incomplete=True, items=items)


def signature_help(ls: Server, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
    file, cursor = _at(ls, params)
    if (found := signature_at(file.draft, cursor)) is None:
        return None
    signature, index = found
    # Offsets are better, since two parameters may read the same.
    by_offsets = ls.publisher.supports(_LABEL_OFFSETS)
    label, parameters = str(signature), []
    start = len(label) - len(", ".join(signature.parameters)) - 1
    for parameter in signature.parameters:
        bounds = file.text.width(label[:start]), file.text.width(label[: start + len(parameter)])
        parameters.append(lsp.ParameterInformation(bounds if by_offsets else parameter))
        start += len(parameter) + len(", ")
    information = lsp.SignatureInformation(label, signature.kind, parameters, index)
    return lsp.SignatureHelp([information], active_signature=0, active_parameter=index)


def definition(ls: Server, params: lsp.DefinitionParams) -> lsp.Location | None:
    file, cursor = _at(ls, params)
    place = navigation.definition(file.draft, cursor)
    return converting.location(file, place) if place else None


def references(ls: Server, params: lsp.ReferenceParams) -> list[lsp.Location]:
    file, cursor = _at(ls, params)
    return [
        converting.location(file, each.place)
        for each in navigation.references(file.draft, cursor)
        if params.context.include_declaration or not each.mention.defines
    ]


def highlights(ls: Server, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
    file, cursor = _at(ls, params)
    found = navigation.references(file.draft, cursor, nearby=True)
    return [lsp.DocumentHighlight(converting.span(file, each.place)) for each in found]


def prepare_rename(ls: Server, params: lsp.PrepareRenameParams) -> lsp.Range | None:
    file, cursor = _at(ls, params)
    spot = file.draft.spot(cursor)
    mention = navigation.mention_at(spot)
    return converting.span(file, spot.block.place(mention.span)) if mention else None


def rename(ls: Server, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    file, cursor = _at(ls, params)
    used = [alphabet for alphabet, stale in file.notes(Alphabet) if not stale]
    try:
        edits = renaming.rename(file.draft, cursor, params.new_name, used)
    except InputError as error:
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed.value) from None
    return ls.publisher.workspace_edit(file, edits)


def symbols(
    ls: Server, params: lsp.DocumentSymbolParams
) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
    file = ls.files[params.text_document.uri]
    found = [
        lsp.DocumentSymbol(
            printable(symbol.name),
            _SYMBOL_KINDS.get(symbol.kind, lsp.SymbolKind.Property),
            converting.span(file, symbol.place),
            converting.span(file, symbol.name_place),
            detail=symbol.kind,
        )
        for symbol in outline.symbols(file.draft.document)
    ]
    if ls.publisher.supports("text_document.document_symbol.hierarchical_document_symbol_support"):
        return found
    return [
        lsp.SymbolInformation(lsp.Location(file.uri, each.range), each.name, each.kind)
        for each in found
    ]


def folding(ls: Server, params: lsp.FoldingRangeParams) -> list[lsp.FoldingRange]:
    folds = outline.folds(ls.files[params.text_document.uri].draft.document)
    return [lsp.FoldingRange(first - 1, last - 1) for first, last in folds]


def all_tokens(ls: Server, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    file = ls.files[params.text_document.uri]
    return converting.semantic_tokens(file, highlighting.colour_all(file.draft.document))


def range_tokens(ls: Server, params: lsp.SemanticTokensRangeParams) -> lsp.SemanticTokens:
    file = ls.files[params.text_document.uri]
    first, last = (
        file.draft.number_at(at.line + 1) for at in (params.range.start, params.range.end)
    )
    return converting.semantic_tokens(
        file, highlighting.colour(file.draft.blocks[first : last + 1])
    )


def formatting(ls: Server, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    file = ls.files[params.text_document.uri]
    return [converting.text_edit(file, edit) for edit in editing.formatting(file.draft)]


def _at(ls: Server, params: AtPosition) -> tuple[OpenFile, Cursor]:
    file = ls.files[params.text_document.uri]
    return file, converting.cursor(file, params.position)
