"""The report as plain values. Every format, and the preview, shows the same text, so their numbers agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal

from workbench.display import ABSENT

MARK = "bias-workbench report"
"""Near the start of every format, to say what made the file."""

SECTIONS = {
    "summary": "The auditor's summary",
    "findings": "Findings",
    "charts": "Charts",
    "tables": "Tables",
    "pinned": "Pinned examples",
    "evidence": "Passages behind the findings",
    "decisions": "The review's decisions",
    "methods": "Methods",
    "limits": "Limits of this audit",
    "manifest": "Manifest",
}


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["heading", "subheading", "paragraph", "finding", "note", "item", "quote"] = "paragraph"


@dataclass(frozen=True)
class Row:
    """Rows in a run of the same `group` stand under it as a heading. A `found` one is emphasised."""

    cells: Sequence[str]
    group: str = ""
    found: bool = False


@dataclass(frozen=True)
class Table:
    """The columns at `words` hold text, and all others figures. Without `header`, it lists facts."""

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    caption: str = ""
    words: Sequence[int] = (0,)
    header: bool = True
    kind: Literal["table"] = "table"

    def groups(self) -> list[tuple[str, list[Row]]]:
        return [(group, list(rows)) for group, rows in groupby(self.rows, lambda row: row.group)]

    def trimmed(self) -> "Table":
        """Without the columns in which no row has anything."""
        kept = [at for at in range(len(self.columns)) if any(r.cells[at].strip(ABSENT) for r in self.rows)]
        return replace(
            self,
            columns=[self.columns[at] for at in kept],
            rows=[replace(row, cells=[row.cells[at] for at in kept]) for row in self.rows],
            words=[place for place, at in enumerate(kept) if at in self.words],
        )


@dataclass(frozen=True)
class Mark:
    """An estimate and its interval. `figure` is both as text, and `beside` holds values to compare with."""

    group: str
    label: str
    value: float
    low: float | None
    high: float | None
    figure: str
    found: bool = False
    beside: dict[str, float] = field(default_factory=dict)
    series: str = ""


@dataclass(frozen=True)
class Figure:
    """Bars, coloured by series, or else a forest plot. `rules` are named vertical lines."""

    name: str
    title: str
    caption: str
    axis: str
    marks: Sequence[Mark]
    bars: bool = False
    rules: dict[str, float] = field(default_factory=dict)
    kind: Literal["figure"] = "figure"


Block = Text | Table | Figure


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    """`alerts` stand above whichever sections are chosen. `data` holds the numbers unrounded."""

    title: str
    byline: str
    alerts: Sequence[str]
    sections: Sequence[Section]
    data: dict[str, Any]

    def blocks(self) -> Iterator[Block]:
        return (block for section in self.sections for block in section.blocks)

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks() if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks() if isinstance(block, Figure)]


@dataclass
class Draft:
    """A report as each kind of work adds to it: blocks by section, alerts, sources, and raw numbers."""

    blocks: dict[str, list[Block]] = field(default_factory=dict)
    alerts: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)
    manifest: dict[str, Any] = field(default_factory=dict)

    def add(self, section: str, *blocks: Block) -> None:
        """Tables without rows and figures without marks are passed over."""
        full = [b for b in blocks if isinstance(b, Text) or (b.rows if isinstance(b, Table) else b.marks)]
        self.blocks.setdefault(section, []).extend(full)

    def limit(self, *sentences: str) -> None:
        self.add("limits", *(Text(sentence, "item") for sentence in sentences))


def facts(name: str, title: str, groups: dict[str, dict[str, Any]]) -> Table:
    """A table of named values, under the name of each group. Those that are None or empty are left out."""

    def shown(value: Any) -> str:
        if isinstance(value, dict):
            return "; ".join(f"{key}: {text}" for key, item in value.items() if (text := shown(item)))
        if isinstance(value, list | tuple):
            return ", ".join(map(shown, value))
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "" if value is None else str(value)

    rows = [
        Row([key, text], group)
        for group, values in groups.items()
        for key, value in values.items()
        if (text := shown(value))
    ]
    return Table(name, title, ["name", "value"], rows, words=(0, 1), header=False)
