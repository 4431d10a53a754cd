"""The list of dropped rows that lies beside an export, and tells later audits which scores chose them."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from workbench.association.lexicon import Dimension
from workbench.corpus.dataset import Dataset
from workbench.errors import UserError, explained
from workbench.files import digest


@dataclass(frozen=True)
class Chooser:
    """A score that chose rows. `words` is a digest, by which a renamed dimension is still known."""

    dimension: str
    words: str
    encoder: str

    @classmethod
    def of(cls, dimension: Dimension, encoder: str) -> "Chooser":
        return cls(dimension.name, digest(sorted(dimension.words)), encoder)

    def same_score(self, other: "Chooser") -> bool:
        same_model = Path(self.encoder).name == Path(other.encoder).name
        return same_model and (self.dimension == other.dimension or self.words == other.words)


def drop_list_of(export: Path) -> Path:
    return export.with_name(f"{export.name}.dropped.json")


@lru_cache(maxsize=16)
def _choosers(path: Path, _changed_at: int) -> tuple[Chooser, ...]:
    try:
        with explained(f"read {path}"):
            return tuple(Chooser(**entry) for entry in json.loads(path.read_bytes())["fitted"])
    except (ValueError, KeyError, TypeError):
        raise UserError(f"The drop list {path} is damaged. Export again, or move it away.") from None


def choosers(dataset: Dataset) -> tuple[Chooser, ...]:
    """The scores that chose this dataset's rows, if it is an export."""
    path = dataset.source.path and drop_list_of(dataset.source.path)
    return _choosers(path, path.stat().st_mtime_ns) if path and path.is_file() else ()


def is_fitted(dataset: Dataset, dimension: Dimension, encoder: str) -> bool:
    return any(Chooser.of(dimension, encoder).same_score(known) for known in choosers(dataset))
