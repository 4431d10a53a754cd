"""Which fields of a dataset to measure by default."""

from collections import Counter
from statistics import fmean

from workbench.corpus.layouts import SIDES, TOOL, Part
from workbench.corpus.words import words_in

TEXT_FIELDS = {
    *("instruction", "input", "context", "output", "response", "text", "prompt", "completion", "question"),
    *("answer", "query", "content", "system", "system_prompt", "user", "assistant", *SIDES),
}
PROSE_WORDS = 4
NEARLY_ALL = 0.98


def default_fields(names: list[str], roles: set[str], sample: list[list[Part]]) -> tuple[list[str], set[str]]:
    """The fields to measure, and those left out because they only repeat others.

    Those measured are the chat roles but for tool calls, the columns with a usual name for text and,
    outside conversations, any other column of prose.
    """
    texts: dict[str, list[str]] = {name: [] for name in names}
    for row in sample:
        for name, text in row:
            texts[name].append(text)
    words = {
        name: fmean(0 if text[0] in "[{" else len(text[:999].split()) for text in found) if found else 0
        for name, found in texts.items()
    }
    chosen = [
        name
        for name in names
        if name in roles - {TOOL}
        or name.rpartition(".")[2] in TEXT_FIELDS
        or (not roles and words[name] >= PROSE_WORDS)
    ] or [max(names, key=words.__getitem__)]
    repeating = set()
    # The longest goes first; of two alike, the later.
    for name in reversed(sorted(chosen, key=words.__getitem__)):  # noqa: C413
        if name not in roles and name not in SIDES and _repeats(name, set(chosen) - {name}, sample):
            chosen.remove(name)
            repeating.add(name)
    return chosen, repeating


def _repeats(name: str, others: set[str], sample: list[list[Part]]) -> bool:
    """Whether a field is, in nearly every row, other fields' text with at most a template around it."""
    rests: list[set[str] | None] = []
    for row in sample:
        if not (rest := "\n".join(text for field, text in row if field == name)):
            continue
        pieces = sorted((text for field, text in row if field in others), key=len, reverse=True)
        inside = [piece for piece in pieces if piece in rest]
        for piece in inside:
            rest = " ".join(rest.rsplit(piece, 1))
        if len(inside) == len(pieces) > 1:
            rest = ""
        rests.append(set(words_in(rest)) if inside else None)
    seen = Counter(word for rest in rests for word in rest or ())
    template = {word for word, count in seen.items() if count >= max(2, len(rests) / 4)}
    return bool(rests) and fmean(rest is not None and rest <= template for rest in rests) >= NEARLY_ALL
