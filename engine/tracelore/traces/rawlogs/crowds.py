"""Keeps the shapes few where names without digits would make one of nearly every line.

Shapes that differ only in one word, and in a hundred ways, are certain to share a template. So a
few of them are left to show that, and in the others the word becomes an atom.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from tracelore.traces.rawlogs.shapes import Lines, Span
from tracelore.traces.rawlogs.words import NAMING_KEY, OUTCOME_KEY, is_constant, tells

_FEW_SHAPES = 2000  # Python reads so many in a third of a second
_CROWD, _WITNESSES = 100, 40
# A word after a label, with no value beside it that it would then run together with.
_LABELLED = re.compile(
    r"\b([A-Za-z_]*[a-z]{2})([ =])"
    r"(?=([A-Za-z_]+)(?:$| [A-Za-z]+\b(?![.:/-])|[,)\]](?: [A-Za-z]|$)))"
)


def thin_out(lines: Lines, fixed_words: Collection[str]) -> int:
    """Words of saved templates are `fixed_words`. Returns how many others became atoms."""
    words: set[str] = set()
    while (before := len(lines.texts)) > _FEW_SHAPES:
        spans = _crowded_words(lines.texts, fixed_words)
        words.update(lines.texts[shape][slice(*span)] for shape, span in spans.items())
        lines.make_atoms(spans)
        if len(spans) < before / 10:
            break
    return len(words)


def _crowded_words(texts: Sequence[str], fixed_words: Collection[str]) -> dict[int, Span]:
    """For each shape in a crowd, the place of its rarest word."""
    counts = Counter(word for text in texts for _, _, word in _LABELLED.findall(text))
    is_rare = cache(
        lambda word: (
            _CROWD * counts[word] < 2 * len(texts)
            and not (word in fixed_words or tells(word) or is_constant(word))
        )
    )
    is_naming, is_outcome = cache(NAMING_KEY.fullmatch), cache(OUTCOME_KEY.fullmatch)
    spans: dict[int, Span] = {}
    crowds: dict[tuple[str, str], list[tuple[int, Span]]] = defaultdict(list)
    for shape, text in enumerate(texts):
        rare = [f for f in _LABELLED.finditer(text) if is_rare(f[3]) and not is_outcome(f[1])]
        if named := [found for found in rare if found[2] == "=" and is_naming(found[1])]:
            spans[shape] = named[0].span(3)
        elif rare:
            start, end = min(rare, key=lambda found: counts[found[3]]).span(3)
            crowds[text[:start], text[end:]].append((shape, (start, end)))
    for crowd in crowds.values():
        spans.update(crowd[_WITNESSES:] if len(crowd) >= _CROWD else ())
    return spans
