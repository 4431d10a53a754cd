"""Every action that has a key, and the user's own keys for them from `keys.toml`."""

import importlib
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import REPLACED_KEYS, Keys, key_to_character
from textual.screen import Screen

from screens.base import WorkScreen
from widgets.help import bindings_of, label
from widgets.internals import key_name
from widgets.rows import Rows
from workbench.errors import UserError, unknown
from workbench.files import config_folder

NAMED_KEYS = {key.value for key in Keys}
RESERVED = {"tab", "shift+tab", "ctrl+c", "ctrl+q"}


def keys_file() -> Path:
    return config_folder() / "keys.toml"


def _classes(module: str) -> list[type[DOMNode]]:
    names = vars(importlib.import_module(module)).values()
    return [node for node in names if isinstance(node, type) and issubclass(node, DOMNode)]


def nodes() -> Iterator[type[DOMNode]]:
    """The app, and all its screens, dialogs and widgets."""
    for package in map(importlib.import_module, ("screens", "widgets")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            yield from (node for node in _classes(module.name) if node.__module__ == module.name)


def _scopes() -> Iterator[list[Binding]]:
    """Bindings that can be active together. A screen's panes are the widgets that its module imports."""
    apps = [node for node in nodes() if issubclass(node, App)]
    for node in nodes():
        kinds: list[type] = [node, *apps]
        if issubclass(node, WorkScreen):
            kinds += [Rows, *(pane for pane in _classes(node.__module__) if not issubclass(pane, Screen))]
        yield [binding for kind in kinds for binding in bindings_of(kind)]


def _key(typed: str) -> str | None:
    """Textual's name for a key, given as its character or by a name such as `Ctrl+O`."""
    if len(typed) == 1:
        return key_name(typed) if typed.isprintable() else None
    name = typed.strip().lower()
    if shifted := re.fullmatch(r"shift\+([a-z])", name):
        return shifted[1].upper()
    named = name.isascii() and _shown(name) != name
    known = named or name in NAMED_KEYS or re.fullmatch(r"alt\+[a-z0-9]", name)
    return name if known and len(name) > 1 else None


def _shown(key: str) -> str:
    character = key_to_character(REPLACED_KEYS.get(key, key))
    return character if character and character.isprintable() and character != " " else key


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}".lower(), value


def _checked(tables: dict[str, Any]) -> dict[str, str]:
    scopes = list(_scopes())
    ids = sorted({str(binding.id) for scope in scopes for binding in scope})
    keymap = {}
    for name, value in _flat(tables):
        if name not in ids:
            raise unknown("action", name, [i for i in ids if i.split(".")[0] == name.split(".")[0]] or ids)
        keys = []
        for typed in value if isinstance(value, list) and value else [value]:
            if not (key := isinstance(typed, str | int) and _key(str(typed))):
                raise UserError(f'{name}: {typed!r} is no key. Write "k", "ctrl+k", "f5" or ["k", "f5"].')
            if key in RESERVED:
                raise UserError(f"{name}: {key} is kept for moving between panes and for quitting.")
            keys.append(key)
        keymap[name] = ",".join(keys)
    for scope in scopes:
        for own, other in ((own, other) for own in scope if own.id in keymap for other in scope):
            new = set(keymap[str(own.id)].split(",")) - set(own.key.split(","))
            if own.id != other.id and (both := new & set(keymap.get(str(other.id), other.key).split(","))):
                raise UserError(f"{own.id} and {other.id} would share the key {_shown(min(both))}.")
    return keymap


def keymap() -> dict[str, str]:
    """The user's keys by binding id. A bad file is refused whole, since half a swap would lose a key."""
    if not (path := keys_file()).exists():
        return {}
    from workbench.files.tables.text import read_toml

    tables = read_toml(path)
    try:
        return _checked(tables)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def listing(own: dict[str, str]) -> list[dict[str, Any]]:
    """Each action's id, its keys with the user's `own` in place, and what it does."""
    bindings = {str(binding.id): binding for scope in _scopes() for binding in scope}
    return [
        {"id": name, "keys": [*map(_shown, own.get(name, b.key).split(","))], "action": label(b)}
        for name, b in sorted(bindings.items(), key=lambda entry: entry[0].split(".")[0])
    ]
