"""The words of the report on a `.lore` file."""

from __future__ import annotations

from collections.abc import Iterable

from tracelore.queries.answers import Answer, Refusal, UseAnswer

ASKS_NOTHING = "This file asks nothing. Add a spec, learn, mine or classify line, or a plan."


def reported(answers: Iterable[Answer]) -> list[Answer]:
    """Those that have a result to show, and not only problems."""
    return [a for a in answers if type(a) is not Answer and not isinstance(a, Refusal | UseAnswer)]


def question(answer: Answer) -> str:
    return " ".join(answer.block.text[: answer.block.span.end].split())
