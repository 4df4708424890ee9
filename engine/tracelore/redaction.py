"""Finds credentials in text, so that none reaches an event's name, a rules file or a page.

    login password=Sw0rdfish   ->   login password=<*>

A credential is known by its label, its place in an address, or its form.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator

HIDDEN = "<*>"

_PASSWORD = (
    r"pass(?:word|wd|wort|phrase|code)|pwd|secret|kennwort|contrase[nñ]a|senha|mot[ _]de[ _]passe"
    r"|wachtwoord|пароль|密[码碼钥]|口令|パスワード|비밀번호"
)
_TOKEN = (
    r"token|jwt|cookie|authorization|credentials?|令牌"
    r"|(?:api|access|secret|private|auth|signing|encryption|licen[sc]e|account|app)[ _-]?key"
)
# These are credentials before `=`, but as a column or in a sentence they mean other things.
_SHORT = r"(?<![a-z])(?:pass|pw|otp|sig|signature|auth|cvv)"
_LABEL = rf"(?:{_PASSWORD}|{_TOKEN})(?:[_-]?(?:hash|value|confirm\w*|new|old|\d))?"
_QUOTED = r"""\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_BARE = r"""[^\s"'，。](?:(?![&,;][\w.-]+=|[,;)}\]]*(?:["'，。]|\s|$)).)*"""
_VALUE = rf"(?P<secret>{_QUOTED}|{_BARE})"
_SCHEME = r"(?:bearer|basic|digest|token|negotiate) +"
# These are compiled on first use, since that takes 10 ms and most commands never need them.
_CREDENTIALS = (
    rf"""{_LABEL}(?:\\?["'])?(?:=>? ?|=| =>? | ?[:：] ?)(?!=|(?<= )[\w.-]+=[^\s=])"""
    rf"(?:{_SCHEME})?{_VALUE}",
    rf"{_SHORT}=(?!=){_VALUE}",
    rf"--[\w-]{{0,20}}(?:{_PASSWORD}|{_TOKEN}) +(?!-){_VALUE}",
    rf"(?:with|using) (?:the )?(?:{_PASSWORD}) {_VALUE}",
    rf"(?:{_PASSWORD}) (?:is|was|(?:set |reset |changed )to) {_VALUE}",
    rf"(?:{_LABEL}|identified by)(?: is | ?\(| )(?P<secret>{_QUOTED})",
    rf"(?:{_PASSWORD})\((?P<secret>[^\s()]+)\)",
    # After a label and a space, only what is no ordinary word.
    rf"(?:{_LABEL}|bearer|basic) (?=\S*?(?:[\d!@$%^*]\w|[a-z][\d]|(?-i:[a-z][A-Z])))"
    rf"(?![\w.-]+=[^\s=]|[(\[])(?=\S{{6}}){_VALUE}",
    r"\bbearer (?P<secret>[\w.~+/=-]{12,})",
    r"""://[^\s/:@"']*:(?P<secret>[^\s/"']+)@""",
    r"""(?<!\S)(?:-u|--user) [^\s:]+:(?P<secret>\S+)""",
    r"(?<![\w-])(?P<secret>(?-i:eyJ[\w-]{8,}\.[\w.-]+|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}"
    r"|(?:[spr]k|gh[opsur]|github_pat|glpat|xox[a-z]|npm|hf)[_-](?=[\w-]*[A-Z\d])[\w-]{16,}))",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<secret>[\w\s+/=\\]+)",
)
_HINT = re.compile(
    rf"{_PASSWORD}|{_TOKEN}|{_SHORT}=|identified|bearer|basic|://|-u |--user |PRIVATE KEY"
    r"|[\w-]{19}|eyJ",
    re.I,
)
# "token: expired" and "password is too short" tell what happened.
_NO_SECRET = re.compile(
    r"""["']?(?:<[*#][\w,]*>|\*+|true|false|yes|no|not|none|null|nil|ok|(?:in)?valid|(?:in)?correct"""
    r"|wrong|bad|good|empty|missing|unknown|too|weak|about|now|being|be|set|reset|sent|for|an?|the"
    r"|(?:expir|requir|accept|reject|deni|fail|chang|updat|revok|verifi|refresh|issu|grant)ed"
    r"""|success|failure|error|authentication|login|user|expire)["'.!]*""",
    re.I,
)
_ADDRESS = re.compile(r"(?<![\w.+%-])[\w.+%-]+@[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}\b")
# Ids in one letter case, such as hashes and UUIDs, are how a reader finds a trace, and stay.
_RANDOM = re.compile(
    r"(?<![\w+-])(?=[\w+-]*[A-Z][a-z]*\d)(?=[\w+-]*\d[a-z])[\w+-]*?[A-Za-z\d]{20}[\w+-]*=*", re.A
)


def without_credentials(text: str) -> str:
    """For names, templates and rules."""
    for start, end in reversed(credential_spans(text)):
        text = f"{text[:start]}{HIDDEN}{text[end:]}"
    return text


def for_sharing(text: str) -> str:
    """For pages, which also hide e-mail addresses and whatever looks like a token."""
    text = without_credentials(text)
    if "@" in text:
        text = _ADDRESS.sub(_disguised, text)
    return _RANDOM.sub(_disguised, text)


def credential_spans(text: str) -> list[tuple[int, int]]:
    """In order, and apart."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(_spans(text)) if _HINT.search(text) else ():
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def is_credential(name: str) -> bool:
    """Whether a column or attribute of this name holds credentials, as `db.password` does."""
    return bool(re.search(rf"{_LABEL}$", name, re.I))


def is_password(name: str) -> bool:
    """People choose these, so even a `fingerprint` of one could be guessed."""
    return bool(re.search(rf"{_PASSWORD}|{_SHORT}$", name, re.I))


def fingerprint(value: str) -> str:
    """Stands for a value that must still be told from others."""
    return f"hidden-{hashlib.sha256(value.encode(errors='replace')).hexdigest()[:10]}"


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for pattern in _CREDENTIALS:
        for found in re.finditer(pattern, text, re.I):
            if not _NO_SECRET.fullmatch(found["secret"]):
                yield found.span("secret")


def _disguised(found: re.Match[str]) -> str:
    return fingerprint(found[0])
