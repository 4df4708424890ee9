"""What a user can set in the editor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from tracelore.learning.options import LearnOptions
from tracelore.options import Options, describe, option


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    timeout: float = option(LearnOptions.timeout, "For a learn line that sets none.", least=0)
    rules: int = option(3, "How many mined rules a hint shows.", least=1, most=100)
    hints: bool = option(True, "Show answers as inlay hints.")
    arrows: bool = option(False, "Start every hint with a sign that sets it off from typed text.")
    lenses: bool = option(True, "Show actions as code lenses.")
    multiline: Literal["off", "notification", "diagnostics"] = option(
        "off", "How answers of several lines reach the editor."
    )

    def changed(self, given: Any) -> Settings:
        """With the editor's values. Keys that are the editor's own are ignored."""
        if isinstance(given, dict):
            given = given.get("tracelore", given)
        if not isinstance(given, dict):
            return self
        known = {name: given[name] for name in describe(Settings) if given.get(name) is not None}
        return Settings(**{**vars(self), **known})
