"""What each statement is for, with an example: for error messages, hovers and completion."""

from __future__ import annotations

from typing import NamedTuple


class Form(NamedTuple):
    purpose: str
    example: str


STATEMENT_FORMS = {
    "props": Form("Declares the propositions, so that typos are errors.", "props locked, open"),
    "use": Form("Reads traces from a log.", 'use "runs.csv" case="run id" as +'),
    "read": Form("Says how to read any log for this file's rules.", "read case=req gap=5m"),
    "event": Form("Names the lines of a raw log.", 'event login: "INFO token verified for <*>"'),
    "spec": Form("A formula that every trace must satisfy.", "spec safe: G(open -> !locked)"),
    "learn": Form(
        "Finds the smallest formula that is true on every + and false on every -.",
        "learn guard: G(??assume -> ??guarantee) max-size=8",
    ),
    "mine": Form("Finds the rules that the traces follow.", "mine G(?a -> F ?b) confidence=0.95"),
    "classify": Form("Learns a formula for each @class.", "classify timeout=5"),
    "pattern": Form(
        "Adds a pattern to the catalogue.", 'pattern prompt: G(?a -> X ?b) activation="F ?a"'
    ),
    "htn": Form("Sets the options for learning from plans.", "htn noise=0.05"),
    "types": Form("Declares types, and their parent.", "types truck, package: locatable"),
    "objects": Form("Declares objects, and their type.", "objects depot, shop: place"),
    "task": Form(
        "Says what a task means; its methods are learned.",
        "task get-to(?t: truck, ?to: place):\n  achieves at(?t, ?to)",
    ),
    "plan": Form("Actions, with the states and tasks that were seen.", "plan monday:"),
    "action": Form(
        "An action model that is held fixed.",
        "action open(?d: door):\n  requires shut(?d)\n  effects !shut(?d)",
    ),
    "method": Form(
        "A method that is held fixed.",
        "method walk-in(?d: door):\n  task enter(?d)\n  subtasks open(?d), walk(?d)",
    ),
}
