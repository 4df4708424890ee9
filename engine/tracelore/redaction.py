"""Finds credentials in text, so that none reaches an event's name, a rules file or a page.

    login password=Sw0rdfish   ->   login password=<*>

A credential is known by its label, its place in an address, or its form.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from itertools import chain

HIDDEN = "<*>"

_PASSWORD = (
    r"pass(?:word|wd|wort|phrase|code)|pwd|secret|kennwort|contrase[nñ]a|senha|mot[ _]de[ _]passe"
    r"|wachtwoord|has[łl]o|heslo|lösenord|salasana|şifre|parola[ _]d'ordine"
    r"|пароль|密[码碼钥]|口令|パスワード|비밀번호"
)
_TOKEN = (
    r"token|jwt|cookie|authorization|credentials?|令牌"
    r"|(?:api|access|secret|private|auth|signing|encryption|licen[sc]e|account|app)[ _-]?key"
)
# These are credentials before `=`, but as a column or in a sentence they mean other things.
_SHORT = r"(?<![a-z])(?:pass|pw|otp|psk|sig|signature|auth|cvv)"
_SHORT_COLUMN = (
    r"(?:db|sql|user|admin|root|login|smtp|ftp|mail|proxy)[ _.-]?pass"
    r"|(?<![a-z])(?:pw|otp|psk|cvv|pin[ _-]?code|(?:card|sim|user)[ _.-]?pin)"
)
_LABEL = rf"(?:{_PASSWORD}|{_TOKEN})(?:[_-]?(?:hash|value|confirm\w*|new|old|\d))?"
_QUOTED = r"""\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_BARE = r"""[^\s"'，。](?:(?![&,;][\w.-]+=|[,;)}\]]*(?:["'，。]|\s|$)).)*"""
_VALUE = rf"(?P<secret>{_QUOTED}|{_BARE})"
_PIN = r"(?<![a-z])pin(?:[_ ]?code)?[=:]"
_ARGUMENTS = r"(?: \S+){0,8}?"
_SCHEME = r"(?:bearer|basic|digest|token|negotiate) +"
# Under a sign that the text must have. Compiling all takes 20 ms, and most logs need few or none.
_CREDENTIALS = {
    "[=:：]": [
        rf"""{_LABEL}(?:\\?["'])?(?:=>? ?|=| =>? | ?[:：] ?)(?!=|(?<= )[\w.-]+=[^\s=])"""
        rf"(?:{_SCHEME})?{_VALUE}"
    ],
    _PASSWORD: [
        rf"(?:with|using) (?:the )?(?:{_PASSWORD}) {_VALUE}",
        rf"(?:{_PASSWORD}) (?:is|was) {_VALUE}",
        rf"(?:set|setting|chang\w+) (?:\w+ )?(?:{_PASSWORD})(?: (?:of|for) \S+)? to {_VALUE}",
        rf"(?:{_PASSWORD})\((?P<secret>[^\s()]+)\)",
    ],
    "--": [rf"--[\w-]{{0,20}}(?:{_PASSWORD}|{_TOKEN}) +(?!-){_VALUE}"],
    "(?:set|changed) to ": [rf"(?:{_PASSWORD}|{_TOKEN}) (?:set|reset|changed) to {_VALUE}"],
    "</": [rf"<(?:[\w.-]{{1,30}}[:_-]?)?{_LABEL}(?: [^<>]{{0,200}})?>(?P<secret>[^<>\n]+)</"],
    "[\"']": [rf"(?:{_LABEL}|identified by)(?: is | ?\(| )(?P<secret>{_QUOTED})"],
    # After a label and a space, only what is no ordinary word.
    " ": [
        rf"(?:{_LABEL}|bearer|basic) (?=\S*?(?:[\d!@$%^*]\w|[a-z][\d]|(?-i:[a-z][A-Z])))"
        rf"(?![\w.-]+=[^\s=]|[(\[])(?=\S{{6}}){_VALUE}"
    ],
    rf"{_SHORT}=": [rf"{_SHORT}=(?!=){_VALUE}"],
    # A chip's pin is a small number or a name with one, as in `pin=13` or `pin=D4`.
    _PIN: [rf"{_PIN} ?(?![a-z_]*\d{{1,3}}\b){_VALUE}"],
    "cookie": [r"""cookie\\?["']?: ?(?P<secret>[\w.-]+=[^\s;"']*(?:; ?[\w.-]+=[^\s;"']*)*)"""],
    "bearer": [r"\bbearer (?P<secret>[\w.~+/=-]{12,})"],
    "://": [r"""://[^\s/:@"']*:(?P<secret>[^\s/"']+)@"""],
    "-u |--user ": [r"""(?<!\S)(?:-u|--user) [^\s:]+:(?P<secret>\S+)"""],
    " -[pa]": [
        rf"\b(?:(?:mysql|maria)\w*{_ARGUMENTS} (?-i:-p)|sshpass -p ?|redis-cli{_ARGUMENTS} -a "
        rf"|login{_ARGUMENTS} (?-i:-p) ){_VALUE}"
    ],
    r"[\w-]{19}|eyJ": [
        r"(?<![\w-])(?P<secret>(?-i:eyJ[\w-]{8,}\.[\w.-]+|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}"
        r"|(?:[spr]k|gh[opsur]|github_pat|glpat|xox[a-z]|npm|hf)[_-](?=[\w-]*[A-Z\d])[\w-]{16,}))"
    ],
    "PRIVATE KEY": [r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<secret>[\w\s+/=\\]+)"],
}
_HINT = re.compile(
    rf"{_PASSWORD}|{_TOKEN}|{_SHORT}=|{_PIN}|identified|bearer|basic|://|-u |--user | -[pa]"
    r"|PRIVATE KEY|[\w-]{19}|eyJ",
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
    return bool(re.search(rf"(?:{_LABEL}|{_SHORT_COLUMN})$", name, re.I))


def is_password(name: str) -> bool:
    """People choose these, so even a `fingerprint` of one could be guessed."""
    return bool(re.search(rf"{_PASSWORD}|{_SHORT}$", name, re.I))


def fingerprint(value: str) -> str:
    """Stands for a value that must still be told from others."""
    return f"hidden-{hashlib.sha256(value.encode(errors='replace')).hexdigest()[:10]}"


def _spans(text: str) -> Iterator[tuple[int, int]]:
    signed = (own for sign, own in _CREDENTIALS.items() if re.search(sign, text, re.I))
    for pattern in chain.from_iterable(signed):
        for found in re.finditer(pattern, text, re.I):
            if not _NO_SECRET.fullmatch(found["secret"]):
                yield found.span("secret")


def _disguised(found: re.Match[str]) -> str:
    return fingerprint(found[0])
