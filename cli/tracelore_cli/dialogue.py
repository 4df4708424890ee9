"""A person as the oracle. The dialogue goes to standard error, so that the report stays apart."""

from __future__ import annotations

import sys

from rich.text import Text

from tracelore.learning.active.learner import ActiveLearner
from tracelore.learning.active.questions import Question
from tracelore.learning.active.result import ActiveResult, Ending
from tracelore.model.log import Label, Trace
from tracelore.traces.lore import read_lore, write_trace
from tracelore.wording import counted
from tracelore_cli.terminal import err, show_problems, text
from tracelore_grammar.source import InputError

_ANSWERS = {"y": True, "yes": True, "+": True, "n": False, "no": False, "-": False}
_SKIP, _UNDO, _QUIT = ("s", "skip"), ("u", "undo"), ("q", "quit", "exit")
_HELP = (
    "y: a good trace · n: a bad one · s: skip · u: undo · q: quit\n"
    "Or give an example of your own, as + {example} or - {example}"
)
_MOST_SIZE_SHOWN = 40


def converse(learner: ActiveLearner, path: str) -> ActiveResult:
    resumed = len(learner.given.labelled(Label.POSITIVE, Label.NEGATIVE))
    start = f"Starting from {counted(resumed, 'example')}. " if resumed else ""
    err.print(text(f"{start}Each answer is saved in {path}."))
    _show_help(learner)
    try:
        while isinstance(step := learner.question(), Question) or _may_undo(learner, step):
            if isinstance(step, Question):
                _show_question(step, learner)
                if not _take_reply(step, learner):
                    return learner.result()
        return learner.result(step)
    finally:
        err.print()


def _may_undo(learner: ActiveLearner, ending: Ending) -> bool:
    """If nothing fits, the last answer may have been a slip."""
    if ending is not Ending.NO_FORMULA or not learner.rounds:
        return False
    err.print(text(f"\nNo formula: {learner.guess().reason}.", "bad"))
    if _read("Undo the last answer? [y/n] ").casefold() not in ("y", "yes", *_UNDO):
        return False
    _undo(learner)
    return True


def _take_reply(question: Question, learner: ActiveLearner) -> bool:
    """False if the person wants to stop."""
    while (word := (reply := _read("Is it good? [y/n/s/u/q] ")).casefold()) not in _QUIT:
        try:
            if word in _ANSWERS or word in _SKIP:
                learner.answer(question.trace, _ANSWERS.get(word))
            elif word in _UNDO:
                _undo(learner)
            elif reply.startswith(("+", "-")):
                for trace in read_lore(reply, "your example"):
                    learner.answer(trace, trace.label is Label.POSITIVE)
            else:
                _show_help(learner)
                continue
            return True
        except InputError as error:
            show_problems(error.problems)
    return False


def _undo(learner: ActiveLearner) -> None:
    step = learner.undo()
    said = f"Took back {write_trace(step.trace)}" if step else "There is nothing to undo."
    err.print(text(said, "unsure"))


def _read(prompt: str) -> str:
    """The end of the input is a wish to stop."""
    err.print(Text(prompt, "heading"), end="")
    typed = sys.stdin.buffer.readline().decode(errors="replace")
    if not (typed and sys.stdin.isatty()):
        err.print(text(typed.strip()))
    return typed.strip() if typed else _QUIT[0]


def _show_help(learner: ActiveLearner) -> None:
    first, last = learner.propositions[0], learner.propositions[-1]
    for help_line in _HELP.format(example=Trace.of([first, last])).splitlines():
        err.print(text(help_line, "quiet"))


def _show_question(question: Question, learner: ActiveLearner) -> None:
    guess, foreseen = learner.guess().formula, learner.foreseen
    heading = Text(f"\nQuestion {len(learner.rounds) + 1}", "heading")
    if guess and len(learner.log) and guess.size <= _MOST_SIZE_SHOWN:
        streak = f" ({foreseen} of {learner.options.confirm} confirmed)" if foreseen else ""
        so_far = Text("  best so far: ", "quiet"), text(guess, "formula"), Text(streak, "quiet")
        heading = Text.assemble(heading, *so_far)
    err.print(heading)
    err.print(_steps(question.trace, learner), soft_wrap=True)


def _steps(trace: Trace, learner: ActiveLearner) -> Text:
    """A line for each step, in words, since a person must not have to know the notation."""
    lines = [
        Text.assemble(
            Text(f"  {number:>2}  ", "quiet"),
            text(", ".join(name for name in learner.propositions if name in state))
            if state
            else Text("(nothing)", "quiet"),
        )
        for number, state in enumerate(trace.states, 1)
    ]
    return Text("\n").join([*lines, Text("      (the end)", "quiet")])
