"""What a page may not tell its reader: the sender's folders, credentials and e-mail addresses."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import cache

from tracelore.redaction import for_sharing
from tracelore_grammar.names import escape_unprintable


def without_folders(paths: Iterable[str]) -> Callable[[str], str]:
    """Gives a text with each of these paths cut to its file's name."""
    names = {escape_unprintable(path): file_name(path) for path in paths if file_name(path) != path}
    found = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def cut(text: str) -> str:
        if not names or not ("/" in text or os.sep in text):
            return text
        return found.sub(lambda path: escape_unprintable(names[path[0]]), text)

    return cut


def shareable(paths: Iterable[str]) -> Callable[[str], str]:
    cut = without_folders(paths)
    return cache(lambda text: for_sharing(cut(escape_unprintable(text))))


def file_name(path: str) -> str:
    return os.path.basename(path.rstrip("/" + os.sep)) or path  # noqa: PTH119 (a glob is no Path)
