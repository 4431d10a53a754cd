"""The theme: the one that the user last chose or, under NO_COLOR, the terminal's own colours."""

import os
from contextlib import suppress
from pathlib import Path

from workbench.files import config_folder

COLOURLESS = "ansi-dark"
COLOURLESS_CSS = """
OptionList > .option-list--option-highlighted, CommandList:nocolor > .option-list--option-highlighted {
    text-style: bold underline;
}
Input:focus > .input--cursor, TextArea:focus .text-area--cursor { text-style: reverse; }
Input:focus > .input--selection, TextArea .text-area--selection { text-style: underline; }
"""
"""Textual shows these by colour alone. Its option lists cannot draw `reverse`."""


def _file() -> Path:
    return config_folder() / "theme"


def chosen() -> str:
    return os.environ.get("TEXTUAL_THEME") or _file().read_text(encoding="utf-8").strip()


def remember(theme: str) -> None:
    with suppress(OSError):
        config_folder().mkdir(parents=True, exist_ok=True)
        _file().write_text(theme, encoding="utf-8")
