"""What this user has allowed on this machine.

A session may come from someone else. So what it names is not downloaded, loaded or given a key until the
user has typed that name, or agreed to it. The record is kept in the user's own folder, never in a session.
"""

import hashlib
import shlex
from collections.abc import Mapping
from pathlib import Path

from workbench.errors import SHOWN, UserError
from workbench.files import data_folder, replacing

_unrecorded: set[str] = set()
"""What a full or read-only home folder could not take. It is allowed until this process ends."""


class NeedsConsent(UserError):
    """`asked` maps each name that is not yet allowed to what would happen, as in "download X from Y"."""

    def __init__(self, asked: Mapping[str, str]) -> None:
        super().__init__(asked)
        self.asked = dict(asked)

    @property
    def question(self) -> str:
        return f"This session would {', and '.join(self.asked.values())}."

    def __str__(self) -> str:
        command = shlex.join(["bias-workbench", "allow", "--", *self.asked])
        return f"{self.question} You have not allowed that on this machine. To allow it, run: {command}"


def _encoded(name: str) -> bytes:
    return name.encode(errors="backslashreplace")


def _record(name: str) -> Path:
    """A file for each name, so that processes need no lock."""
    return data_folder("allowed") / hashlib.sha256(_encoded(name)).hexdigest()


def allow(*names: str) -> None:
    """Let any session use these on this machine: models, Hub datasets, or whatever else was asked about."""
    for name in names:
        try:
            with replacing(_record(name), secret=True) as draft:
                draft.write_bytes(_encoded(name))
        except SHOWN:
            _unrecorded.add(name)


def is_allowed(name: str) -> bool:
    try:
        return name in _unrecorded or _record(name).exists()
    except SHOWN:
        return False


def require(needs: Mapping[str, str]) -> None:
    """Raise `NeedsConsent` for those of `needs` that the user has not allowed."""
    if asked := {name: effect for name, effect in needs.items() if not is_allowed(name)}:
        raise NeedsConsent(asked)
