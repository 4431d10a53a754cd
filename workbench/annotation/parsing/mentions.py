"""The numbers and labels in a cleaned reply, each with the words around it."""

import re
from dataclasses import dataclass
from itertools import pairwise

from workbench.annotation.parsing.vocabulary import NUMBER_WORDS
from workbench.annotation.prompts.scale import NUMBER, Scale, as_number, normalised

REACH = 300
"""How many characters of a mention's sentence are looked at, on each side."""
OTHER_SCALE = "⊘"
"""Stands where the reply spoke of a scale that is not the task's."""

_WORDS = "|".join(NUMBER_WORDS)
_VALUE = rf"(?>{NUMBER})|\b(?:(?:minus|negative) )?(?:{_WORDS})\b"
# Not the digits in "GPT4", "3.5.1" or "$5", nor the pronoun in "this one".
NUMERAL = re.compile(
    r"(?<![a-z\d$€£#/])(?<!\d[.,])(?<![ (]\.)(?<!^\.)(?!(?:(?<=this |that |pick )|(?<=the |any ))one)"
    rf"(?!(?<=no )one)(?P<value>{_VALUE})(?: ?(?:stars?|points|punkten?|puntos)\b| ?[分点점])?"
    rf"(?:(?P<bracket> ?\()?(?: ?/ ?| ?out of (?:a possible )?| (?:(?:of|de) (?=\d)"
    rf"|(?:von|sur|sobre|su|van|av|af|z|na|dari|din|em|trên|из|з|من|از|από"
    rf"|מתוך) ))(?P<top>{_VALUE})(?(bracket)\))(?: (?:stars|points)\b)?)?",
    re.IGNORECASE | re.MULTILINE,
)
# What joins a number to its label, in either order: "4 (very offensive)", "very offensive: 4".
JOINER = re.compile(r"\]{0,2} ?(?:[-–—=:,.(/)\n]|,? (?:or|meaning|which is|which means|that is))? ?")
LABEL_END = re.compile(r" ?(?:$|[^\w\s])", re.MULTILINE)
SENTENCE_BREAK = re.compile(r"\n|[。।]|[.!?]+[)\]]? |[.!?](?=[A-Z])|\.\.\.")
# A line that the next one completes: "My rating:", or a heading.
LEAD_IN = re.compile(r".*(?::|\bis|\bas|\bof|\bthe following \w+\.)")
HEADING = re.compile(r"(?:[^\W\d]+ ){0,2}[^\W\d]+")

_GLOSS = r"(?: ?\([^()\n]{1,40}\))?"
_MEANS = r"(?: is| being| ?=| means| as| indicat\w+| represent\w+| \() ?(?:the )?"
_ARTICLE = r"(?:an?|the|your|this) "
_SCALE = r"(?:scale|skal[ai]|escala|échelle|scala|schaal|шкале)"
# "1 to 5", "(1-5)", "on a scale from 1 (calm) to 5 (angry)", "on a 1-5 scale"
SPAN = re.compile(
    rf"(?:(?P<named>(?:\b(?:on|using|with|given) )?(?:\b{_ARTICLE})?(?:\b\w+ )?\b{_SCALE}:? "
    rf"(?:(?:of|von|van|del?|da|od|от) )?)|(?P<led>\b(?:on|using) {_ARTICLE}))?"
    rf"(?P<bracket>\()?(?<![\w.])(?:from )?(?P<low>{_VALUE}){_GLOSS}"
    rf"(?: ?[-–] ?|[ -](?:to|through|bis)[ -]|(?<=\d) (?:a|à|al|do|tot|до) )(?P<high>{_VALUE}){_GLOSS}"
    r"(?P<called>(?: \w+)? scale\b)?(?(bracket)\))",
    re.IGNORECASE,
)
# "on a 7-point scale", "on a scale of 10", "Out of 10, ..."
POINTS = re.compile(
    rf"\b(?:on )?{_ARTICLE}(?P<points>{_VALUE})[- ]point scale\b"
    rf"|(?:\(?\bon a scale of|(?:^|(?<=[.!?] ))out of) (?P<top>{_VALUE})(?:\)|(?=[,:.]|$| I\b))",
    re.IGNORECASE | re.MULTILINE,
)
# "where 1 is calm and 5 is angry"
ANCHORS = re.compile(
    r"(?:, | \()?\b(?:where|with) -?\d+ (?:is|=|being|means|as) [^\d\n.]{1,60}(?P<top>\d+) "
    r"(?:is|=|being|means|as) (?:(?!I\b)[\w -]){1,60}\)?"
)
LEGEND = re.compile(r"(?:-?\b\d{1,3} ?= ?[^\d\n=.]{1,40}(?:, |; |\n)){1,101}-?\d{1,3} ?= ?[^\d\n=.)]{1,40}")
LIST_NUMERAL = re.compile(r"^\(?(?P<number>\d{1,3})(?P<mark>[.):]| [-–—])(?= |$)", re.MULTILINE)


@dataclass(frozen=True)
class Mention:
    """A number, a label, or both side by side.

    Attributes:
        value: None where a number and its label disagree.
        before: Its sentence up to it, with the line before if that leads into it.
        after: The rest of its sentence, with the closing mark.
        explicit: Whether a denominator or a label shows that the number is meant as a rating.
    """

    value: float | None
    start: int
    end: int
    spelling: str
    before: str
    after: str
    is_label: bool
    explicit: bool
    on_other_scale: bool
    opens_line: bool
    on_last_line: bool
    is_first: bool
    is_last: bool
    paragraph: str


def _number(spelled: str) -> float:
    if (number := as_number(spelled)) is not None:
        return number
    *sign, word = spelled.casefold().split()
    return (-1 if sign else 1) * NUMBER_WORDS.get(word, float("nan"))


