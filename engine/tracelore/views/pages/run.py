"""The page of a `.lore` file: its specs, and then each other answer under its question."""

from __future__ import annotations

from collections.abc import Sequence

from tracelore.queries.answers import (
    Answer,
    ClassifyAnswer,
    HtnAnswer,
    LearnAnswer,
    MineAnswer,
    SpecAnswer,
)
from tracelore.views.pages import check, classify, htn, learn, mine
from tracelore.views.pages.markup import Content, Html, html, tag
from tracelore.views.pages.page import Report
from tracelore.views.pages.parts import badge, banner, code, section, steps, with_problems
from tracelore.views.pages.tables import Row, table
from tracelore.views.wording import run as words


def answers_report(answers: Sequence[Answer]) -> Report:
    shown = words.reported(answers)
    specs = [answer for answer in shown if isinstance(answer, SpecAnswer)]
    idle = not shown and not any(answer.bad_input for answer in answers)
    body = html(
        banner(words.ASKS_NOTHING * idle, "unsure"),
        _specs(specs) if specs else None,
        map(_answer, shown),
    )
    problems = (problem for answer in answers for problem in answer.problems)
    return Report("Answers", with_problems(body, problems))


def _specs(answers: Sequence[SpecAnswer]) -> Html:
    return _article("Specs", check.spec_table([a.result for a in answers], answers[0].checked))


def _answer(answer: Answer) -> Html | None:
    question = code(words.question(answer)), tag("small", f"line {answer.block.line}")
    match answer:
        case LearnAnswer():
            verdicts = section("Unlabelled traces", _verdicts(answer))
            return _article(question, learn.body(answer.result), verdicts)
        case MineAnswer():
            return _article(question, mine.body(answer.result))
        case ClassifyAnswer():
            return _article(question, classify.body(answer.result))
        case HtnAnswer():
            return _article("Learned domain", htn.body(answer.result))
    return None


def _article(heading: Content, *content: Content) -> Html:
    return tag("article", tag("h2.question", heading), *content)


def _verdicts(answer: LearnAnswer) -> Html:
    log = answer.result.log
    badges = {True: badge("accepted", "good"), False: badge("rejected", "bad")}
    rows = (
        Row([log.title(trace), badges[holds], steps(log[trace])])
        for trace, holds in answer.verdicts.items()
    )
    return table(["Trace", "Verdict", "Steps"], rows, len(answer.verdicts), wide=2)
