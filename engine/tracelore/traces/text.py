"""The bytes and text of an input: a file or standard input, compressed or not."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
import stat
import sys
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from tracelore.deadline import Progress, no_progress
from tracelore.outputs import guard
from tracelore_grammar.source import InputError, Place

STANDARD_INPUT = "-"
BLOCK_BYTES = 1 << 22
WORTH_POLARS = 800_000
"""About the bytes that Python parses in the time that it takes to import polars."""
HEAD_BYTES = 1 << 18
MOST_EXPANSION = 500
_FEW_BYTES = 10_000  # Python counts so many in the time that numpy takes to start
_SMALL_BYTES = 64_000_000
_COMPRESSIONS: dict[bytes, Callable[[BinaryIO], object]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """The whole text, with `\\n` for every line end and no byte-order mark."""
    return Source(path, encoding).text()


class Source:
    """An input that can be read more than once."""

    def __init__(
        self,
        path: str | Path,
        encoding: str | None = None,
        progress: Progress = no_progress,
        *,
        data: bytes | None = None,
    ) -> None:
        """`data` is what has been read of standard input already, and stands for all of it."""
        if data is not None:
            self._piped = data
        self._location = os.fspath(path)  # a Path costs a small file as much as reading it
        self._is_standard_input = path == STANDARD_INPUT
        self.name = "<stdin>" if self._is_standard_input else str(path)
        self.encoding = encoding
        self._progress = progress
        self._whole: bytes | None = None
        """A small file is read once."""

    @cached_property
    def path(self) -> Path:
        return Path(self._location)

    @cached_property
    def suffix(self) -> str:
        return plain_suffix(self._location)

    @cached_property
    def first_bytes(self) -> bytes:
        with closing(self.byte_blocks(HEAD_BYTES)) as blocks:
            return next(blocks, b"")

    @cached_property
    def head(self) -> str:
        """The start of the text, enough to tell its format."""
        return self._decoder("replace").decode(self.first_bytes, final=True)

    @property
    def is_plain(self) -> bool:
        """Whether a byte 10 ends each line, which is not so in UTF-16 or under compression."""
        with self._open() as raw:
            is_packed = _decompressed(raw) is not raw
        return not is_packed and json.detect_encoding(self.first_bytes).startswith("utf-8")

    def error(self, message: str, line: int = 0, column: int = 0) -> InputError:
        return InputError.at(Place(self.name, line, column), message)

    def text(self) -> str:
        return "".join(self.text_blocks())

    def text_blocks(self, size: int | None = None) -> Iterator[str]:
        return cast(Iterator[str], self._decoded(size, "strict", keep_ascii=False))

    def line_blocks(self, size: int | None = None, errors: str = "strict") -> Iterator[bytes]:
        """UTF-8 in blocks of whole lines, which end in LF or CRLF. The last may not end."""
        pending = b""
        for block in self._decoded(size, errors, keep_ascii=self._encoding.startswith("utf-8")):
            pending += block.encode(errors=errors) if isinstance(block, str) else block
            if end := pending.rfind(b"\n") + 1:
                yield pending[:end]
                pending = pending[end:]
        if pending:
            yield pending

    def _decoded(self, size: int | None, errors: str, *, keep_ascii: bool) -> Iterator[str | bytes]:
        decoder = self._decoder(errors)
        blocks_read = 0
        try:
            for block in self.byte_blocks(size, whole_lines=keep_ascii):
                is_plain = keep_ascii and block.isascii() and not _has_lone_return(block)
                yield block if is_plain and not any(decoder.getstate()) else decoder.decode(block)
                blocks_read += 1
            yield decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            earlier = islice(self.byte_blocks(size, whole_lines=keep_ascii), blocks_read)
            raise self._undecodable(error, earlier) from error

    def byte_blocks(
        self, size: int | None = None, *, whole_lines: bool = False
    ) -> Generator[bytes, None, None]:
        try:
            with self._open() as raw:
                task = f"reading {os.path.basename(self._location)}"  # noqa: PTH119
                total = raw.seek(0, io.SEEK_END)
                stream = _decompressed(raw)
                while block := stream.read(size or BLOCK_BYTES):
                    block += stream.readline(BLOCK_BYTES) if whole_lines else b""
                    self._progress(task, raw.tell(), total)
                    if stream.tell() > max(_SMALL_BYTES, MOST_EXPANSION * raw.tell()):
                        raise self.error(
                            f"this file expands past the limit of {MOST_EXPANSION} times its size;"
                            " if that is right, unpack it first"
                        )
                    yield block
        except EOFError as error:
            raise self.error("this compressed file is cut off; fetch or write it again") from error
        except FileNotFoundError as error:
            neighbours = (path.name for path in self.path.parent.glob("*"))
            raise self.error("no such file").guessing(self.path.name, neighbours) from error
        except (OSError, zlib.error, lzma.LZMAError) as error:
            cause = getattr(error, "strerror", None) or error
            raise self.error(f"cannot read this file: {cause}") from error

    def _open(self) -> BinaryIO:
        if self._whole is not None:
            return io.BytesIO(self._whole)
        guard().protect(["/dev/stdin" if self._is_standard_input else self.name])
        status = None if self._is_standard_input else os.stat(self._location)  # noqa: PTH116
        if status is None or not stat.S_ISREG(status.st_mode):
            return io.BytesIO(self._piped)
        if not 0 < status.st_size < HEAD_BYTES:
            return self.path.open("rb")
        with io.FileIO(self._location) as stream:
            self._whole = stream.readall()
        return io.BytesIO(self._whole)

    @cached_property
    def _piped(self) -> bytes:
        return _all_of(sys.stdin.buffer) if self._is_standard_input else self.path.read_bytes()

    def _decoder(self, errors: str) -> io.IncrementalNewlineDecoder:
        decoder = codecs.getincrementaldecoder(self._encoding)(errors)
        return io.IncrementalNewlineDecoder(decoder, translate=True)

    @property
    def _encoding(self) -> str:
        # A byte-order mark says more than an option that was meant for another input.
        detected = json.detect_encoding(self.first_bytes)
        encoding = self.encoding if self.encoding and detected == "utf-8" else detected
        try:
            "a".encode(encoding)
        except (LookupError, UnicodeError) as error:
            message = f'"{encoding}" is not an encoding; usual ones are cp1252, cp1251 and cp932'
            raise InputError.because(message) from error
        if encoding != detected and codecs.lookup(encoding).name in ("utf-16", "utf-32"):
            raise self.error(f"this file is not {encoding.upper()} text; leave out --encoding")
        return encoding

    def _undecodable(self, error: UnicodeDecodeError, blocks_before: Iterable[bytes]) -> InputError:
        earlier = sum(block.count(b"\n") for block in blocks_before)
        return self.error(
            f"byte 0x{error.object[error.start]:02x} is not {error.encoding.upper()} text; save "
            "the file as UTF-8, or name its encoding, as in --encoding cp1252 for Western Windows",
            line=earlier + error.object.count(b"\n", 0, error.start) + 1,
        )


def plain_suffix(path: str | Path) -> str:
    """The extension in lower case, beneath that of any compression."""
    name = os.path.basename(path).lower()  # noqa: PTH119 (a Path is slow to make)
    if name.endswith(_COMPRESSED_SUFFIXES):
        name = name.rpartition(".")[0] or name
    stem, _, suffix = name.rpartition(".")
    return f".{suffix}" if stem and suffix else ""


def count_bytes(data: bytes, character: str) -> int:
    """Several times faster than `bytes.count`."""
    import numpy as np

    if len(data) < _FEW_BYTES:
        return data.count(ord(character))
    codes, starts = np.frombuffer(data, np.uint8), range(0, len(data), HEAD_BYTES)
    return sum(
        int(np.count_nonzero(codes[at : at + HEAD_BYTES] == ord(character))) for at in starts
    )


def _has_lone_return(data: bytes) -> bool:
    if b"\r" not in data:
        return False
    import numpy as np

    pairs = (np.frombuffer(data, "<u2", (len(data) - at) // 2, at) for at in (0, 1))
    return count_bytes(data, "\r") != sum(np.count_nonzero(each == 0x0A0D) for each in pairs)


@lru_cache(maxsize=1)
def _all_of(stream: BinaryIO) -> bytes:
    """Standard input can be read only once, and several readers may need it."""
    return stream.read()


def _decompressed(raw: BinaryIO) -> BinaryIO:
    raw.seek(0)
    magic = raw.read(8)
    raw.seek(0)
    for prefix, open_compressed in _COMPRESSIONS.items():
        if magic.startswith(prefix):
            return cast(BinaryIO, open_compressed(raw))
    return raw
