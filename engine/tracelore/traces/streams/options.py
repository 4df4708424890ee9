"""What a user can say about how a stream is read."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import ClassVar, Literal

from tracelore.options import option
from tracelore.traces.options import ReadOptions

StreamFormat = Literal["lore", "events", "csv", "tsv", "jsonl", "log", "words", "texada"]


@dataclass(frozen=True, kw_only=True)
class StreamOptions(ReadOptions):
    unused: ClassVar = {
        *("negative", "label", "positive", "classifier", "separate_files", "join_files"),
        *("save_templates", "task", "ties", "clock", "scope", "signal"),
    }

    format: StreamFormat | None = option(  # type: ignore[assignment]  # noqa: RUF009 (immutable)
        None, "How steps are written; by default told from the first lines."
    )
    live: bool = option(
        False, "Let deadlines pass by the clock while no step comes, and time steps that have none."
    )

    def for_files(self) -> ReadOptions:
        """The same, apart from the format."""
        names = (field.name for field in fields(ReadOptions) if field.name != "format")
        return ReadOptions(**{name: getattr(self, name) for name in names})
