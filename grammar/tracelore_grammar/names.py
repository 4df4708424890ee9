"""How names and atoms are written.

A proposition is a string. An atom with arguments is the string that spells it, so the event
`on(a, b)` of a table and the atom `on(a,b)` of a `.lore` file are the same proposition.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Collection, Sequence

from tracelore_grammar.operators import FUTURE_TWIN

KEYWORDS = frozenset(
    {"props", "use", "as", "spec", "learn", "mine", "classify", "pattern", "types", "objects"}
    | {"task", "plan", "during", "pass", "action", "method"}
    | {"requires", "achieves", "effects", "subtasks"}
)
FORMULA_WORDS = re.compile(r"(?:WX|[XNFG])+|[URW]|true|false|last")
PAST_WORDS = frozenset(op.value for op in FUTURE_TWIN)

_PART = r'"(?:[^"\\]|\\.)*"|[^\s"(),]+'
_ATOM = re.compile(rf"({_PART})\(((?:{_PART})(?:, (?:{_PART}))*)\)")


def normalize(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def is_identifier(name: str) -> bool:
    head, *rest = name.split("-")
    return head.isidentifier() and all(part and f"_{part}".isidentifier() for part in rest)


def escape_unprintable(text: str) -> str:
    """Spell out control and direction characters, which would otherwise act on a display."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)


def quote(text: str) -> str:
    return escape_unprintable(json.dumps(text, ensure_ascii=False))


def write_name(name: str, reserved: Collection[str] = ()) -> str:
    bare = is_identifier(name) and name.isprintable() and name not in reserved
    return name if bare else quote(name)


def write_argument(name: str) -> str:
    return name if name.isascii() and name.isdigit() else write_name(name)


def write_value(text: str) -> str:
    """What follows the `=` of an option."""
    return text if re.fullmatch(r"[\w.:,-]+", text) else quote(text)


def atom_text(name: str, arguments: Sequence[str] = ()) -> str:
    """The proposition that a ground atom stands for."""
    if not arguments:
        return name
    return f"{write_name(name)}({', '.join(map(write_argument, arguments))})"


def split_atom(proposition: str) -> tuple[str, tuple[str, ...]]:
    """The inverse of `atom_text`."""
    if match := _ATOM.fullmatch(proposition):
        parts = [match[1], *re.findall(_PART, match[2])]
        try:
            name, *arguments = (json.loads(part) if part[0] == '"' else part for part in parts)
        except ValueError:
            return proposition, ()
        if atom_text(name, arguments) == proposition:
            return name, tuple(arguments)
    return proposition, ()


def write_proposition(proposition: str, *, in_formula: bool = False) -> str:
    """The text that reads back as this proposition, in a trace or in a formula."""
    name, arguments = split_atom(proposition)
    if in_formula and (name in KEYWORDS or name in PAST_WORDS or FORMULA_WORDS.fullmatch(name)):
        return quote(proposition)
    if name == "plan":
        return quote(proposition)
    return proposition if arguments else write_name(name)


def write_state(propositions: Collection[str]) -> str:
    names = [write_proposition(name) for name in sorted(propositions)]
    return names[0] if len(names) == 1 else "{" + ", ".join(names) + "}"
