"""The jobs of `scaling` as a Python program does them, and as an editor does.

python -m benchmarks.scaling_ways python|server COMMAND WORD...

The words are those of the command line. Flags are passed on as keywords or settings.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

COMMANDS = {
    "python": {
        "inspect",
        "learn",
        "classify",
        "mine",
        "check",
        "monitor",
        "explain",
        "htn",
        "convert",
    },
    "server": {"learn", "classify", "mine", "check", "htn", "run", "fmt"},
}
"""What each way can do."""
PATIENCE = 300


def through_python(command: str, inputs: Sequence[str], flags: dict[str, str]) -> None:
    import tracelore

    as_json = flags.pop("json", None) is not None
    target = flags.pop("output", None) or flags.pop("html", None)
    if command == "monitor":
        _observe(inputs[0], flags.get("per"))
        return
    specs = [flags.pop("spec")] if "spec" in flags else []
    function = getattr(tracelore, {"htn": "learn_htn", "convert": "load"}.get(command, command))
    result = function(inputs[0], *specs, **flags)
    if as_json:
        tracelore.to_json(result)
    if target:
        tracelore.save(result, target)


def _observe(rules: str, key: str | None) -> None:
    import csv
    from dataclasses import replace

    from tracelore import Monitor
    from tracelore.traces.specs import load_specs

    monitor = Monitor(replace(spec, per=(key,) if key else ()) for spec in load_specs(rules))
    for row in csv.DictReader(sys.stdin):
        monitor.observe(row["activity"], row["case"], attributes={key: row[key]} if key else None)


def document(command: str, inputs: Sequence[str], flags: dict[str, str]) -> str:
    """The `.lore` file that asks the same."""
    path, settings = Path(inputs[0]), f" per={flags['per']}" if "per" in flags else ""
    given = path.read_text() if path.suffix == ".lore" else f"use {json.dumps(str(path))}\n"
    if command == "check":
        return given + Path(flags["spec"]).read_text().replace("\n", f"{settings}\n")
    return given if command in ("run", "fmt") else f"{given}{command}{settings}\n"


async def through_server(text: str, formatting: bool) -> None:
    """Open the file, wait for every answer, and ask for what an editor shows of it."""
    from lsprotocol import types as lsp

    from tests.server import editor as client

    client.PATIENCE = PATIENCE
    async with client.editing() as editor:
        await client.opened(editor, "measured.lore", text)
        errors = [d for d in editor.diagnostics.diagnostics if d.range.start.line == 0]
        if text.startswith("use") and any(d.severity == 1 for d in errors):
            raise RuntimeError(errors[0].message)
        await editor.hints(0, 60)
        await editor.lenses()
        await editor.about(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL)
        await editor.about(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
        if formatting:
            asked = lsp.DocumentFormattingParams(editor.document, lsp.FormattingOptions(2, True))
            await editor.client.text_document_formatting_async(asked)


def main() -> None:
    way, command, *words = sys.argv[1:]
    inputs = list(takewhile(lambda word: not word.startswith("--"), words))
    flags: dict[str, str] = {}
    for flag, value in zip(words, [*words[1:], "--"], strict=True):
        if flag.startswith("--"):
            flags[flag[2:]] = "" if value.startswith("--") else value
    if way == "python":
        through_python(command, inputs, flags)
    else:
        import asyncio

        asyncio.run(through_server(document(command, inputs, flags), command == "fmt"))


if __name__ == "__main__":
    main()
