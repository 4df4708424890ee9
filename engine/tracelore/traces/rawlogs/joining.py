"""Which masked values of different templates name the same things, and what to call them.

job 17 queued by ann        `job <#>` is called by its label, "job"
worker picked up 17         this mask has none, but takes the same numbers soon after: "job"
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from tracelore.model.arrays import ranges
from tracelore.model.attribute import Attribute
from tracelore.traces.rawlogs.shapes import Indices
from tracelore.traces.rawlogs.words import (
    FILLERS,
    METHOD,
    PREPOSITIONS,
    VALUE,
    Tokens,
    label_before,
    tells,
)

HANDLE = "fd"
# Calls that give a descriptor, and those whose first number is something else.
_GIVES_HANDLE = re.compile(
    r"\w*open\w*|creat|socket|accept\d?|dup\d?|\w+_(?:create|init)\d?|\w+fd\d?"
)
_TAKES_NO_HANDLE = re.compile(
    r"\w*(?:exit|wait|kill|limit|alarm|mask|sched|select|sleep|clock|sig|prio)\w*|\w*[ugps]id"
)
_FORMS = {
    "ip": r"/?\d+(?:\.\d+){3}",
    "email": r"\S+@\S+\.\w+",
    "url": r"\w+://.*",
    "path": r"[./~].*|\w:\\.*",
    "address": r"0x[\da-f]+",
    "package": r"[\w.+-]+:[a-z]\w+",
    "version": r"v?\d+[.:]\d[\w.+~:-]*",
    "host": r"[\w-]+(?:\.[\w-]+)+",
    "name": r"[^\W\d]+",
}
_PREFIX = re.compile(r"([a-z]{3,})\d+$|([A-Za-z]{2,})[_#-]-?(?:\d|[\da-f-]{4,}$)")
_NAMES_NOTHING = re.compile(r"[-+]?\d*[.,]\d+%?|-?\d+%|-|\?|0+|-1|null|none")
_SMALL_NUMBER = re.compile(r"-?\d{1,8}")
_NO_NOUNS = frozenset(
    {"took", "got", "wrote", "ran", "saw", "gave", "made", "after", "are", "than"}
)
_GENERAL_LABELS = frozenset({"id", "number", "no", "nr", "name", "key", "value"})
_LEAST_OVERLAP = 0.5  # of the smaller set of values; logs are cut at both ends
_HUBS = 4  # each value links its holders to this many, which keeps the pairs linear


@dataclass(eq=False)
class Source:
    """Places that evidently hold one attribute, since they have the same label."""

    label: str = ""
    is_key: bool = False
    """Whether the label is spelt as in `job=17`."""
    is_fixed: bool = False
    """Whether its name is settled, by the header or by saved templates."""
    places: set[tuple[int, int]] = field(default_factory=set)
    """Each as a template's number, and a token's or -1."""
    rows: int = 0


@dataclass(frozen=True, eq=False)
class Occurrences:
    """The values in a sample of the lines, in order of their sources."""

    sources: Indices
    rows: Indices
    values: Attribute

    def of(self, source: int) -> slice:
        return slice(*np.searchsorted(self.sources, [source, source + 1]).tolist())

    def examples(self, source: int) -> list[str]:
        return [self.values[at] for at in range(len(self.rows))[self.of(source)][:20]]


def label_of(tokens: Tokens, at: int, part: int) -> str:
    """The noun that says what a mask holds, if there is one."""
    start = tokens.index("(") - 1 if "(" in tokens[:3] else -1
    if start >= 0 and tokens[start + 1 : start + 5] == ("(", VALUE, ")", "="):
        call = tokens[start]
        is_handle = _GIVES_HANDLE.fullmatch(call) if at > start + 2 else not part
        return HANDLE if is_handle and not _TAKES_NO_HANDLE.fullmatch(call) else ""
    word, word_at = label_before(tokens, at)
    if word.casefold() in _GENERAL_LABELS and word_at and _is_noun(tokens[word_at - 1]):
        word = tokens[word_at - 1]
    following = "".join(tokens[at + 1 : at + 2])
    if word_at and re.fullmatch(METHOD, tokens[word_at - 1]):  # a route
        return ""
    if not part and _is_noun(word) and (word_at or not word.isupper()):
        return word.casefold()
    is_count = not part and _is_noun(following) and following.islower() and following[-1] == "s"
    return following if is_count and following not in ("has", "was", "is") else ""


def joined_names(
    sources: Sequence[Source], seen: Occurrences, taken: Collection[str]
) -> dict[Source, str]:
    groups = {source: [source] for source in sources}
    for one, other, are_numbers in _links(sources, seen):
        own, others = groups[one], groups[other]
        if are_numbers and not all(_may_be_alike(a, b) for a in own for b in others if a.label):
            continue
        if own is not others and not _clash(own, others):
            own += others
            groups.update(dict.fromkeys(others, own))
    number = {source: at for at, source in enumerate(sources)}
    distinct = list({id(group): group for group in groups.values()}.values())
    labels = {source.label for source in sources}
    used, names = set(taken), {}
    for group in sorted(distinct, key=lambda group: -sum(source.rows for source in group)):
        if group[1:] or group[0].label:
            values = [value for source in group for value in seen.examples(number[source])]
            name = stem = _name(group, values)
            own_labels = {source.label for source in group}
            while name not in own_labels and (name in used or name in labels):
                name = f"{stem}{int(name[len(stem) :] or 1) + 1}"
            used.add(name)
            names.update(dict.fromkeys(group, name))
    return names


def _links(sources: Sequence[Source], seen: Occurrences) -> list[tuple[Source, Source, bool]]:
    """The pairs that share most of their values, the surest first, and if those are numbers."""
    count, codes = len(sources), seen.values.codes.astype(np.int64)
    counts = seen.values.present & ~seen.values.where(_NAMES_NOTHING.fullmatch)
    value, holder = np.divmod(np.unique(codes[counts] * count + seen.sources[counts]), count or 1)
    sizes = np.bincount(holder, minlength=count)
    order = np.lexsort((-sizes[holder], value))
    value, holder = value[order], holder[order]
    first = np.searchsorted(value, value)
    hubs = np.minimum(np.arange(len(value)) - first, _HUBS)
    pairs = holder.repeat(hubs) * count + holder[ranges(first, hubs)]
    links, link_of, shared = np.unique(pairs, return_inverse=True, return_counts=True)
    is_number = np.array([bool(_SMALL_NUMBER.fullmatch(v)) for v in seen.values.values], np.bool_)
    numbers = np.bincount(link_of, is_number[value.repeat(hubs)], len(links))
    found = []
    for link in np.flatnonzero(shared >= _LEAST_OVERLAP * sizes[links // max(count, 1)]).tolist():
        one, hub = divmod(int(links[link]), count)
        are_numbers = 2 * numbers[link] > shared[link]
        if sizes[hub] < 2 or (are_numbers and shared[link] < 2):
            continue
        if not are_numbers:
            found.append((0.0, -int(shared[link]), one, hub))
        elif _may_be_alike(sources[one], sources[hub]) and (apart := _distance(seen, one, hub)):
            found.append((apart, 0, one, hub))
    return [(sources[one], sources[hub], apart > 0) for apart, _, one, hub in sorted(found)]


def _may_be_alike(one: Source, other: Source) -> bool:
    """Order 17 is not job 17, though both counters may run at one pace."""
    stems = [re.sub(r"[_.-]?id$", "", source.label.casefold()) for source in (one, other)]
    is_vague = any(stem in _GENERAL_LABELS or not stem for stem in stems)
    return HANDLE not in stems and (is_vague or stems[0][:3] == stems[1][:3])


def _distance(seen: Occurrences, one: int, other: int) -> float | None:
    """Small numbers recur by chance. If these are nearer in the log than that, how near."""
    few, many = sorted(map(seen.of, (one, other)), key=lambda part: part.stop - part.start)
    own, rows = seen.values.codes[few].astype(np.int64) << 32, seen.rows[few]
    places = np.sort((seen.values.codes[many].astype(np.int64) << 32) + seen.rows[many])
    real = _distances(places, own + rows)
    by_chance = _distances(places, np.roll(own, len(own) // 2) + rows)
    nearer, farther = np.count_nonzero(real < by_chance), np.count_nonzero(real > by_chance)
    is_sure = nearer >= 3 + 5 * farther and np.mean(real < 2**31) >= _LEAST_OVERLAP
    return float(np.log1p(real).mean()) + 1 if is_sure else None


def _distances(places: Indices, wanted: Indices) -> Indices:
    after = np.searchsorted(places, wanted).clip(max=len(places) - 1)
    nearest = np.minimum(abs(places[after] - wanted), abs(places[(after - 1).clip(0)] - wanted))
    return np.asarray(nearest.clip(max=2**31))


def _clash(one: Sequence[Source], other: Sequence[Source]) -> bool:
    """Two values on one line play different parts, as `from` and `to` do."""
    if any(source.is_fixed for source in one) and any(source.is_fixed for source in other):
        return True
    templates = {template for source in one for template, _ in source.places}
    return any(template in templates for source in other for template, _ in source.places)


def _name(group: Sequence[Source], values: Sequence[str]) -> str:
    rows = sum(source.rows for source in group)
    best = max(group, key=lambda own: (own.is_fixed, own.is_key and 20 * own.rows > rows, own.rows))
    if best.is_fixed or (best.is_key and best.label.casefold() not in _GENERAL_LABELS):
        return best.label
    labelled = [source for source in group if source.label]
    form = _commonest([_form(value) for value in values])
    best = max(labelled, key=lambda source: source.rows, default=best)
    # A label that few of the lines use is as likely a verb: "install x", "configure x".
    is_usual = best.rows * (50 if form in ("id", "name") else 3) >= rows
    return best.label if best.label and is_usual else form


def _form(value: str) -> str:
    if prefix := _PREFIX.match(value) if not re.fullmatch(r"[\da-f-]+|.*[.:/@].*", value) else None:
        return (prefix[1] or prefix[2]).casefold()
    return next((name for name, form in _FORMS.items() if re.fullmatch(form, value)), "id")


def _commonest(names: Sequence[str]) -> str:
    return Counter(names).most_common(1)[0][0] if names else "id"


def _is_noun(word: str) -> bool:
    plain = word.casefold()
    is_word = word.isidentifier() and plain not in FILLERS and plain not in PREPOSITIONS
    return is_word and (plain == "lock" or not tells(word)) and plain not in _NO_NOUNS
