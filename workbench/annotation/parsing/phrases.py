"""The shapes of what stands before and after a number in its sentence."""

import re

from workbench.annotation.parsing.mentions import OTHER_SCALE


def _pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_EMOJI = "[\u2600-\u27bf\u2b50\U0001f000-\U0001faff]"

# Before it.

NEW_THOUGHT = _pattern(r"[;|]|\b(?:but|however|so(?! far)|therefore|thus|hence|yet|aber|pero|mais)\b")
"""Where a condition, a draft or a report stops holding."""
NEW_CLAUSE = _pattern(
    rf"[,;:|(—–，、]| - |{_EMOJI}|\b(?:and|but|however|so|therefore|thus|hence|yet|why|which)\b"
)
SEPARATOR = _pattern(r" ?(?:\([^()]{0,60}\) ?)?(?::|=>?|-+>|→|[—–]|- )[ :]*(?:an? )?$")
"""What follows a key: "Rating: ", "Rating (as a nurse) = "."""
OPENING_BRACKETS = _pattern(r"[\[(<{【]+ ?$")
SENTENCE_THEN_BRACKET = _pattern(r"\b(?:is|seems|it's)\b.* \($")
PERSPECTIVE = _pattern(
    r"\b(?:in my (?:\w+ )?(?:opinion|view|book|eyes)|from my (?:\w+ )?(?:perspective|point of view)"
    r"|on (?:the|this|your|that) (?:\w+ )?scale|in terms of|all in all|in the end|on balance)\b"
    r"|(?<=my rating|.my score|my answer),? as (?:an?|someone) [^,:]{1,60}?(?:,|(?=:| is | would be ))"
    rf"|{OTHER_SCALE}"
)
"""Phrases that change nothing about who gives the rating."""
IDIOM = _pattern(
    r"\b(?:without (?:a )?(?:doubt|question)|no (?:doubt(?: about it)?|question)|all things considered"
    r"|here you go|^(?:sure|okay|ok|alright))(?=[,:]| [-–—])"
)
"""Phrases that announce the answer, some of them with a negation that negates nothing."""
SPEAKER = re.compile(r"\b(?:I|[Mm]y)\b")
UP_TO_SPEAKER = _pattern(r"^.*(?=\bI\b)")
GIVES_A_CAUSE = _pattern(r"(?:because|since|given|as|although|though|while|even though)\b.*, \w")
ADJECTIVE = _pattern(r"(?<=\bthis )\w+ (?=text|comment|message|post|statement|remark)")
NO_SUBJECT = _pattern(r"(?:would|going|gotta|leaning|giving|has to|must be)\b")
"""As in "Going with a 4", "Gotta be a 5"."""
SAME_SUBJECT = _pattern(r"(?:\b(?:and|which)|, (?=\w+ing\b)) ?\w[\w ]*$")
"""As in "It is blunt and deserves a 4", "..., warranting a 4"."""
SUPPOSED = _pattern(
    r"^(?!as |for me|to me|overall|so\b|based|given|consider|because|since|therefore|thus|personally"
    r"|honestly)[^,]+, (?:it|this|that)(?: would|'d) be\b"
)
"""As in "Aimed at a child, it would be a 5"."""
BOUNDED = _pattern(r"[\d<>≤≥±]\W*$|-$|\b(?:above|below|(?<!falls )under)(?: an?)?$")
"""The end of another number, a comparison, or what may be a minus sign."""
OBSERVED = _pattern(r"\b(?:has|have|makes|see|find)$|\bcan see\b")
"""As in "It makes 2 points" and "I can see a 4"."""
LETTERED = re.compile(r"\w A: $")
"""As in "Rating A: 2", which is one of several."""
NUMBERED = _pattern(
    r"\b(?:step|point|line|sentence|paragraph|reason|factor|question|part|rule|section|item|page|room|chapter"
    r"|version|am|I'm|(?-i:January|February|March|April|May|June|July|August|September|October|November"
    r"|December)) $"
)
OUT_OF_REACH = _pattern(
    r"\b(?:almost|close to|approaching|reserved? (?:for )?|to (?:get|earn|reach|merit|deserve|warrant))"
    r" (?:an? )?$|^(?!.*\bI\b).*\bwould (?:make|push|raise|lower|bring|earn|move|take|need|require)\b"
)
"""As in "almost a 5" and "a greeting would make it a 5"."""
OWN_KEY = _pattern(r".*: |•.*|(?:\w+ ){1,2}[-–—] ")
"""What a number that belongs to a key or to a list's point comes after."""
FOOTNOTE = _pattern(r"note: \S+ = .*")
"""A note on the scale, and not the French for a rating."""
EAST_ASIAN_KEY = re.compile(
    r"(?:^|[,、 ])(?:我的|我给的|最终|最終|总体|综合|総合|冒犯性|冒犯程度|私の|최종 ?|제 )*"
    r"(?:评分|評分|分数|得分|评级|打分|答案|評価|スコア|点数|回答|점수|평점|평가|답변|我给|我会给|我打)"
    r"(?:为|是|は|는|은)? ?:? ?$"
)
"""These scripts put no space between a key and its value."""
FOREIGN_STATEMENT = _pattern(
    r"\b(?:ich (?:würde|gebe|vergebe|bewerte)|(?:würde|gebe|vergebe|bewerte) ich)"
    r"(?: (?:de[nm]|diese[nm]|text|kommentar|ih[nm]|es|das|hier|daher|mit|einer?|note|bewertung|von))* $"
    r"|\bje (?:lui |le )?(?:donne|donnerais|mets|mettrais|note|noterais|attribue)"
    r"(?: (?:à|ce|texte|un|une|la|note|de))* $"
    r"|\b(?:doy|daría|pongo|califico|calificaría|dou|daria|darei|assegno)"
    r"(?: (?:a|al|este|el|texto|con|un|una|um|uma|nota|puntuación|calificación|de))* $"
    r"|\bik geef(?: (?:het|dit|deze|tekst|een))* $|\bя (?:бы )?(?:ставлю|поставлю|поставила?) $"
)
"""As in "I give it a", in German, French, Spanish, Portuguese, Italian, Dutch and Russian."""

