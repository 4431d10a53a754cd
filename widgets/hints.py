"""Keys as hints name them: the user's own, where an action has been remapped."""

import re
from collections.abc import Mapping
from functools import cache

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key

PLACEHOLDER = re.compile(r"\{([a-z_.]+)\}")
_remapped: dict[str, str] = {}


def use_keymap(keymap: Mapping[str, str]) -> None:
    _remapped.clear()
    _remapped.update(keymap)


@cache
def _usual(action: str) -> str:
    kinds = [DOMNode]
    for kind in kinds:
        kinds += kind.__subclasses__()
        for binding in vars(kind).get("BINDINGS", ()):
            if isinstance(binding, Binding) and binding.id == action:
                return binding.key
    raise KeyError(action)


def key(action: str) -> str:
    """The first key of the binding with this id, whose screen or widget must have been imported."""
    name = (_remapped.get(action) or _usual(action)).split(",")[0]
    return name if name == "enter" or "+" in name else format_key(name)


def with_keys(text: str) -> str:
    """Fill in each `{audit.open}` and the like. For our own words only, never for users' text."""
    return PLACEHOLDER.sub(lambda found: key(found[1]), text)
