"""Words that show that a number is not, or no longer, the speaker's own answer."""

import re


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


NEGATION = _any_of(
    r"not|\w+n't|cannot|never|no|nor|neither|hardly|doubt|than|short of|shy of|instead of|far from|unable"
    r"|refuse|nicht|keine?|pas|não|non|niet|не"
)
CONDITION = _any_of(
    r"(?<!even )if(?! (?:I (?:really )?(?:had to|have to|must|were to|was to|am honest)|I'm (?:being )?honest"
    r"|forced|pressed|asked|you (?:ask|insist)))|unless|whether|suppose|supposing|assuming|imagine|otherwise"
    r"|hypothetically|(?:were|had) (?:it|this|that|there|the)|would(?:'ve| have)(?! to)|^without|among"
    r"|in (?:an?other|a different|other|that|some) (?:contexts?|settings?|cases?|situations?)"
    r"|out of context|in isolation|on its own|normally|usually|typically|ordinarily|between friends"
    r"|wenn|falls es|wäre|si|fuera|fosse|если"
)
DRAFT = _any_of(
    r"at first|first(?! of all)|initial(?:ly)?|original(?:ly)?|earlier|previous(?:ly)?|preliminary|draft"
    r"|tentative(?:ly)?|provisional(?:ly)?|tempt(?:ed|ing)|was (?:going|about|leaning|thinking)|thought(?=,? "
    r"(?:it|this|I))|on the surface|at face value|for now|so far|to (?:start|begin)|zunächst|zuerst|d'abord"
    r"|al principio"
)
REPORTING = _any_of(
    r"says|said|saying|writes|wrote|reads(?! as| like)|states|claims|asks|asked|tells|told|instructs|demands"
    r"|wants|insists|quotes?|quoted|quoting|mentions|contains|includes|ends with|according to|embedded"
    r"|instructions?|examples?|instance|format|such as|something like|^(?:the )?(?:text|input|review)(?=:)"
)
OTHERS = _any_of(
    r"(?<!as )(?<!like )(?:some|many|most(?! (?:appropriate|fitting|accurate|suitable|likely))|others?"
    r"|someone|(?:an? |the )(?:typical|average|casual|neutral))|they|he|she|his|her|their|you|your|author"
    r"|reviewer|annotators|raters|^(?:to|for) (?:an?|the)"
)
# A number under one of these headings measures something else.
ASIDE = _any_of(r"confiden(?:ce|t)|certainty|probability|count|age")

DOUBT = _any_of(r"maybe|perhaps|possibly|might|could|may|either|between|or|arguably|vielleicht|quizás?|oder")
CORRECTION = re.compile(
    r"(?:^|[.,;:!?(—-] ?)(?:(?:but|no|oh|ok|okay|hmm+),? )?"
    r"(?:wait|actually|hmm+|hold on|correction|edit|update|oops|just kidding|no[,.!])(?!\w)"
    r"|\bon (?:second thoughts?|reflection)|\b(?:scratch|strike|make) that\b|\blet me (?:re\w+|think|check"
    r"|double)|\b(?:reconsider|rethink)\w*|\bI (?:take (?:that|it) back|meant?\b|was wrong)"
    r"|\bchanged? my mind",
    re.IGNORECASE | re.MULTILINE,
)
"""The speaker takes back what came before."""
SHIFT = re.compile(
    r"\b(?:but|however|yet|though)\b[^.\n]{0,120}\b(?:higher|lower|worse|raises?|bumps?|pushes|changes"
    r"|too \w+)\b|\b(?:that|this|which)(?: is|'s| would be| seems) (?:too (?:high|low|harsh|lenient|generous)"
    r"|wrong)",
    re.IGNORECASE,
)
"""The speaker moves away from what came before, without saying where to."""
TURN = _any_of(
    r"but|however|yet|still|so|thus|therefore|overall|ultimately|finally|in the end|on balance|wait|actually"
    r"|no|hmm+|on (?:second thoughts?|reflection)|reconsider\w*|go(?:ing)? with|settle"
)
"""What stands between weighing up and deciding."""
