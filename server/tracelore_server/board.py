"""The notes of a document, pinned to their blocks so that they follow edits until replaced."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from tracelore_grammar.document import Block
from tracelore_grammar.source import Place, Problem
from tracelore_grammar.syntax import PlanBlock
from tracelore_server.draft import Draft
from tracelore_server.notes import Alphabet, Hint, Inset, Learned, Note, Offer

N = TypeVar("N", Offer, Hint, Inset, Learned, Alphabet, Problem)


class _Pin(NamedTuple):
    block_id: int
    block: Block | None
    """As it was when the note was made."""
    note: Note


class _Topic(NamedTuple):
    """All the notes of one answer."""

    revision: int
    pins: dict[type, list[_Pin]]
    held: bool = False
    """Whether all but its problems are kept from an earlier revision."""


class Board:
    def __init__(self) -> None:
        self._topics: dict[int, _Topic] = {}

    def post(self, draft: Draft, revision: int, line: int, notes: Iterable[Note]) -> None:
        """Replace the notes of the question at `line`."""
        pins: dict[type, list[_Pin]] = {}
        for note in notes:
            number = draft.number_at(note.place.line if isinstance(note, Problem) else note.line)
            sound = draft.sound[number]
            then = sound and sound._replace(line=draft.blocks[number].line)
            pins.setdefault(type(note), []).append(_Pin(draft.ids[number], then, note))
        owner = draft.ids[draft.number_at(line)]
        earlier = self._topics.get(owner)
        if earlier and (earlier.held or earlier.revision != revision) and _half_typed(draft, pins):
            self._topics[owner] = _Topic(revision, earlier.pins | {Problem: pins[Problem]}, True)
        else:
            self._topics[owner] = _Topic(revision, pins)

    def drop_older_than(self, revision: int) -> None:
        self._topics = {key: t for key, t in self._topics.items() if t.revision == revision}

    def notes(self, kind: type[N], draft: Draft, revision: int) -> Iterator[tuple[N, bool]]:
        """Notes where they belong now, each with whether it is stale."""
        for owner, topic in self._topics.items():
            if kind not in topic.pins or owner not in draft.number_of:
                continue
            stale = topic.held or topic.revision != revision or draft.evidence_is_spoiled
            stale = stale or draft.number_of[owner] in draft.spoiled
            for block_id, then, note in topic.pins[kind]:
                number = draft.number_of.get(block_id)
                moved = then and number is not None and _moved(note, then, draft.blocks[number])
                if isinstance(moved, kind):
                    yield moved, stale


def _half_typed(draft: Draft, pins: dict[type, list[_Pin]]) -> bool:
    """Whether an error lies in the plan being edited.

    An unfinished step such as `load(van, b)` parses, but the learner leaves its plan out, and
    what that plan taught would vanish until the step is complete.
    """
    faulty = {
        draft.number_of[block_id]
        for block_id, _, note in pins.get(Problem, ())
        if isinstance(note, Problem) and note.is_error
    }
    if not faulty or len(draft.edited) != 1:
        return False
    [number] = draft.edited
    return number in faulty and isinstance(draft.statement(number), PlanBlock)


def _moved(note: Note, then: Block, now: Block) -> Note | None:
    """In an edited block, only what is about the block as a whole still has a place."""
    same = then.text == now.text or then.text.rstrip() == now.text.rstrip()
    shift = now.line - then.line
    if isinstance(note, Problem):
        if not same:
            return None
        return replace(note, place=_shifted(note.place, shift)) if shift else note
    if not same and note.line != then.line and then.text.count("\n") != now.text.count("\n"):
        return None
    return replace(note, line=note.line + shift) if shift else note


def _shifted(place: Place, lines: int) -> Place:
    return place._replace(
        line=place.line + lines, end_line=place.end_line and place.end_line + lines
    )
