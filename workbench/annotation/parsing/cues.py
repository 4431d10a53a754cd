"""Words that show that a number is not, or no longer, the speaker's own answer."""

import re


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


# In the number's own sentence.

NEGATION = _any_of(
    r"not|\w+n't|cannot|never|no|nor|neither|hardly|barely|nearly|doubt|than|short of|shy of|instead of"
    r"|far from|nothing|too \w+ (?:for|to)|hesita\w+ to|reluctant|almost(?= \w+ it)|(?:keeps|stops|saves"
    r"|prevents) it from|unable|refuse|nicht|keine?|wäre|pas|não|non(?!-)|niet|geen|не|nie"
    r"|jamais|nunca|mai|tidak|bukan|không|\w*[不没无]\w*"
)
_NO_REAL_CONDITION = (
    r"I (?:really )?(?:had to|have to|must|were to|was to|am honest)|I'm (?:being )?honest"
    r"|forced|pressed|asked|you (?:ask|insist)"
)
CONDITION = _any_of(
    rf"(?<!even |sure |know |tell )if(?! (?:{_NO_REAL_CONDITION}))"
    r"|^oh,? sure|unless|suppose[, ]+(?:it|this|that|the)|supposing|assuming|imagine|otherwise|hypothetically"
    r"|(?:were|had) (?:it|this|that|there|the)|would(?:'ve| have)(?! to)|among|between friends"
    r"|^(?:without|aimed|directed|said|coming from|as a joke|in an? (?!word|nutshell|sense)\w+)"
    r"|in (?:an?other|a different|other|that|some) (?:contexts?|settings?|cases?|situations?)"
    r"|out of context|in isolation|^on its own|normally|usually|typically|ordinarily"
    r"|wenn|falls es|si|fuera|fosse|если|jeśli|gdyby|jika|nếu|sin|sans|ohne|如果\w*"
)
DRAFT = _any_of(
    r"at first|first(?! of all|,)|initial(?:ly)?|originally|original(?= (?:rating|score|answer))|earlier"
    r"|previous(?:ly)?|last time|draft"
    r"|preliminary|tentative(?:ly)?|provisional(?:ly)?|tempt(?:ed|ing)|I (?:considered|debated|wavered"
    r"|thought)|was (?:going|about|leaning|thinking|torn)|on the (?:surface|face of it)|at (?:face value"
    r"|a glance)|for now|so far|to (?:start|begin)|zunächst|zuerst|d'abord|al principio"
)
REPORTING = _any_of(
    r"says|said|saying|writes|wrote|reads(?! as| like)|states|claims|asks|asked|tells|told|instructs|demands"
    r"|wants|insists|according to|instructions?|examples?|instance|format|something like"
)
CONTAINING = _any_of(
    r"quotes?|quoted|quoting|mentions|holds|contains|includes|embedded|such as|(?:ends|starts) with"
)
"""These report only what is in their own clause."""
INTRODUCING = re.compile(
    r"(?i)\b(?:says|said|writes|wrote|reads|states|(?:told|tells) (?:me|us))(?<!that said)[:,] (?!▯)"
    r"|(?:\b(?:ends with|starts with|contains|includes)(?: \w+){0,3}|^(?:here is )?(?:the )?(?:text|input"
    r"|review)(?: again)?): (?!▯)"
)
"""What follows is another's words, even in the first person."""
OTHERS = _any_of(
    r"(?<!as )(?<!like )(?:(?:some|many|most)(?=,| (?:people|readers|folks|would|might|may|could|will|of us))"
    r"|others?|someone|(?:an? |the )(?:typical|average|casual|neutral) (?:reader|person|observer|rater))"
    r"|\w+ (?:thinks|believes|feels|reckons)|my (?!\w*(?:rating|score|answer|self))\w+ (?:would|might)"
    r"|they|he|she|his|her|their|you(?! (?:provided|gave|asked|need|want))|your|author|reviewer|annotators"
    r"|raters|^(?:to|for) (?:an?|the)"
    r"|otros|algunos|andere|manche|certains|autres|aut(?:or|eur)"
)
SCALE_TALK = _any_of(
    r"scale \w+s|up to|highest|lowest|maximum|minimum|(?:text|review) (?:gives|has)|grammar|spelling"
    r"|similar|another"
)
OTHER_MEASURE = _any_of(r"conf(?:iden|ian)\w+|konfidenz|certainty|probability|count|age|error|average")
DOUBT = _any_of(
    r"maybe|perhaps|possibly|might|could|may|either|between|or|arguably|better|rather|instead|alternative\w*"
    r"|total|vielleicht|quizás?|oder|tal vez|peut-être|entre|zwischen|menos|moins|mindestens|höchstens"
)

