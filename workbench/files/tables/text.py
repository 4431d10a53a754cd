"""Bytes to text."""

import bz2
import gzip
import io
import lzma
import math
import sys
import tomllib
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from workbench.errors import UserError, explained
from workbench.files import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DETECTION_BYTES = 2**25
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
COMPRESSIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    ".gz": ("gzip", gzip.open),
    ".zst": ("zstd", zstd.open),
    ".zstd": ("zstd", zstd.open),
    ".bz2": ("bzip2", bz2.open),
    ".xz": ("xz", lzma.open),
}


def suffix_of(path: Path) -> str:
    """The suffix that gives a file's format, looking through that of its compression."""
    plain = Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path
    return plain.suffix.lower()


def opener_for(path: Path) -> Callable[..., Any]:
    """The built-in `open`, or its like for the compression that a file's name asks for."""
    return COMPRESSIONS[path.suffix.lower()][1] if path.suffix.lower() in COMPRESSIONS else open


def too_long(path: Path, line: int) -> UserError:
    return UserError(f"{path}, line {line}: a row is over the limit of {limits.ROW_CHARACTERS:,} characters.")


def lines_of(path: Path, file: TextIO) -> Iterator[str]:
    """The file's lines, refusing an endless one before it fills the memory."""
    for number, line in enumerate(iter(partial(file.readline, limits.ROW_CHARACTERS + 1), ""), 1):
        if len(line) > limits.ROW_CHARACTERS:
            raise too_long(path, number)
        yield line


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(limits.EXPANSION_FREE_BYTES, limits.EXPANSION * packed):
        raise UserError(f"{path} unpacks to over {limits.EXPANSION} times its size, which is the limit.")


@contextmanager
def unpacked(path: Path) -> Iterator[BinaryIO]:
    """A file, compressed or not, as bytes."""
    with explained(f"read {path}"), path.open("rb") as file:
        if path.suffix.lower() not in COMPRESSIONS:
            yield file
            return
        name, opener = COMPRESSIONS[path.suffix.lower()]
        try:
            plain = opener(file, "rb")
            # Text shrinks to about a quarter. Only a file that starts far beyond that is unpacked in advance.
            while plain.read(2**24) and plain.tell() > limits.EXPANSION * file.tell():
                check_expansion(path, file.tell(), plain.tell())
            plain.seek(0)
            yield cast(BinaryIO, plain)
        except (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            raise UserError(f"{path} is a damaged or incomplete {name} file ({error}).") from error


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    """A file, compressed or not, as text. It may be UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    try:
        with unpacked(path) as file:
            head = file.read(DETECTION_BYTES)
            end = len(head)
            while end > DETECTION_BYTES // 2 == len(head) // 2 and head[end - 1] > 127:
                end -= 2  # Do not end in the middle of a character.
            # Datasets hold noise of every kind, so how tidy a reading looks must not outweigh valid UTF-8.
            matches = from_bytes(
                head[:end], cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
            )
            match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
            if match is None:
                raise UserError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
            del head, matches
            file.seek(0)
            marked = match.bom and match.encoding == "utf_8"
            yield io.TextIOWrapper(file, "utf_8_sig" if marked else match.encoding, newline="")
    except UnicodeError as error:
        raise UserError(f"{path} mixes text encodings. Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    with opened(path) as file:
        try:
            return tomllib.loads("\n".join(file.read().splitlines()))
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{path} is not valid TOML: {error}.") from error
        except RecursionError:
            raise UserError(f"{path} is nested too deeply to read.") from None
