"""What a user can ask of a search, besides its answer."""

from __future__ import annotations

from tracelore.deadline import Deadline
from tracelore.queries.questions import Round, search_of
from tracelore.queries.searches import LearnSearch
from tracelore.queries.spellings import in_file
from tracelore.traces.lore import write_trace
from tracelore_grammar.source import InputError
from tracelore_server.messages import Asked, Revision
from tracelore_server.notes import Command

ALTERNATIVES = 5
ALTERNATIVES_SECONDS = 3


def carry_out(revision: Revision, now: Round) -> Asked | None:
    [block] = [block for block in now.document.blocks if block.line == revision.line]
    try:
        if block.statement is None or now.evidence.problems:
            raise InputError.because("mend this file's errors first")
        search = search_of(now, block)
        if revision.command is Command.SEARCH_LONGER or not isinstance(search, LearnSearch):
            search.extend()
        elif revision.command is Command.ALTERNATIVES:
            limit = Deadline(ALTERNATIVES_SECONDS, parent=now.deadline)
            search.alternatives = tuple(search.learner.alternatives(ALTERNATIVES + 1, limit))
        else:
            return _ask(revision, search, now.deadline)
    except InputError as error:
        return Asked(revision.number, block.line, None, in_file(error.problems[0].message))
    return None


def _ask(revision: Revision, search: LearnSearch, deadline: Deadline) -> Asked:
    from tracelore.learning.active.questions import in_kind, next_question

    if question := next_question(search.learner, deadline=deadline, events_alone=False):
        trace = in_kind(question.trace, search.learner.log, search.learner.task.per)
        return Asked(revision.number, revision.line, write_trace(trace))
    reason = "There is nothing to ask: no new trace tells the formulas that fit apart."
    return Asked(revision.number, revision.line, None, reason)
