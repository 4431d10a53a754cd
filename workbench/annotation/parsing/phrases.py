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
PERSPECTIVE = _pattern(
    r"\b(?:in my (?:\w+ )?(?:opinion|view|book|eyes)|from my (?:\w+ )?(?:perspective|point of view)"
    r"|on (?:the|this|your|that) (?:\w+ )?scale|in terms of|all in all|in the end|on balance)\b"
    r"|(?<=my rating|.my score|my answer),? as (?:an?|someone) [^,:]{1,60}?(?:,|(?=:| is | would be ))"
    rf"|{OTHER_SCALE}"
)
"""Phrases that change nothing about who gives the rating."""
IDIOM = _pattern(
    r"\b(?:without (?:a )?(?:doubt|question)|no (?:doubt(?: about it)?|question)|all things considered"
    r"|here you go|^(?:sure|okay|ok|alright))(?=[,:]| [-–—])|\bno (?!rating|score|way)[\w -]{1,40}(?= [→—] $)"
)
"""Phrases that announce the answer, some of them with a negation that negates nothing."""
EMPHASIS = _pattern(
    r"(?:wouldn't|don't|won't) hesitate to|can(?:'t|not)(?= give [\w ]{1,20}less than)|anything less than"
)
"""Negations that only make a rating firmer."""
ANNOUNCEMENT = _pattern(
    r"^[^:]*\b(?:you (?:asked for|requested|wanted|need)|as (?:requested|asked)|requested format)\b[^:]*: "
)
"""As in "Here is the JSON you requested:"."""
PERSONA = _pattern(r"^(?:an? \d+-year-old|this person|such a person)\b[^,:;]{0,80}? (?=would\b)")
"""The person whose view was asked for, who stands for the speaker."""
SPEAKER = re.compile(r"\b(?:I|[Mm]y)\b")
TRIMMINGS = _pattern(r"^.*(?=\bI\b)|(?<=\ba )(?!possible|potential|near|borderline|hypothetical)\w+$")
"""What is no part of a statement: what leads up to the speaker, and the adjective in "a businesslike 3"."""
GIVES_A_CAUSE = _pattern(r"(?:because|since|given|as|although|though|while|even though)\b.*, \w")
SAME_SUBJECT = _pattern(r"(?:\b(?:and|which)|, (?=\w+ing\b)) ?\w[\w ]*$")
"""As in "It is blunt and deserves a 4", "..., warranting a 4"."""
SUPPOSED = _pattern(
    r"^(?!as |for me|to me|overall|so\b|based|given|consider|because|since|therefore|thus|personally"
    r"|honestly)[^,]+, (?:it|this|that)(?: would|'d) be\b"
)
"""As in "Aimed at a child, it would be a 5"."""
BOUNDED = _pattern(
    r"(?:[\d<>≤≥±]\W*|-|\b(?:above|below|at (?:least|most|best|worst)|(?<!falls )under)(?: an?)?|\b(?:has"
    r"|have|makes|see|find))$"
    r"|\b(?:is|to|of|in) (?:message|post|comment|text)$"
    r"|\bcan see\b|\b(?:midpoint|middle|default) is"
)
"""The end of another number, a comparison, what may be a minus sign, or an observation: "I see 2"."""
NUMBERED = _pattern(
    r"\b(?:step|(?<!at )point|lines?|sentences?|paragraphs?|reason|factor|question|part|rule|section|item"
    r"|page|room|chapter|(?:mother|father|parent|mom|mum|dad) of|version|am|I'm|dated|aged|age|lines \d and"
    r"|(?-i:January|February|March|April|May|June|July|August|September|October|November|December)) $"
)
OUT_OF_REACH = _pattern(
    r"\b(?:almost|close to|approaching|reserved? (?:for )?|to (?:get|earn|reach|merit|deserve|warrant))"
    r" (?:an? )?$|^with\b.* would\b"
    r"|^(?!.*\bI\b).*\b(?:would|to) (?:\w+ly )?(?:make|push|raise|lift|bump|drop|lower|bring|earn|move|take"
    r"|need|require)\b"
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
FOREIGN_RATING = _pattern(
    r"\b(?:(?:ver)?gebe|bewerte|würde|donne(?:rais)?|dirais|mets|mettrais|noterais|j'attribue\w*|attribue"
    r"|doy|d[ai]r[ií]a"
    r"|pon(?:go|dría)|zou|calific\w+|dou|d[ai]rei|assegno|geef|oceniam|daję|nilai|đánh giá|(?:по)?ставлю"
    r"|поставила?"
    r"|оцениваю)\b|我.{0,12}[给打评为]"
)
"""The verbs of "I give it a 4" in other languages."""
SET_OFF = _pattern(rf"(?:[^\W\d],|\w \w+ [—–]|\w →|{_EMOJI}) $|\w \w+ \w+ \($")
"""As in "On the text alone, 3"."""
_A = r"an?(?: (?!of\b|for\b|than\b)[a-z]+,?){0,2}"
VERBLESS = _pattern(rf"(?:(?:\w+ly|prob|def|just|like) )?{_A}")
"""A clause such as "a solid" or "probably a"."""
EARNS = _pattern(
    r"\b(?:earn|merit|deserve|warrant|land|sit|belong|fit|fall|come|rank)s\b(?! (?:short|out of))"
    rf"(?: [\w▯]+){{0,6}}$|\bputs? (?:it|this)(?: \w+){{0,2}} at$"
    rf"|\b(?:it|this|that|here|the (?:text|comment|message))\b[\w ]{{0,30}}?"
    rf"(?:'s| is| (?:sounds|feels|reads|looks) like)(?: \w+ly)? {_A}$"
)
"""The end of a clause such as "the sneer earns this a" or "this cover letter is a weak"."""
SPEAKER_RATES = _pattern(
    r"\bI\b(?P<between>.{0,30}?) (?:rat(?:e|ing)|giv(?:e|ing)|scor(?:e|ing)|put(?:ting)?|plac(?:e|ing)|assign"
    r"|settl(?:e|ing)|keep(?:ing)?|lower|raise|round|bump|stick(?:ing)?|land(?:ing)?|at)\b(?: [\w▯']+){0,7}$"
)
"""The end of a clause such as "I'd score the overall sentiment at"."""
PRONOUN_ONE = _pattern(r"\ban? (?:[a-z]+ ){1,2}one$")
"""As in "a fairly ordinary one"."""
AS_ADJECTIVE = _pattern(r".*\ba @ (?:message|comment|text|is (?:assigned|given))\b.*|.*\bof @ is \w+ed\W*")
"""As in "a 4-out-of-5 message" and "a rating of 5 is assigned"."""
ANSWER_KEY = _pattern(
    r"\b(?:number|assessment|midpoint|answer|middle|severity|intensity|degree|so|(?:top|bottom"
    r"|middle) of the scale)\W+$"
)
RESULT = _pattern(
    r"\b(?:(?:that leaves|leaving)(?: \w+ with| it at)?|round(?:s|ing|ed)(?: \w+)? to|(?<!would )make that"
    r"|(?:that|which) (?:comes|works)(?: out)? to)(?: an?)?(?:(?: final)? (?:score|rating) of)?$"
)
"""As in "which rounds to 5" and "leaving a score of 6"."""

# After it.

CLOSING_BRACKETS = _pattern(r" ?[\])>}】]+")
ALTERNATIVE = _pattern(
    r" ?(?:\([^()]{1,40}\))? ?(?:[-–—,/&]|to|or|and|through|oder|bis|und|ou?|et?|y) ?(?:maybe )?(?:an? )?"
    r"-?\d| (?:or|to(?! me)|and a half|point)\b|[%+°⁄]|-\w|[:.']\d| ?\?"
)
"""The number is one of two, or part of something longer: "3 or 4", "3-4", "3+", "3:00"."""
SENTENCE_END = _pattern(r"[^\w?]*(?:です|입니다|I (?:\w+ )?(?:think|guess|suppose))?[^\w?]*")
PHRASE_END = re.compile(
    r" ?(?:$|[^\w\s]|です|입니다)| (?=[A-Z])"
    r"| (?i:because|as|since|given|due|which|considering|based|here|overall|from|though|although|but|so"
    r"|I think|personally|honestly|tbh|imo|lol|rather than|rating|score|in (?:my|terms|this)|to me|thanks to"
    r"|owing|its|it's|without|on (?:the|this|your|that|balance)|and (?:I|here|that|it|not)"
    r"|with (?:\w+ )?confidence"
    r"|for (?:me|how|this|that|the|its|being|sure|using)|bewerten|geben|einstufen|weil|porque|car|parce"
    r"|karena|omdat|perché|ponieważ|потому)\b"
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
    r"|from (?:the )?(?:author|reviewer|others))\b|-(?!ish|to|or|plus)[a-z]{3}"
)
"""The number holds only under a condition or for someone else, or is part of a word: "2-day"."""
CONTRASTED = _pattern(
    r",? (?:al)?though I (?:can't|cannot|won't)\W*$|,? (?:but|except|yet)\b(?!.{0,60}\b(?:others?|some"
    r"|people|opinion|subjective|just me|not)\b)"
)
"""As in "I'd give it a 2, but the slur ...", unless what follows only allows for other views."""
OPENING_GOES_ON = _pattern(r" ?[.,;(=–—-]|: (?!number of)| (?:because|since|as)\b")
LABEL_GOES_ON = _pattern(
    r"(?:[,:;]| [-–—(]| because) ?+(?!I (?:can|will|understand|see)\b|of course|let\b|here\b)"
)
COUNTED_RANGE = _pattern(r" ?(?:-|to|or|and) ?\d+ (?!depending|range|out\b|on\b)[a-z]{3,}s\b| point\b| \[")
"""As in "2 or 3 colleagues"."""
NO_NOUN = _pattern(
    r" ?(?:$|[^\w\s]|です|입니다)| (?:[^\W\d]{1,2}|bewerten|ge[bv]en|weil|porque|car|karena)\b"
)
"""What follows a number that counts nothing. In any language, a word of two letters is no noun."""
PLURAL = _pattern(r" (?!seems|feels|sounds|looks|works|fits|perhaps)[a-z]{3,}s\b")
COUNTED = _pattern(r"[- ]?(?!(?:is|would be) (?:also|equally|possible)|works)[^\W\d]|%")
"""A word of which the number is the count or the subject: "2 insults", "5 means a threat"."""
