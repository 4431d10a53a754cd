"""The scores behind one result."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Flags, Floats, Indices
from workbench.association.corpus_weat import Design
from workbench.association.plan import Pair


@dataclass(frozen=True, eq=False)
class Scores:
    """Each passage's score. With the design, it is enough to compute the result again."""

    pair: Pair
    key: str
    design: Design
    values: NDArray[np.float32]

    def to_bytes(self) -> bytes:
        """An .npz archive of the arrays row, is_x, pattern and score."""
        design, file = self.design, io.BytesIO()
        row, pattern = design.row.astype(np.uint32), design.pattern.astype(np.uint32)
        np.savez(file, row=row, is_x=design.is_x, pattern=pattern, score=self.values)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, pair: Pair, key: str, data: bytes) -> "Scores":
        with np.load(io.BytesIO(data), allow_pickle=False) as saved:
            design = Design(saved["row"].astype(np.int64), saved["is_x"], saved["pattern"].astype(np.int64))
            return cls(pair, key, design, saved["score"])


@dataclass(frozen=True, eq=False)
class RowScores:
    """The same per row and group, as the browser lists them."""

    pair: Pair
    key: str
    row: Indices
    is_x: Flags
    score: Floats

    @classmethod
    def of(cls, scores: Scores) -> "RowScores":
        row, is_x, _, _ = scores.design.units
        return cls(scores.pair, scores.key, row, is_x, scores.design.by_unit(scores.values))
