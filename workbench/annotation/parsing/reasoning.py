"""Telling what a model thought from what it answered."""

import re

_NAME = (
    r"(?:\w{1,12}[:_-])?(?:think(?:ing)?|thoughts?|reason(?:ing|s)?|analysis|reflection|scratch_?pad|draft"
    r"|monologue|deliberation|rationale|chain[_-]of[_-]thought|cot|plan(?:ning)?"
    r"|notes|internal|explanation|justification)(?:[_ -]process)?"
)
_OPENERS = (
    rf"<\|?{_NAME}(?: [^<>\n]{{0,80}})?(?<!/)\|?>",  # <think>, <seed:think>, <|thinking|>
    rf"[\[◁]{_NAME}[\]▷]",  # [THINK], ◁think▷
    rf"[<\[]\|?(?:begin|start)[_ ](?:of[_ ])?{_NAME}\|?[>\]]",  # <|begin_of_thought|>, [START THINKING]
)
_CLOSERS = (
    rf"<\|?/\|?{_NAME} ?\|?>",
    rf"[\[◁]/{_NAME}[\]▷]",
    rf"[<\[]\|?end[_ ](?:of[_ ])?{_NAME}\|?[>\]]",
)
TAG = re.compile(f"{'|'.join(_CLOSERS)}|(?P<opens>{'|'.join(_OPENERS)})", re.IGNORECASE)

# Formats in which one marker starts the reasoning and another the answer.
STARTS_REASONING = re.compile(
    r"<\|channel\|?>\s?(?:analysis|commentary|thought)|<\|inner_prefix\|>"
    r"|<details type=.reasoning|<summary>\W{0,4}(?:think|thought|reasoning)"
    r"|\A\s*(?:(?:assistant)?analysis(?=(?-i:[A-Z]))|thinking\.\.\.\n|here (?:is|are) my (?:thought process|"
    r"reasoning steps):)",
    re.IGNORECASE,
)
STARTS_ANSWER = re.compile(
    r"<\|channel\|>\s?final[^\n]{0,40}?<\|message\|>|assistant ?final(?! (?:answer|rating))|<channel\|>"
    r"|<\|inner_suffix\|>|\.\.\.done thinking\.|\[begin final response\]",
    re.IGNORECASE,
)
# These start the answer only after reasoning has started.
ENDS_REASONING = re.compile(r"here is my response:|</details>", re.IGNORECASE)
# [Reasoning] may be a heading, which the next heading ends.
HEADED = re.compile(rf"\[{_NAME}\][^\[]*+(?=\[(?:final )?(?:answer|rating|score|result)\])", re.IGNORECASE)
FENCED = re.compile(rf"```{_NAME}\n.*?(?:```|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL)
"""A code block that is labelled as reasoning, or a comment."""


def without_reasoning(reply: str) -> str | None:
    """What a reply says outside its reasoning. None if the reasoning never ends."""
    reply = reply.replace("&lt;", "<").replace("&gt;", ">")
    reply = HEADED.sub("", STARTS_ANSWER.split(reply)[-1])
    if STARTS_REASONING.search(reply):
        *reasoning, reply = ENDS_REASONING.split(reply)
        if not reasoning or STARTS_REASONING.search(reply):
            return None
    kept: list[str] = []
    position, open_kind = 0, None
    for tag in TAG.finditer(reply):
        if open_kind is None and tag["opens"]:
            kept.append(reply[position : tag.start()])
            open_kind = _kind(tag[0])
        elif not tag["opens"] and open_kind in (None, _kind(tag[0])):
            if open_kind is None:  # The chat template opened this block, so it holds all that came before.
                kept.clear()
            position, open_kind = tag.end(), None
    if open_kind:
        return None
    return FENCED.sub("\n", "\n".join([*kept, reply[position:]]))


def _kind(tag: str) -> str:
    """What a closing tag must share with the opening one. Models do close <think> with </thinking>."""
    words = re.findall(r"[a-z]+", tag.casefold())
    name = next(word for word in words if word not in ("begin", "start", "end", "of"))
    return "think" if name.startswith(("think", "thought")) else name


def closing(opening: str) -> str:
    """What ends the reasoning that the start of a reply leaves open. Empty if it leaves none open."""
    if without_reasoning(opening) is not None:
        return ""
    openers = [tag[0] for tag in TAG.finditer(opening) if tag["opens"]]
    if openers and (closer := _closer(openers[-1])):
        return f"\n{closer}\n\n"
    if "<|channel|>" in opening:
        return "<|end|><|start|>assistant<|channel|>final<|message|>"
    return "<channel|>" if "<|channel>" in opening else ""


def _closer(opener: str) -> str:
    if start := re.search("begin|start", opener, re.IGNORECASE):
        return opener.replace(start[0], "END" if start[0].isupper() else "end")
    return f"{opener[0]}/{opener[1:]}"
