"""Finding a list's terms in text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from workbench.corpus.person_rule import PersonRule

WORD = re.compile(r"\w+")
GAP = "[ \t\u00a0‐‑–-]+"
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")
"""Scripts that put no spaces between words, so that a term in them has no boundary."""

EXCLUDED = "in an excluded phrase"
NOT_PEOPLE = "not about people"


class Hit(NamedTuple):
    """One occurrence of a term. `skipped` says why it is no mention, and is empty if it is one."""

    start: int
    end: int
    term: str
    skipped: str


def canonical(term: str) -> str:
    """What two spellings of a term share: case, hyphens and curly apostrophes make no difference."""
    return term.casefold() if term.isalpha() else re.sub(GAP, " ", term.casefold().replace("’", "'")).strip()


def literal(text: str) -> str:
    """An expression for exactly this text, which both Python and RE2 accept."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def _spelled(term: str) -> str:
    pieces = re.split(GAP, term.replace("’", "'"))
    return GAP.join(map(literal, pieces)).replace("\\'", "['’]")


def _expression(terms: Iterable[str]) -> re.Pattern[str]:
    ordered = sorted(terms, key=lambda term: (-len(term), term))
    spaced = "|".join(_spelled(term) for term in ordered if not UNSPACED.search(term))
    options = [_spelled(term) for term in ordered if UNSPACED.search(term)]
    if spaced:
        options.append(rf"(?<!\w)(?:{spaced})(?!\w)")
    return re.compile("|".join(options) or "(?!)", re.IGNORECASE)


def prefilter(terms: Iterable[str]) -> str:
    """An RE2 expression that every text with one of the terms matches, and few others do."""

    def edge(character: str) -> str:
        return r"\b" if character.isascii() and character.isalnum() else ""

    return "(?i)" + ("|".join(edge(term[0]) + _spelled(term) + edge(term[-1]) for term in terms) or r"\b\B")


class Matcher:
    """Finds terms as whole words, in any letter case. Where two overlap, the longer wins."""

    def __init__(
        self, terms: Iterable[str], exclude: Iterable[str] = (), rule: PersonRule | None = None
    ) -> None:
        self._terms = {canonical(term): term for term in terms}
        self._found: dict[str, str] = {}
        self._expression = _expression(self._terms.values())
        self._rule = rule
        self._ambiguous = {self._terms.get(canonical(word)) for word in rule.ambiguous} if rule else set()
        phrases = [
            phrase
            for phrase in (*exclude, *(rule.exclude if rule else ()))
            if self._expression.search(phrase)
        ]
        self._exclude = _expression(phrases) if phrases else None

    def find(self, text: str) -> list[Hit]:
        hits = []
        excluded = [match.span() for match in self._exclude.finditer(text)] if self._exclude else ()
        for match in self._expression.finditer(text):
            start, end = match.span()
            term = self._found.get(match[0]) or self._term(match[0])
            skipped = ""
            if excluded and any(left <= start and end <= right for left, right in excluded):
                skipped = EXCLUDED
            elif self._rule and term in self._ambiguous:
                skipped = "" if self._rule.describes_people(term.lower(), text, start, end) else NOT_PEOPLE
            hits.append(Hit(start, end, term, skipped))
        return hits

    def _term(self, spelling: str) -> str:
        # Python's idea of ignoring case is a little wider than case folding: it takes İ for i.
        term = self._terms.get(canonical(spelling)) or next(
            term for term in self._terms.values() if _expression([term]).fullmatch(spelling)
        )
        self._found[spelling] = term
        return term
