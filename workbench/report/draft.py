"""A report's sections, and the report while each kind of work adds to it."""

from dataclasses import dataclass, field, replace
from typing import Any

from workbench.document.model import Block, Figure, Table, Text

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


@dataclass
class Draft:
    """A report as each kind of work adds to it: blocks by section, alerts, sources, and raw numbers."""

    blocks: dict[str, list[Block]] = field(default_factory=dict)
    alerts: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)
    manifest: dict[str, Any] = field(default_factory=dict)

    def add(self, section: str, *blocks: Block) -> None:
        """Empty tables and figures are passed over. A table's notes are among the report's limits."""
        for block in blocks:
            if isinstance(block, Table):
                block = replace(block, notes=())
            if isinstance(block, Text) or (block.marks if isinstance(block, Figure) else block.rows):
                self.blocks.setdefault(section, []).append(block)

    def limit(self, *sentences: str) -> None:
        self.add("limits", *(Text(sentence, "item") for sentence in sentences))