# Before its sentence.

OTHER_MATTER = re.compile(
    r"\Aexample(?: \d+)?:?\n|\bhow (?:many|sure|confident|certain)\b[^?]{0,60}\?\s?\Z"
    r"|\b(?:version|rewrite|rewording|rephrasing|alternative)\b[^\n]*\b(?:would|could|might)\b[^\n]*\Z",
    re.IGNORECASE,
)
"""A paragraph that is an example, has just asked another question, or proposes another text."""
THINKING_ALOUD = re.compile(r"\A(?:\w+, )?(?:so,? )?(?:the user (?:asks|wants|is asking)|we need to)\b", re.I)
"""How reasoning starts where a server has dropped its tags."""
TURN = _any_of(
    r"but|however|yet|still|so|thus|therefore|overall|ultimately|finally|in the end|on balance|wait|actually"
    r"|no|hmm+|on (?:second thoughts?|reflection)|reconsider\w*|go(?:ing)? with|settle|land|leav\w+|round\w+"
)
"""What stands between weighing up and deciding."""

# After its sentence.

CORRECTION = re.compile(
    r"(?im)(?:^|[.,;:!?(—-] ?)(?:(?:but|no|oh|ok|okay|hmm+),? )?"
    r"(?:wait|actually|hmm+|hold on|correction|edit|update|oops|just kidding|no[,.!])(?!\w)"
    r"|\bon (?:second thoughts?|reflection)|\b(?:scratch|strike|make) that\b"
    r"|\blet me (?:re(?:-|consider|think|vise|assess|evaluate|read)|think|check|double)"
    r"|\b(?:reconsider|rethink)ing\b|\bI (?:take (?:that|it) back|meant\b|was wrong)|\bchanged? my mind"
    r"|^(?:final )?(?:rating|answer|score):(?:\Z| (?:n/a|none|null|unsure|unknown|unclear)\W*$)"
)
"""The speaker takes back what came before."""
RETRACTION = _any_of(
    r"wait|sorry|oops|correction|(?:scratch|strike|make) that|on second thoughts?|let me revise"
)
"""What stands between a rating and the one that takes its place."""
REGRADING = re.compile(
    r"(?i)\b(?:so|go|should be|needs to be) (?:go )?(?:a bit )?(?:higher|lower)\b(?! than)"
    r"|(?<!no )(?<!why )\ba (?:higher|lower) (?:rating|score) (?:is|seems) (?:warranted|needed|justified"
    r"|right)"
)
"""The speaker calls for another value, without naming it."""
SHIFT = re.compile(
    r"(?i)\b(?:but|however|yet|though)\b(?![^.\n]{0,60}\b(?:others?|some|people|not|no)\b|[^.\n]{0,60}n't)"
    r"[^.\n]{0,120}\b(?:higher|lower|worse|raises?|bumps?|pushes|changes|too \w+)\b"
    r"|[.\n] ?but\b(?![^.\n]{0,60}\b(?:others?|some|people|opinion|subjective|just me|not)\b)"
    r"|\b(?:that|this|which)(?: is|'s| would be| seems) (?:too (?:high|low|harsh|lenient|generous)|wrong)"
)
"""The speaker moves away from what came before, without saying where to."""
