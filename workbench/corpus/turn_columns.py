"""Plain columns that hold turns: a rendered chat template, or one message to a row beside its role.

One cell may look so by chance, as a task about a dialogue does. So a column's first rows decide for all.
"""

from collections import Counter

from workbench.corpus.fields import default_fields
from workbench.corpus.layouts import SIDES, Flattener, Part
from workbench.corpus.markers import turns_of
from workbench.corpus.messages import ROLE_KEYS, ROLES, TEXT_KEYS

SAMPLE_ROWS = 200
NEARLY_ALL = 0.95


class TurnColumns:
    def __init__(self, first_rows: list[list[Part]], flattener: Flattener) -> None:
        self._flattener = flattener
        sample = first_rows[:SAMPLE_ROWS]
        columns: dict[str, list[str]] = {}
        for row in sample:
            for name, text in row:
                columns.setdefault(name, []).append(text)
        self._role = next((name for name in ROLE_KEYS if _are_roles(columns.get(name, []))), None)
        self._message = next((name for name in TEXT_KEYS if name in columns and self._role), None)
        plain = columns.keys() - flattener.roles - set(SIDES)
        self._rendered = {name for name in plain if _are_rendered(columns[name])}
        if self._rendered:  # A template around the other columns' text would count it twice.
            self._rendered -= default_fields(list(columns), flattener.roles, sample, self._rendered)[1]
        # Cells that turn out to have no role keep their column's name, and are measured too.
        flattener.spoken |= self._rendered | ({self._message} if self._message else set())

    def applied(self, rows: list[list[Part]]) -> list[list[Part]]:
        """The rows, with roles in place of these columns."""
        return list(map(self._with_roles, rows)) if self._rendered or self._message else rows

    def _with_roles(self, row: list[Part]) -> list[Part]:
        speaker = dict(row).get(self._role or "")
        parts = []
        for name, text in row:
            if speaker and name == self._message:
                parts.append((self._flattener.role(speaker), text))
            elif name in self._rendered and (turns := turns_of(text)):
                parts += [(self._flattener.role(own), said) for own, said in turns]
            else:
                parts.append((name, text))
        return parts


def _are_roles(values: list[str]) -> bool:
    """A column of job titles may hold "assistant" and "developer", but hardly "user" too."""
    roles = Counter(ROLES.get(value.lower()) for value in values)
    return bool(roles["user"]) and roles[None] <= (1 - NEARLY_ALL) * len(values)


def _are_rendered(texts: list[str]) -> bool:
    return 2 * sum(bool(turns_of(text)) for text in texts) > len(texts)
