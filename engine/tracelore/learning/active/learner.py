"""Learning by asking: the answers so far, the guess that fits them, and what to ask next."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Protocol

from tracelore.learning.active.options import ActiveOptions
from tracelore.learning.active.oracles import holds
from tracelore.learning.active.questions import Question, next_question
from tracelore.learning.active.result import ActiveResult, Ending, Exchange
from tracelore.learning.delegation import Turn, delegated
from tracelore.learning.learner import Learner
from tracelore.learning.result import LearnResult, Outcome
from tracelore.model.building import join
from tracelore.model.log import Label, Log, Trace
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError, did_you_mean

_FIRST_PATIENCE_SECONDS = 0.1
_PATIENCE_GROWTH = 1.15
_MOST_PATIENCE_SECONDS = 2.0
_LABELS = {True: Label.POSITIVE, False: Label.NEGATIVE, None: Label.UNLABELLED}


class AnswerStore(Protocol):
    """Keeps each answer as it is given, so that stopping loses nothing."""

    log: Log

    def declare(self, propositions: Sequence[str]) -> None: ...
    def add(self, trace: Trace) -> None: ...
    def take_back(self) -> None: ...


class ActiveLearner:
    """Starts from the examples of `log` and `journal`, and adds each answer to the journal."""

    def __init__(
        self,
        propositions: Iterable[str] = (),
        options: ActiveOptions | None = None,
        *,
        log: Log | None = None,
        journal: AnswerStore | None = None,
    ) -> None:
        self.options, self._journal = options or ActiveOptions(), journal
        logs = [Log.of([], propositions), log, journal.log if journal else None]
        self.given = join([part for part in logs if part is not None])
        self.propositions = self.given.propositions
        if not self.propositions:
            raise InputError.because("there is nothing to ask about; give --props, as in p,q,r")
        self._learner = Learner(self.given, delegated(self.options), shortens=False)
        self.require_known(self._learner.sketch.written.propositions())
        self.rounds: list[Exchange] = []
        self.seconds = 0.0
        """Spent on search, without the waits for answers."""
        self.cut_short = False
        """Whether `search` might still find a better guess."""
        self._learned = LearnResult(Outcome.OUT_OF_TIME)
        self._patience = _FIRST_PATIENCE_SECONDS
        self._is_outdated = True
        if journal:
            journal.declare(self.propositions)

    def guess(self) -> LearnResult:
        """The best formula that a short search finds for the answers so far."""
        if self._is_outdated:
            with self.thinking():
                self._learner.update(self.log)
            self.search()
            while self._learned.formula is None and self.cut_short and not self.out_of_time:
                self.search()
            self._is_outdated = False
        return self._learned

    def search(self) -> None:
        """Most guesses are soon refuted, so turns start short, and grow only if they run out."""
        with self.thinking():
            self._learned = self._learner.learn(turn := Turn(self._patience))
        self.cut_short = turn.cut_short(self._learned)
        if self.cut_short:
            self._patience = min(self._patience * _PATIENCE_GROWTH, _MOST_PATIENCE_SECONDS)

    def question(self) -> Question | Ending:
        """What to ask next, or why asking is over."""
        if self.guess().formula is None:
            return Ending.OUT_OF_TIME if self.cut_short else Ending.NO_FORMULA
        if self.foreseen >= self.options.confirm:
            return Ending.CONFIRMED
        if self.out_of_questions:
            return Ending.OUT_OF_QUESTIONS
        with self.thinking():
            question = next_question(self._learner, one_event=self.options.one_event)
        return question or Ending.UNRIVALLED

    def answer(self, trace: Trace, good: bool | None) -> Exchange:
        """Label any trace, whether it was asked about or not. None skips it for good."""
        self.require_known(name for state in trace.states for name in sorted(state))
        good = None if good is None else bool(good)
        labelled, guess = Trace(trace.states, _LABELS[good]), self._learned.formula
        if self._journal:
            self._journal.add(labelled)
        self.rounds.append(Exchange(guess, labelled, bool(guess and holds(guess, trace) == good)))
        self._is_outdated = True
        return self.rounds[-1]

    def undo(self) -> Exchange | None:
        """Take back the last answer since the start, if there is one."""
        if not self.rounds:
            return None
        if self._journal:
            self._journal.take_back()
        self._is_outdated = True
        return self.rounds.pop()

    def result(self, ending: Ending = Ending.STOPPED) -> ActiveResult:
        learned, rounds = self.guess(), tuple(self.rounds)
        return ActiveResult(ending, learned, self.log, rounds, self.foreseen, self.seconds)

    def interrupted(self) -> ActiveResult:
        """The result after a KeyboardInterrupt, which may have broken a search in mid-turn."""
        if self._is_outdated:
            self._learner = Learner(self.log, self._learner.options, shortens=False)
            self._patience = _FIRST_PATIENCE_SECONDS
            self.search()
            self._is_outdated = False
        return self.result()

    @property
    def log(self) -> Log:
        return join([self.given, Log.of(step.trace for step in self.rounds)])

    @property
    def foreseen(self) -> int:
        """How many of the latest answers the present guess gave before it was told."""
        formula = self.guess().formula
        answered = (step for step in reversed(self.rounds) if not step.skipped)
        return len(list(takewhile(lambda step: step.foreseen and step.guess is formula, answered)))

    @property
    def out_of_questions(self) -> bool:
        return self.options.questions is not None and len(self.rounds) >= self.options.questions

    @property
    def out_of_time(self) -> bool:
        return self.seconds >= self.options.timeout

    def require_known(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.propositions:
                remedy = did_you_mean(name, self.propositions) or "; add it to --props"
                raise InputError.because(f"{quote(name)} is not among the propositions{remedy}")

    @contextmanager
    def thinking(self) -> Iterator[None]:
        """Count the block's time against the timeout."""
        started = time.monotonic()
        try:
            yield
        finally:
            self.seconds += time.monotonic() - started