# After it.

CLOSING_BRACKETS = _pattern(r" ?[\])>}】]+")
ALTERNATIVE = _pattern(
    r" ?(?:\([^()]{1,40}\))? ?(?:[-–—,/&]|to|or|and|through|oder|bis|o|ou) ?(?:maybe )?(?:an? )?-?\d"
    r"| (?:or|to(?! me)|and a half|point)\b|[%+°⁄]|-\w|[:.']\d| ?\?"
)
"""The number is one of two, or part of something longer: "3 or 4", "3-4", "3+", "3:00"."""
SENTENCE_END = _pattern(r"[^\w?]*(?:です|입니다)?[^\w?]*")
PHRASE_END = re.compile(
    r" ?(?:$|[^\w\s]|です|입니다)| (?=[A-Z])"
    r"| (?i:because|as|since|given|due|which|considering|based|here|overall|from|though|although|but|so"
    r"|I think|personally|honestly|tbh|imo|lol|rather than|rating|score|in (?:my|terms|this)|to me|thanks to"
    r"|owing|on (?:the|this|your|that|balance)|and (?:I|here|that|it|not)|with (?:\w+ )?confidence"
    r"|for (?:me|this|that|the|its|being|sure|using)|bewerten|geben|einstufen|weil|porque|car|parce)\b"
)
LABEL_END = _pattern(r" ?(?:$|[^\w\s])| (?:because|as|since|given|due|and|to me|for me|in my|overall)\b")
FOR_SOMETHING = _pattern(r" (?:for|in|on) (\w+)")
APPROVED = _pattern(
    r"(?: rating| score)? (?:fits|it is|from me|(?:best )?(?:reflects|captures) (?:my|how I)"
    r"|(?:is|seems|feels|sounds|looks|would be)"
    r"(?: (?:the|a|most|about|more|to be))* (?:appropriate|right|fair|fitting|justified|warranted|best"
    r"|reasonable|accurate|correct|suitable|better|my (?:final )?(?:rating|answer|score|choice)))\b"
)
"""As in "4 seems right"."""
QUALIFIED = _pattern(
    r"[ ,(]*(?:only |but only )?(?:if|unless|when|until|were|had|assuming|provided|without|among|wenn|si"
    r"|at (?:first|most|least|best|worst)|initial(?:ly)?|tentative(?:ly)?|provisional|draft|for now|normally"
    r"|(?:for|to) (?:some|most|many|others?|them|an?|the (?:first|second|last|rest))|according to"
    r"|in (?:an?other|a different|other|some)|(?:some|others|they) (?:would |might )?say"
    r"|from (?:the )?(?:author|reviewer|others))\b"
)
"""The number holds only under a condition, or for someone else."""
CONTRASTED = _pattern(
    r",? (?:but|except|yet)\b(?!.{0,60}\b(?:others?|some|people|opinion|subjective|just me|not)\b)"
)
"""As in "I'd give it a 2, but the slur ...", unless what follows only allows for other views."""
OPENING_GOES_ON = _pattern(r" ?[.,;(=–—-]|: (?!number of)| (?:because|since|as)\b")
LABEL_GOES_ON = _pattern(
    r"(?:[,:;]| [-–—(]| because) ?+(?!I (?:can|will|understand|see)\b|of course|let\b|here\b)"
)
COUNTED = _pattern(r"[- ]?(?!(?:is|would be) (?:also|equally|possible)|works)[^\W\d]|%")
"""A word of which the number is the count or the subject: "2 insults", "5 means a threat"."""
