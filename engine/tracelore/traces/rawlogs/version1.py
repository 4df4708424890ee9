"""Lines as the templates of a version 1 file describe them.

Those keep parts of the header and mask status codes. Nothing here may change, or stored files
would name lines differently.
"""

from __future__ import annotations

import re
from functools import lru_cache

from tracelore.redaction import credential_spans
from tracelore.traces.rawlogs.forms import Form
from tracelore.traces.rawlogs.stamps import find_stamp
from tracelore.traces.rawlogs.words import ANY, LEVEL, Tokens

_PART = r"[\w./\\@%+~$#-]"
_WITH_DIGITS = re.compile(
    rf"(?<!{_PART})(?![A-Za-z_]{{2,}}\d[A-Za-z_]*(?!{_PART})|[A-Z]\d[A-Z][a-z]+\b)"
    rf"(?=[^\W\d]*+[\d./\\@%+~$#-]){_PART}*?\d{_PART}*+"
)
_VALUES = re.compile(
    r"\b[a-z]{2,10}://[^\s\"'\]),;]+"  # addresses
    r"|\\*\??<\*>(?:[?\\][^\s\"']*)+"  # the rest of one that had digits
    r"|(?<=\w=)(?= |$)"  # an empty value
    r"|(?<![\w>])(?:[A-Za-z]:\\|~?\.{0,2}/)[^\s\"'\]),;|]*"  # paths
    r"|\b[\w.-]+(?:/[\w.-]+){2,}|\b[\w.+-]+@[\w.-]+"
    r"|\b(?:[\w-]+\.)+(?:com|net|org|edu|gov|io|local|internal|[a-z]{2}(?<!ok)(?<!up)(?<!in)(?<!on)"
    r"|txt|log|csv|json|xml|html|pdf|png|jpg|zip|exe|dll|jar|tmp|conf|yaml)\b(?![.\w(])"
    r"|(?:(?:\b[0-9a-fA-F]{2}|<\*>):){3,}(?:[0-9a-fA-F]{2}\b|<\*>)"
    r"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:<\*> )?[A-Z][a-z]{2}(?= +<\*>)"
    r"|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?= +<\*>)"
    r'|"Mozilla[^"]*"'
)
_UNITS = re.compile(r"<\*> ?(?:[KMGT]i?B|B|bytes?|[mun]s|secs?|min)\b")
_RUNS = re.compile(r"<?<\*>(?:[ :,;*-]*<\*>| ?\((?:<\*>)?\))*")
_TOKEN = re.compile(r"""<\*>|[^\s=,;:|()\[\]{}"'<>]+(?:'[a-z]{1,2}\b)?|\S""")
_HOST_AND_PROGRAM = re.compile(r" *\S+ +(?=[^\s\[:]+(?:\[<\*>\]:?|:) )")
_HEADER_FIELD = re.compile(
    rf"[\s|:,-]+|<\*>(?=[\s|:,]|$)|\[? *(?P<level>(?i:{LEVEL})) *\]|(?P<bare>{LEVEL})\b"
    r"|(?:(?P<tag>\[(?!main)[a-z]+\])|\[(?![A-Z_ ]+\])(?:[^\[\]]|\[[^\[\]]*\])*\])(?=[\s|:,-]+\S)"
    r"|(?P<logger>\w+(?:[.$]\w+)+)(?<!ed)(?=: | +[-:] | \[)"
)
_WORD = re.compile(r"(?<!=)\b[^\W\d]{2,}\b(?!=)")
_ZONE = re.compile(r"(?: (?!UTC|[AP]M)[A-Z]{3,4}|(?<=:\d\d)[+-]\d\d)$")
_LONGEST = 2000


def has_values(template: str) -> bool:
    """Such a template is searched for in the line as it was written."""
    return bool(_WITH_DIGITS.search(template)) or " /" in template


def tokens_of(template: str) -> Tokens:
    return tuple(_TOKEN.findall(template))


def without_secrets(template: str) -> str:
    """With a mask for each word of a credential, so that it fits the same lines."""
    for start, end in reversed(credential_spans(template)):
        masked = _TOKEN.sub(lambda t: ANY if t[0][0].isalnum() else t[0], template[start:end])
        template = template[:start] + masked + template[end:]
    return template


def tokens_of_line(line: str, form: Form, case: str) -> Tokens:
    found = find_stamp(line) if form.header.stamp else None
    stamp = _ZONE.sub("", found[0]) if found else ""
    before, _, after = line[:_LONGEST].partition(stamp) if stamp else ("", "", line[:_LONGEST])
    if case and not any(map(str.isdigit, case)):
        after = re.sub(rf"\b{re.escape(case)}\b", "0", after, count=1)
    before = before.rstrip("[")
    is_message = before.count(" ") > 1 and not any(map(str.isdigit, before))
    kept = before if is_message else " ".join(re.findall(rf"\b(?:{LEVEL})\b", before))
    masked = _WITH_DIGITS.sub(ANY, f"{kept} {after.lstrip(']')}")
    return tokens_of(_message(masked, is_syslog=bool(stamp) and not before) or ANY)


@lru_cache(1 << 16)
def _message(masked: str, *, is_syslog: bool) -> str:
    at = 0
    levels: list[str] = []
    origins: list[str] = []
    if is_syslog and (host := _HOST_AND_PROGRAM.match(masked)) and not re.search(LEVEL, host[0]):
        at = host.end()
    while field := _HEADER_FIELD.match(masked, at):
        levels += filter(None, field.group("level", "bare"))
        origins += filter(None, field.group("tag", "logger"))
        at = field.end()
    rest = _RUNS.sub(ANY, _UNITS.sub(ANY, _VALUES.sub(ANY, " ".join(masked[at:].split()))))
    # "started" says little unless it is known what started.
    kept = origins if len(_WORD.findall(rest)) <= 1 else []
    return " ".join([*map(str.upper, levels), *kept, rest.removeprefix(f"{ANY} ")]).strip()
