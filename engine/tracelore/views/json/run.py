"""A document's answers as one JSON document, in the forms that the single commands use."""

from __future__ import annotations

from typing import Any

from tracelore.queries.answers import (
    Answers,
    ClassifyAnswer,
    HtnAnswer,
    LearnAnswer,
    MineAnswer,
    SpecAnswer,
)
from tracelore.views.json.learn import learned_json


def answers_json(whole: Answers) -> dict[str, Any]:
    document: dict[str, Any] = {"check": None, "learn": [], "mine": [], "classify": [], "htn": None}
    for answer in whole.answers:
        name = getattr(answer.block.statement, "name", None)
        heading = {"line": answer.block.line, "name": name.text if name else None}
        match answer:
            case SpecAnswer() if document["check"] is None:
                from tracelore.views.json.check import check_json

                document["check"] = check_json(answer.checked)
            case LearnAnswer():
                log = answer.result.log
                verdicts = [{"trace": log.title(t), "holds": v} for t, v in answer.verdicts.items()]
                learned = learned_json(answer.result)
                document["learn"].append({**heading, **learned, "verdicts": verdicts})
            case MineAnswer():
                from tracelore.views.json.mine import mine_json

                document["mine"].append(heading | mine_json(answer.result))
            case ClassifyAnswer():
                from tracelore.views.json.classify import classified_json

                document["classify"].append(heading | classified_json(answer.result))
            case HtnAnswer():
                from tracelore.views.json.htn import htn_json

                document["htn"] = htn_json(answer.result)
    return document | {"problems": [str(problem) for problem in whole.problems]}
