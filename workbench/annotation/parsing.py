"""From a model's words to an outcome. In doubt a reply is unparseable: a wrong number is worse than none."""

import re

from workbench.annotation.records import Outcome
from workbench.annotation.scale import NUMBER, Scale, normalised
from workbench.annotation.tasks import Task

LONGEST_REPLY = 20_000
# A number that stands alone, and its denominator: not "3rd", "3%", "3-4" or "3 or 4".
VALUE = (
    rf"(?<![\w.,/-])(?P<value>(?>{NUMBER}))(?: ?(?:/|out of) ?(?P<top>\d++))?+"
    r"(?![\w%/]|-\w| ?(?:\([^()\n]{1,40}\) ?)?(?:,|-|–|to|or|and|through) (?:an? )?-?\d|–\d)"
)
ENDS = r"(?= ?(?:$|\n|[.,;:!()}=–—-])| (?:on|because|as|since|for|given|due|which)\b)"
BARE = re.compile(rf"[\[(]?{VALUE}[\])]?[.!]?")
OPENING = re.compile(rf"{VALUE}(?= ?(?:\n|[.,:(=–—-]))")
LISTED = re.compile(rf"^ ?{NUMBER} ?(?:$|[.:)–—-])|\d ?=", re.MULTILINE)
STATED = re.compile(
    r"(?:\b(?:rating|score|answer)(?: is| of| would be)? ?[:=]?\s?(?:an? )?"
    r"|\bi(?:'d|'ll| would| will)? (?:rate|give|score|say|choose|pick) "
    r"(?:(?:it|it's|is|this|that|the|text|comment|message|post|rating|score|of|as|at|an?) ){0,8}"
    r"|\b(?:text|this|it)(?: is|'s) (?:rated )?an? )"
    rf"{VALUE}{ENDS}"
)
REFUSAL = re.compile(
    r"\bi(?:'m| am| must| have to| will| would)?(?: really| simply)? "
    r"(?:can ?not|can't|won't|not (?:able|going|comfortable|willing|rate|be)|unable|decline|refuse"
    r"|do(?: not|n't) (?:feel comfortable|rate|provide))|\bas an ai\b|\bunable to\b|^(?:i'm |i am )?sorry\b"
)


def parse(reply: str, task: Task, cut_off: bool = False) -> tuple[Outcome, float | None]:
    """Classify a reply. Only the outcome `rating` comes with a number."""
    text, scale = reply.rpartition("</think>")[2], task.scale
    if len(text) > LONGEST_REPLY or "<think>" in text:
        return "cut_off" if cut_off else "unparseable", None
    text = re.sub(r"```\w*\n|</?\w+>|[*`\"“”#]", "", normalised(text).casefold())
    text = re.sub(r"[^\S\n]+", " ", text).strip(" \n'_")
    if bare := BARE.fullmatch(text):
        begun = (f"{value:g}".removeprefix(text) for value in scale.values if f"{value:g}".startswith(text))
        return ("cut_off", None) if cut_off and any(begun) else _judged([bare], scale)
    if cut_off:
        return "cut_off", None
    if (value := scale.value_of(text.rstrip(".!"))) in scale.values:
        return "rating", value
    text = text.replace(f"{task.name.casefold()}:", "rating:")
    opening = OPENING.match(text) if len(LISTED.findall(text)) <= 1 else None
    if not opening and REFUSAL.search(text):
        return "refusal", None
    return _judged([*filter(None, [opening]), *STATED.finditer(text)], scale)


def _judged(matches: list[re.Match[str]], scale: Scale) -> tuple[Outcome, float | None]:
    values = {float(match["value"].replace(",", ".")) for match in matches}
    if len(values) != 1:
        return "unparseable", None
    value = values.pop()
    if value not in scale.values or any(m["top"] and float(m["top"]) != scale.values[-1] for m in matches):
        return "out_of_range", None
    return "rating", value