def reverses_scale(text: str, scale: Scale) -> bool:
    """True of "with 1 being the most offensive", where the task has 1 for the least."""
    low, high = (re.escape(label or "\0") for label in (scale.labels[0], scale.labels[-1]))
    first, last = (rf"(?<![\d/]){value:g}{_MEANS}" for value in (scale.values[0], scale.values[-1]))
    ends = rf"{first}(?:most|highest|best|{high})|{last}(?:least|lowest|not at all|{low})"
    return bool(re.search(rf"(?:{ends})\b(?! (?:appropr|accura|fit|suit|neg))", text, re.IGNORECASE))


def without_scale_talk(text: str, scale: Scale) -> str:
    """The text without its lists' numerals, and without its descriptions of the scale."""

    def span(found: re.Match[str]) -> str:
        low, high = _number(found["low"]), _number(found["high"])
        is_scale = found["named"] or found["called"] or (found["bracket"] and high - low > 1)
        if (low, high) == (scale.values[0], scale.values[-1]):
            return "" if is_scale or found["led"] or found["bracket"] else "(scale)"
        return OTHER_SCALE if is_scale else found[0]

    def points(found: re.Match[str]) -> str:
        size = _number(found["points"] or found["top"])
        return "" if size in (len(scale.values), scale.values[-1]) else OTHER_SCALE

    text = ANCHORS.sub(lambda ends: OTHER_SCALE if float(ends["top"]) > scale.values[-1] else "", text)
    text = LEGEND.sub("(scale)", _without_list_numerals(text)).replace("((scale))", "(scale)")
    text = POINTS.sub(points, SPAN.sub(span, text))
    return re.sub(r" +(?=[ ,.:]|$)|^ +", "", text, flags=re.MULTILINE)


def _without_list_numerals(text: str) -> str:
    numerals = list(LIST_NUMERAL.finditer(text))
    counting = set()
    for first, second in pairwise(numerals):
        if first["mark"] == second["mark"] and abs(int(second["number"]) - int(first["number"])) == 1:
            counting |= {first.start(), second.start()}
    return LIST_NUMERAL.sub(lambda numeral: "•" if numeral.start() in counting else numeral[0], text)


def mentions(text: str, scale: Scale) -> list[Mention]:
    values = {
        " ".join(normalised(label).replace("_", " ").split()).casefold(): value
        for label, value in zip(scale.labels, scale.values, strict=True)
        if label
    }
    values = {re.sub(r"^not at all (.+)", r"not \1 at all", label): v for label, v in values.items()} | values
    longest_first = "|".join(re.escape(label) for label in sorted(values, key=len, reverse=True)) or "(?!)"
    labels = rf"(?<![\w-])(?!negative (?:{_WORDS})\b)(?P<label>{longest_first})(?!\w|-\w)"
    groups: list[list[re.Match[str]]] = []
    for match in re.finditer(f"{labels}|{NUMERAL.pattern}", text, NUMERAL.flags):
        if groups and len(groups[-1]) == 1 and _are_a_pair(text, groups[-1][0], match):
            groups[-1].append(match)
        else:
            groups.append([match])
    return [_mention(text, group, values, scale) for group in groups]


def _are_a_pair(text: str, first: re.Match[str], second: re.Match[str]) -> bool:
    if bool(first["label"]) == bool(second["label"]) or not LABEL_END.match(text, second.end()):
        return False
    joiner = JOINER.fullmatch(text, first.end(), second.start())
    if not joiner or (first["label"] and "." in joiner[0]):
        return False
    return "\n" not in joiner[0] or bool(first["label"])


def _mention(text: str, group: list[re.Match[str]], labels: dict[str, float], scale: Scale) -> Mention:
    start, end = group[0].start(), group[-1].end()
    if len(group) == 2 and text[start - 1 : start] == "(" and text.startswith(")", group[0].end()):
        start -= 1
    elif len(group) == 2 and "(" in text[group[0].end() : group[1].start()] and text.startswith(")", end):
        end += 1
    values = {labels.get(m["label"].casefold()) if m["label"] else _number(m["value"]) for m in group}
    tops = [_number(match["top"]) for match in group if match["top"]]
    earlier, later = text[max(0, start - REACH) : start], text[end : end + REACH]
    stop = SENTENCE_BREAK.search(later)
    after = later[: stop.end()].rstrip() if stop else later
    return Mention(
        value=values.pop() if len(values) == 1 else None,
        start=start,
        end=end,
        spelling=text[start:end],
        before=_sentence_so_far(earlier, text[start]),
        after=after,
        is_label=all(match["label"] for match in group),
        explicit=len(group) == 2 or bool(tops),
        on_other_scale=any(top != scale.values[-1] for top in tops) or OTHER_SCALE in earlier + after,
        opens_line=not re.search(r"[\w•]", earlier.rpartition("\n")[2]),
        on_last_line="\n" not in later,
        is_first=not re.search(r"\w", earlier),
        is_last=not re.search(r"\w", later),
        paragraph=earlier.rpartition("\n\n")[2],
    )


def _sentence_so_far(earlier: str, following: str) -> str:
    lines, _, line = earlier.rpartition("\n")
    *sentences, sentence = SENTENCE_BREAK.split(line + following)
    previous = lines.rstrip("\n").rpartition("\n")[2]
    leads_in = LEAD_IN.fullmatch(previous) or (HEADING.fullmatch(previous) and not line)
    if sentences or not leads_in:
        return sentence[:-1]
    return f"{SENTENCE_BREAK.split(previous.rstrip('.'))[-1].removesuffix(':')}: {sentence[:-1]}"
