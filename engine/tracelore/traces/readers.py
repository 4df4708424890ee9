"""The reader of each format. It is imported when needed, since some bring heavy libraries."""

from __future__ import annotations

from collections.abc import Callable
from typing import assert_never

from tracelore.model.log import Log
from tracelore.traces.options import Format, ReadOptions
from tracelore.traces.tables.table import Table
from tracelore.traces.text import Source

Part = Log | Table
Reader = Callable[[Source, ReadOptions], Part]


def reader_of(format: Format) -> Reader:
    match format:
        case "trace":
            from tracelore.traces.formats import scarlet

            return scarlet.read
        case "bolt":
            from tracelore.traces.formats import bolt

            return bolt.read
        case "words":
            from tracelore.traces.formats import words

            return words.read
        case "texada":
            from tracelore.traces.formats import texada

            return texada.read
        case "csv" | "tsv":
            from tracelore.traces.formats import delimited

            return delimited.read
        case "jsonl":
            from tracelore.traces.formats import jsonl

            return jsonl.read
        case "parquet":
            from tracelore.traces.formats import frames

            return frames.read
        case "xes":
            from tracelore.traces.formats import xes

            return xes.read
        case "log":
            from tracelore.traces.formats import raw

            return raw.read
        case "otlp":
            from tracelore.traces.formats import spans

            return spans.read_otlp
        case "zipkin":
            from tracelore.traces.formats import spans

            return spans.read_zipkin
        case "ocel":
            from tracelore.traces.formats import ocel

            return ocel.read
        case "wave":
            from tracelore.traces.waveforms import reader

            return reader.read
        case "lore" | "plan":
            raise ValueError(f"{format} files may need one another, so `load` reads them itself")
        case _:
            assert_never(format)
