"""Regular expressions that users give."""

from __future__ import annotations

import re

from tracelore_grammar.source import InputError


def compile_regex(text: str, option: str) -> re.Pattern[str]:
    """Named groups may be written `(?<name>...)` too, as outside Python."""
    try:
        return re.compile(re.sub(r"(?<!\\)\(\?<(?=\w+>)", "(?P<", text))
    except (re.error, OverflowError, RecursionError) as error:
        message = (
            f"{option} '{text}' is not a regular expression ({error}); write \\ before ( [ * + ?"
        )
        raise InputError.because(message) from error
