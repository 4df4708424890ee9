"""How a log was read, which is how the next one must be for the same rules to apply."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Reading:
    """What the `read` and `event` lines of a `.lore` file say. It is false if that is nothing."""

    settings: tuple[tuple[str, str], ...] = ()
    """Options by the names of their flags, as `("case", "req")`."""
    templates: tuple[tuple[str, str], ...] = ()
    """Names of a raw log's events, each with a template. A name may have several."""

    def __bool__(self) -> bool:
        return bool(self.settings or self.templates)

    def has_attribute(self, name: str) -> bool:
        """Whether a template has it, as `<#name>` or `name=`. A log may have no such line."""
        mention = re.compile(rf"[*#,]{re.escape(name)}[,>]|\b{re.escape(name)}=")
        return any(mention.search(text) for _, text in self.templates)

    @classmethod
    def common(cls, readings: Iterable[Reading]) -> Reading:
        """For a log joined from several: all their templates, and the settings that they share."""
        given = [reading for reading in readings if reading]
        if len(given) <= 1:
            return given[0] if given else NO_READING
        return cls(
            tuple(s for s in given[0].settings if all(s in other.settings for other in given)),
            tuple(dict.fromkeys(template for reading in given for template in reading.templates)),
        )


NO_READING = Reading()
