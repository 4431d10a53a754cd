"""Word vectors from a GloVe, fastText or word2vec file."""

import re
import unicodedata
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from workbench.errors import UserError
from workbench.files import expanded
from workbench.files.tables.text import lines_of, opened, unpacked
from workbench.jobs.progress import Progress, Work
from workbench.stats.arrays import Vectors

Entries = Generator[tuple[str, Vectors] | Progress, None, None]
"""The wanted words that a file has, each with its vector."""

FIRST_CELL = re.compile(r'\s*"?([^\s;,"]+|\S)"?(?: *([;,])|\s)', re.ASCII)
FIRST_TOKEN = re.compile(r"[ \t]*([^ \t]+)()[ \t]")
"""Where spaces separate, all else belongs to the token, be it a comma or a no-break space."""
SIZES = re.compile(rb"\d{1,12} \d{1,6} ?\r?\n")
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
LONGEST_WORD_BYTES = 4096
BLOCK_BYTES = 2**20
PROGRESS_EVERY = 20_000
LONGEST_TITLE = 20


def _spellings(word: str) -> list[str]:
    """As typed, or else in another letter case or Unicode form. A phrase's words are joined."""
    cases = (word, word.lower(), word.capitalize(), word.upper())
    joined = [case.replace(" ", joint) for case in cases for joint in "_-"]
    return list(dict.fromkeys([*joined, *(unicodedata.normalize("NFD", name) for name in joined)]))


def _numbers(rest: str, separator: str | None) -> Vectors | None:
    cells = rest.replace(",", " " if separator == "," else ".").replace(";", " ").replace('"', "")

    try:
        return np.array(cells.replace("−", "-").split(), np.float32)
    except ValueError:
        return None


class StaticVectors:
    """Reads only the lines that it is asked for, so a file of gigabytes needs no memory."""

    def __init__(self, path: str) -> None:
        self._path = expanded(path)
        self._known: dict[str, Vectors | None] = {}

    def words(self, words: Sequence[str]) -> Work[dict[str, Vectors]]:
        """The unit vector of each word that the file has."""
        if new := [word for word in words if word not in self._known]:
            lines = yield from self._read(new)
            for word in new:
                self._known[word] = next((lines[name] for name in _spellings(word) if name in lines), None)
        return {word: vector for word in words if (vector := self._known[word]) is not None}

    def _read(self, words: list[str]) -> Work[dict[str, Vectors]]:
        wanted = {spelling for word in words for spelling in _spellings(word)}
        awaited = {_spellings(word)[0] for word in words}
        found: dict[str, Vectors] = {}
        read = _binary_entries if _is_binary(self._path) else _text_entries
        with closing(read(self._path, wanted)) as entries:
            for entry in entries:
                if isinstance(entry, Progress):
                    yield entry
                    continue
                word, vector = entry
                if vector.any():
                    found[word] = vector / np.linalg.norm(vector)
                    wanted.discard(word)
                    awaited.discard(word)
                if not awaited:
                    break
        return found


def _is_binary(path: Path) -> bool:
    """Binary word2vec starts with its sizes, as the text form does, but has bytes that no text has."""
    with unpacked(path) as file:
        head = file.read(4096)
    if head.startswith(FASTTEXT_MODEL):
        raise UserError(f"{path} is a whole fastText model. Give the .vec file of its vectors instead.")
    return bool(SIZES.match(head) and CONTROL_BYTE.search(head))


def _binary_entries(path: Path, wanted: set[str]) -> Entries:
    """Each entry is a word, a space and its numbers as float32. Some writers add a line break."""
    with unpacked(path) as file:
        count, width = map(int, file.readline().split())
        longest = LONGEST_WORD_BYTES + 4 * width
        block, at = b"", 0
        for number in range(1, count + 1):
            if number % PROGRESS_EVERY == 0:
                yield Progress("reading vectors", number)
            if len(block) - at < longest:
                block, at = block[at:] + file.read(max(BLOCK_BYTES, longest)), 0
            space = block.find(b" ", at, at + LONGEST_WORD_BYTES)
            if space < 0 or len(block) < space + 1 + 4 * width:
                raise UserError(f"{path} is damaged or cut off at word {number:,} of {count:,}.")
            word = block[at:space].lstrip(b"\n").decode(errors="replace")
            at = space + 1 + 4 * width
            if word in wanted:
                vector = np.frombuffer(block, "<f4", width, space + 1)
                if not np.isfinite(vector).all():
                    raise UserError(f"{path}, word {number:,}: expected {word!r} and {width} numbers.")
                yield word, vector


def _text_entries(path: Path, wanted: set[str]) -> Entries:
    width, first_cell = 0, FIRST_CELL
    with opened(path) as file:
        for number, line in enumerate(lines_of(path, file), 1):
            if number % PROGRESS_EVERY == 0:
                yield Progress("reading vectors", number)
            if not (cell := first_cell.match(line)) or (width and cell[1] not in wanted):
                continue
            vector = _numbers(line[cell.end() :], cell[2])
            if not width:  # A title, or word2vec's line of sizes, may come first.
                width = len(vector) if vector is not None and len(vector) > 1 else 0
                if vector is None and len(re.findall(r"\d[.,]\d", line)) > 3:
                    raise UserError(f"{path}, line {number}: expected a word and then only numbers.")
                if not width and number > LONGEST_TITLE:
                    break
                if width and not cell[2] and cell[0].strip(" \t") == cell[1]:
                    first_cell = FIRST_TOKEN
            if not width or cell[1] not in wanted:
                continue
            if vector is None and len(line.split()) > width + 1:
                continue  # GloVe has a few tokens with spaces in them.
            if vector is None or len(vector) != width or not np.isfinite(vector).all():
                raise UserError(f"{path}, line {number}: expected {cell[1]!r} and {width} numbers.")
            yield cell[1], vector
    if not width:
        raise UserError(f"{path} is no GloVe or word2vec file: no line is a word and numbers.")
