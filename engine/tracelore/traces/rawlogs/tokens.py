"""A log line as tokens: no header, and `<*>` for each number, id, address and path."""

from __future__ import annotations

import re

ANY = "<*>"
Tokens = tuple[str, ...]

LEVEL = r"TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL"
_PART = r"[\w./\\@%+~$#-]"
# A word with a single digit, as `phase2`, may be a name; the miner decides.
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
_FEW_WORDS = 1


def mask_digits(text: str) -> str:
    """The quick first step, after which most lines of a large log are equal."""
    return _WITH_DIGITS.sub(ANY, text)


def message_of(masked: str, *, is_syslog: bool = False) -> str:
    """What follows the stamp, without the host, thread and other such fields but the level."""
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
    kept = origins if len(_WORD.findall(rest)) <= _FEW_WORDS else []
    return " ".join([*map(str.upper, levels), *kept, rest.removeprefix(f"{ANY} ")]).strip()


def tokens_of(message: str) -> Tokens:
    return tuple(_TOKEN.findall(message))


def with_tokens(message: str, tokens: Tokens) -> str:
    """The message's spacing, around other tokens."""
    replacements = iter(tokens)
    return _TOKEN.sub(lambda _: next(replacements), message)
