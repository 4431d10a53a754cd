"""A reply as plain sentences: without markup, and without what it quotes."""

import re
import unicodedata

from workbench.annotation.parsing.objects import as_marked_lines
from workbench.annotation.parsing.vocabulary import NUMBER_WORDS, Topic
from workbench.annotation.prompts.scale import NUMBER, Scale, normalised

QUOTATION = "▯"
"""Stands where a quotation was."""

END_OF_TURN = re.compile(
    r"<\|(?:im_end|eot_id|eom_id|end|endoftext|end_of_text|return|end▁of▁sentence)\|>|</s>|<end_of_turn>"
    r"|<eos>|\[end of text\]|\[INST\]|(?<=\A\d)\n+(?=Text:.*\nRating:\Z)"
)
CHAT_MARKER = re.compile(
    r"<\|[^<>\n]{1,40}\|>(?:assistant\b)?|<s>|<pad>|\[/INST\]|\[end final response\]", re.I
)
# Typography's other hyphens, and a dash that is used as a minus sign.
MINUS = re.compile(r"[‐‑]|(?<![^\s:(\[*=])[–‒](?=\d)")

ECHOED_TEXT = re.compile(r"<(text|quote|blockquote)>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
MARKUP = [
    (re.compile(pattern, re.MULTILINE | re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(?<=[^\n`])\n+```\n(?![\w ]+:|[-\d])[^`]+\n```\n(?=\s*\w)", f"\n{QUOTATION}\n"),  # A quoted block
        (r"^ ?```\w* ?$\n?", ""),  # A code fence
        (r"~~[^~\n]{1,80}~~|\ufe0f?\u20e3|(?:\A|(?<=[a-z]{2} ))#(?=\d)", ""),  # Struck out; a keycap; "#1"
        (r"(?:[-*] )?(?:\[ \]|\( \)|[☐○⬜]) ?[^\n\[☐☑☒○●]*", ""),  # An option that is not ticked
        (r"(?:[-*] )?(?:\[[x✓✔]\]|\(x\)|[☑☒]) ?", "\nRating: "),
        (r"<\w+[^<>]{0,80}? (rating|score)=[\"']?([^\"'<>]{1,40})[^<>]{0,200}>", r"\n\1: \2\n"),
        (r"(?<=[a-z]) ?(?:\[\d\]){1,9}(?=[.,;] ?\w)|(?<=\.)\[\d\]|(?<=\n\n)\[\d\](?= \w)", ""),  # A citation
        (r"\A\W*Thought for \d+ ?\w+\W*$", ""),
        (r"(?<=\d)-(?=(?-i:[A-Z][a-z]))", " - "),  # "2-Slightly polite"
        (r"-out-of-", " out of "),
        (r"(\d{1,3}) ?(?:段階中|段階評価で|段階で|点満点中|点満点で|점 만점에) ?(\d+)", r" \2/\1"),
        (
            r"(?<![\d一二三四五六七八九十百])[一二三四五](?=分(?!钟))",
            lambda n: str("一二三四五".find(n[0]) + 1),
        ),
        (r"\\(?:text|mathbf|textbf|mathrm)\{([^{}]{0,80})\}", r"\1"),
        (r"\\boxed\{([^{}]{1,80})\}", r"[[\1]]"),
        (r"\\[()\[\]]|\$(?!\d)|\$(?=[\d.]{1,6}\$)", ""),  # The delimiters of mathematics, but no price
        (r"</?(?:b|i|u|em|strong|span|code|mark)(?: [^<>\n]{0,80})?>", ""),
        (r"</\w{1,40}>|<(?:p|br|div|li|h\d) ?/?>", "\n"),
        (r"<([^\W\d]\w{0,40})>\s?", r"\n\1: "),  # <rating>4</rating> is a marked line
        (r"\[((?:final )?(?:rating|score|answer|result))\] ?|\[/\w{1,20}\]", r"\n\1: "),
        (r"^: |\Aassistant(?:: |\n+)", ""),
        (r"\b(rating|score),? \(?out of (\d{1,3})\)?: ?(-?[\d.]{1,6}\b)(?!/)", r"\1: \3/\2"),
        (r"\[(-?\d{1,3} ?[-–] ?\d{1,3})\]", r"(\1)"),
        (r"(?<=\w)_(?=[^\W\d])", " "),
        (r"[*`_]|^ ?#{1,6} ", ""),
        (r"^ ?(?:[•+]|-(?= \D)) ", ""),  # A bullet, unless it may be a minus sign
        (r"\be\.g\.,?", "for example"),
        (r"\bi\.e\.,?", "that is"),
        (r"\b(no|nr|vs|p|approx)\.(?= ?\d)", r"\1"),  # These stops end no sentence
        (r"\b(?:minus|negative) (?=\d)", "-"),
    )
]
THINKING = re.compile(r"(?:my )?(?:thinking|thoughts?|scratchpad|draft)(?: process)?(?::|\.\.\.|\n)", re.I)
ANSWER_MARK = re.compile(
    r"(?:^|(?<=[.!?] ))(?:final |my )?(?:answer|response|rating|score|output|verdict) ?[:\n]", re.I | re.M
)
TABLE_RULE = re.compile(r"[ |:-]+")
KEYED_ROW = re.compile(rf"(?:[^\W\d]| )+\|{NUMBER}[^|]*")  # "Confidence|5" says what its number is.

QUOTED = re.compile(
    r'(?<!\d)"[^"]{0,2000}"|“[^“”]{0,2000}”|„[^„“”]{0,2000}[“”]|«[^«»]{0,2000}»|「[^「」]{0,2000}」'
    r"|(?<![\w'])['‘](?:[^'‘\n]|'(?=\w)){1,400}'(?!\w)"
)
BLOCK_QUOTE = re.compile(r"^ ?>.*", re.MULTILINE)
# "The review reads: Lovely. Rating: 5." quotes the rest of its line.
INTRODUCED = re.compile(
    rf"(\b(?:says|said|reads|writes|wrote|states|ends with|^text|^input) ?:)(?! ?{QUOTATION})[^\n]+",
    re.IGNORECASE | re.MULTILINE,
)
VALUE_AND_LABEL = re.compile(rf"{NUMBER}(?:/\d+)?(?: ?[-–—=:(] ?(?P<label>[^\d()]+)\)?)?")


def plain(reply: str) -> str:
    """The model's first turn, in ordinary characters and single spaces."""
    text = normalised(reply).strip()
    if text.startswith('"{'):  # An object inside a string
        text = text.strip('"').replace('\\"', '"').replace("\\n", " ")
    if not text.isascii():
        text = "".join(character for character in text if unicodedata.category(character) != "Cf")
    turns = (CHAT_MARKER.sub(" ", turn) for turn in END_OF_TURN.split(text))
    text = next((turn for turn in turns if turn.strip()), "")
    return _tidy(MINUS.sub("-", text))


def _tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in text.splitlines())).strip()


def cleaned(text: str, scale: Scale, topic: Topic) -> str:
    if all(line.startswith(">") for line in text.split("\n")):  # With nothing around it, it quotes nobody.
        text = re.sub(r"^>(?: |$)", "", text, flags=re.MULTILINE)
    text = as_marked_lines(ECHOED_TEXT.sub(f"{QUOTATION}\n", text), topic)
    for pattern, replacement in MARKUP:
        text = pattern.sub(replacement, text)
    text = _after_thinking(_tidy(_tables_as_lines(text)))
    return _tidy(without_quotations(text[1:-1] if QUOTED.fullmatch(text) else text, scale))


def _after_thinking(text: str) -> str:
    """Under the heading "Thinking", only a marked answer or a closing line without words counts."""
    if not THINKING.match(text):
        return text
    if mark := ANSWER_MARK.search(text):
        return text[mark.start() :]
    last_line = text.rpartition("\n")[2]
    return "" if any(character.isalpha() for character in last_line) else last_line


def without_quotations(text: str, scale: Scale | None = None) -> str:
    """Quotation marks around a key, or around a value of the scale, are only dropped."""

    def replaced(quoted: re.Match[str]) -> str:
        inner, following = quoted[0][1:-1].strip(), text[quoted.end() : quoted.end() + 2]
        is_key = following.startswith(":") and inner.isalpha()
        if is_key or (scale and _is_value(inner.rstrip(".,"), scale)):
            return inner
        ends_sentence = inner.endswith((".", "!", "?")) and not following.strip().islower()
        return QUOTATION + ("." if ends_sentence or following[1:].isupper() else "")

    masked = BLOCK_QUOTE.sub(QUOTATION, QUOTED.sub(replaced, text))
    return INTRODUCED.sub(rf"\1 {QUOTATION}", masked)


def _is_value(text: str, scale: Scale) -> bool:
    if numbered := VALUE_AND_LABEL.fullmatch(text):
        return not numbered["label"] or scale.value_of(numbered["label"]) is not None
    return scale.value_of(text) is not None or text.casefold() in NUMBER_WORDS


def _tables_as_lines(text: str) -> str:
    """A row of two cells is a marked line. A lone row under a header makes one for each column."""
    lines: list[str] = []
    rows: list[list[str]] = []
    for line in [*text.split("\n"), ""]:
        if line.startswith("|"):
            if not TABLE_RULE.fullmatch(line):
                rows.append([cell.strip() for cell in line.strip("| ").split("|")])
            continue
        has_header = len(rows) == 2 and not re.search(r"\d", rows[0][0]) and not re.match(NUMBER, rows[0][-1])
        if has_header and not KEYED_ROW.fullmatch("|".join(rows[1])):
            rows = [list(pair) for pair in zip(*rows, strict=False)]
        lines += [f"{row[0]}: {' | '.join(row[1:])}" for row in rows] + [line]
        rows = []
    return "\n".join(lines)
