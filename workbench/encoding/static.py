"""Word vectors from a GloVe or word2vec text file."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from workbench.arrays import Vectors
from workbench.errors import UserError
from workbench.files import expanded
from workbench.progress import Progress, Work
from workbench.tables.text import opened

FIRST_CELL = re.compile(r'\s*"?([^\s;,"]+|\S)"?(?: *([;,])|\s)')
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
        width = 0
        with opened(self._path) as file:
            for number, line in enumerate(file, 1):
                if number % 20_000 == 0:
                    yield Progress("reading vectors", number)
                if not (cell := FIRST_CELL.match(line)) or (width and cell[1] not in wanted):
                    continue
                vector = _numbers(line[cell.end() :], cell[2])
                if not width:  # A title, or word2vec's line of sizes, may come first.
                    width = len(vector) if vector is not None and len(vector) > 1 else 0
                    if vector is None and len(re.findall(r"\d[.,]\d", line)) > 3:
                        raise UserError(
                            f"{self._path}, line {number}: expected a word and then only numbers."
                        )
                    if not width and number > LONGEST_TITLE:
                        break
                if not width or cell[1] not in wanted or cell[1] in found:
                    continue
                if vector is None and len(line.split()) > width + 1:
                    continue  # GloVe has a few tokens with spaces in them.
                if vector is None or len(vector) != width or not np.isfinite(vector).all():
                    raise UserError(f"{self._path}, line {number}: expected {cell[1]!r} and {width} numbers.")
                if vector.any():
                    found[cell[1]] = vector / np.linalg.norm(vector)
                    awaited.discard(cell[1])
                if not awaited:
                    break
        if not width:
            raise UserError(f"{self._path} is no GloVe or word2vec text file: no line is a word and numbers.")
        return found
