"""XML, streamed through expat, which never expands or fetches an entity."""

from __future__ import annotations

import re
from collections.abc import Callable
from xml.parsers import expat

from tracelore.traces.text import Source

BLOCK_BYTES = 1 << 20


def parse(
    parser: expat.XMLParserType, source: Source, feed: Callable[[str], object] | None = None
) -> None:
    """`feed` stands between each block of text and the parser."""

    def refuse_doctype(name: str, system: str | None, public: str | None, has_subset: int) -> None:
        if system or public or has_subset:
            message = "XML entities are never expanded or fetched; remove the DOCTYPE"
            raise source.error(message, parser.CurrentLineNumber)

    if declared := re.match(r"""<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)""", source.head, re.I):
        source.encoding = declared[1]
    if not source.head.strip():
        return
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        for block in source.text_blocks(BLOCK_BYTES):
            (feed or parser.Parse)(block)
    except expat.ExpatError as error:
        message = f"this is not valid XML ({expat.ErrorString(error.code)}); mend it there"
        raise source.error(message, error.lineno, error.offset + 1) from error
    try:
        parser.Parse("", True)
    except expat.ExpatError as error:
        message = "the file ends before the log does; it is cut off, so fetch or write it again"
        raise source.error(message, error.lineno) from error
