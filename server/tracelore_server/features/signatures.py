"""The signature of the task, action or predicate whose arguments are being typed."""

from __future__ import annotations

from tracelore_server.draft import Draft
from tracelore_server.features.context import CLAUSES, context_at
from tracelore_server.features.vocabulary import Signature, Vocabulary
from tracelore_server.text import Cursor


def signature_at(draft: Draft, cursor: Cursor) -> tuple[Signature, int] | None:
    """With the index of the argument at the cursor."""
    context = context_at(draft.spot(cursor))
    if context.statement not in CLAUSES or context.on_first_line or not context.argument:
        return None
    role, name, index = context.argument
    signature = Vocabulary(draft).signatures.get((role, name))
    return (signature, index) if signature else None
