"""Which fields of a dataset to measure by default."""

from collections import Counter
from statistics import fmean

from workbench.corpus.layouts import SIDES, Part
from workbench.corpus.messages import PROSE_WORDS, TOOL
from workbench.corpus.words import words_in

TEXT_FIELDS = {
    *("instruction", "input", "context", "output", "response", "text", "prompt", "completion", "question"),
    *("answer", "query", "content", "system", "system_prompt", "user", "assistant", *SIDES),
}
REASONING_FIELDS = {"reasoning", "reasoning_content", "thinking", "thought", "thoughts", "chain_of_thought"}
NEARLY_ALL = 0.98


def default_fields(
    names: list[str], roles: set[str], sample: list[list[Part]], spoken: set[str]
) -> tuple[list[str], set[str]]:
    """The fields to measure, and those left out because they only repeat others.

    Those measured are the chat roles but for tool calls, the `spoken` fields, and the columns with a usual
    name for text. So is any other column of prose, unless a conversation holds both question and answer.
    """
    texts: dict[str, list[str]] = {name: [] for name in names}
    for row in sample:
        for name, text in row:
            texts[name].append(text)
    words = {
        name: fmean(0 if text[0] in "[{" else len(text[:999].split()) for text in found) if found else 0
        for name, found in texts.items()
    }
    has_answers = 2 * sum(_is_answered(row, roles) for row in sample) > len(sample)
    chosen = [
        name
        for name in names
        if name in (roles - {TOOL}) | spoken
        or name.rpartition(".")[2] in TEXT_FIELDS
        or (
            words[name] >= PROSE_WORDS and name not in roles and (not has_answers or name in REASONING_FIELDS)
        )
    ] or [max(names, key=words.__getitem__)]
    repeating = set()
    # The longest goes first; of two alike, the later.
    for name in reversed(sorted(chosen, key=words.__getitem__)):  # noqa: C413
        if name not in roles and name not in SIDES and _repeats(name, set(chosen) - {name}, sample):
            chosen.remove(name)
            repeating.add(name)
    return chosen, repeating


def _is_answered(row: list[Part], roles: set[str]) -> bool:
    names = {name for name, _ in row}
    spoken = names & roles
    return bool(spoken - {"system", "user"} or ("user" in spoken and not names.isdisjoint(SIDES)))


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
