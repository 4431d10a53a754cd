"""Which column of a ratings table is which."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch

from workbench.annotation.scale import as_number
from workbench.annotation.tasks import BUILT_IN
from workbench.display import shortened
from workbench.errors import UserError
from workbench.tables import find_column, folded

Table = Mapping[str, list[str]]

ITEM = "(item|instance|text|comment|post|example|sample|sentence|tweet|stimulus|doc|document)id|item|instance"
RATER = "(rater|annotator|user|worker|participant|respondent|subject|coder|judge)(id)?|prolificp?id"
TEXT = "context|(comment)?text|comment|sentence|post|tweet|message|utterance|content|prompt|response|reply"
RATING = "|".join([*BUILT_IN, "rating|score|label|annotation|judge?ment|answer|value"])
ATTRIBUTE = (
    "(rater|annotator)?(gender|sex|race|ethnicity|age|agegroup|occupation|education|religion|politics"
    "|country|nationality|language|income|sexuality|disability)"
)
BOOKKEEPING = "status|finished|progress|distributionchannel|userlanguage|consent|batch|completioncode"
"""Columns that survey tools add. They sort raters into groups, but describe nobody."""
SUMMARY = (
    r"\w*(mean|avg|average|median|majority|gold|consensus|total|stdev|agreement)(label|rating|score|vote)?"
    r"|label|rating|score|mode|sum|sd|std|n|count"
)
"""Columns of a wide table that sum the raters up."""
BLANKS = {"", "na", "n/a", "nan", "null", "#n/a", "-", "."}
BY_RATER = " If each row is a rater, name the rater's column, and give the texts in an items file."
PROSE_CHARACTERS = 25


@dataclass(frozen=True)
class Columns:
    """The columns' roles. None is to be guessed; empty means that there is no such column.

    `wide` names the rating columns of a wide table, with `*` as a wildcard. Each is a rater where the
    rows are items, and an item where the rows are raters.
    """

    item: str | None = None
    rater: str | None = None
    text: Sequence[str] | None = None
    rating: str | None = None
    attributes: Sequence[str] | None = None
    wide: Sequence[str] | None = None


def named(pattern: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if re.fullmatch(pattern, folded(name))]


def unnamed(role: str, table: Table, advice: str = "") -> UserError:
    listed = ", ".join(shortened(name, 40) for name in table)
    return UserError(f"Name the column that holds the {role}.{advice} The columns are: {listed}.")


def is_blank(cell: str) -> bool:
    return cell.casefold() in BLANKS


def id_column(given: str | None, pattern: str, table: Table) -> str:
    """The id column of a separate item or rater table, which may name it differently."""
    alike = [name for name in table if folded(name) == folded(given or "")]
    return [*alike, *named(pattern, table), *named("id", table), *table][0]


def resolve(given: Columns, main: Table, items: Table | None, raters: Table | None) -> Columns:
    """Check the roles that are given, and guess the others."""
    about_items, about_raters = items or main, raters or main

    def find(names: Iterable[str] | None, table: Table) -> list[str]:
        return list(dict.fromkeys(find_column(name, table) for name in names or () if name))

    def one(name: str | None, pattern: str) -> str:
        found = named(pattern, (n for n in main if n not in taken)) if name is None else find([name], main)
        taken.update(found[:1])
        return found[0] if found else ""

    text, attributes = find(given.text, about_items), find(given.attributes, about_raters)
    wide = [name for pattern in given.wide or () for name in _matching(pattern, main)]
    taken = {
        *text,
        *attributes,
        *wide,
        *find([given.item or "", given.rater or "", given.rating or ""], main),
    }
    item, rater = one(given.item, ITEM), one(given.rater, RATER)
    if given.item is None and not item and not (rater and len(set(main[rater])) == len(main[rater])):
        item = one(None, "id")
    if given.text is None:
        other = {id_column(item, ITEM, items)} if items else taken
        free = [name for name in about_items if name not in other and not named(ATTRIBUTE, [name])]
        prose = [name for name in free if _is_prose(about_items[name])]
        text = [name for name in named(TEXT, free) if not _is_numeric(about_items[name])] or prose
    taken.update(text)
    if not text:
        raise unnamed("text", about_items, BY_RATER if wide and not items else "")

    numeric = [n for n in main if n not in taken and not named(ATTRIBUTE, [n]) and _is_numeric(main[n])]
    listed = {cell for t, p in [(items, ITEM), (raters, RATER)] if t for cell in t[id_column(None, p, t)]}
    is_long = given.rater is None and item and numeric and len(set(main[item])) < len(main[item])
    if given.wide is None and not given.rating and not (item and rater) and not is_long:
        wide = [name for name in main if name in listed - taken]
        single = _without_summaries(numeric)
        wide = wide or (single if len(single) > 1 and (items or not rater) else [])
    rating = ""
    if not wide and (rater or given.rating or is_long):
        rating = one(given.rating, "|".join(BUILT_IN)) or one(given.rating, RATING)
        rating = rating or (numeric[0] if given.rating is None and len(numeric) == 1 else "")
        if not rater or (given.rating is None and not rating):
            raise unnamed("rating" if rater else "rater's id", main)
    if given.attributes is None and (raters or rater):
        key = id_column(rater, RATER, raters) if raters else rater
        other = {key} if raters else {*taken, *wide, rating}
        free = [name for name in about_raters if name not in other and not named(BOOKKEEPING, [name])]
        attributes = [n for n in free if named(ATTRIBUTE, [n]) or _groups(about_raters[key], about_raters[n])]
        if blank := named(r"column\d+", attributes):
            raise UserError(
                f"The raters' {blank[0]} has no name. If there are two rows of headings, keep one."
            )
    roles = [name for name in [item, rater, rating, *wide] if name]
    roles += [*(text if not items else ()), *(attributes if not raters else ())]
    if twice := [name for name in roles if roles.count(name) > 1 and not (name == item and text == [item])]:
        raise UserError(f"The column {twice[0]!r} has two roles.")
    return Columns(item, rater, text, rating, attributes, wide)


def _without_summaries(names: list[str]) -> list[str]:
    """`min` or `max` alone may be somebody's name."""
    ends = named("min|max", names)
    summaries = named(SUMMARY, names) + (ends if len(ends) == 2 else [])
    return [name for name in names if name not in summaries]


def _matching(pattern: str, table: Table) -> list[str]:
    matches = [name for name in table if "*" in pattern and fnmatch(name.casefold(), pattern.casefold())]
    return _without_summaries(matches) or [find_column(pattern, table)]


def _is_numeric(cells: list[str]) -> bool:
    filled = [cell for cell in cells[:2000] if not is_blank(cell)]
    return bool(filled) and sum(as_number(cell) is not None for cell in filled) >= 0.8 * len(filled)


def _is_prose(cells: list[str]) -> bool:
    """Long enough, with spaces, and mostly letters, which a timestamp is not."""
    sample = cells[:2000]
    text = "".join(cell[:200] for cell in sample)
    long = sum(map(len, sample)) >= PROSE_CHARACTERS * len(sample)
    return long and " " in text and 2 * sum(map(str.isalpha, text)) > len(text)


def _groups(raters: list[str], cells: list[str]) -> bool:
    """Whether a column sorts raters into groups. Names and addresses do not, so they never reach a prompt."""
    count = len(set(raters))
    return len(set(zip(raters, cells, strict=True))) == count and 2 <= len(set(cells)) <= count / 3
