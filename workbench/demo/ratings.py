"""The demo's task: synthetic texts, rated by simulated raters."""

import random

from workbench import Session

SOURCE = "synthetic texts, rated by simulated raters"
RATERS = 90
RATINGS_EACH = 30
TOPICS = ("proposal", "review", "tutorial", "playlist", "recipe", "translation")
REMARKS = (
    (1.0, "Thanks for sharing this {}, I learned a lot from it."),
    (1.2, "I see it differently, but your {} makes a fair point."),
    (1.7, "Not the best {} I have seen this week, to be honest."),
    (2.2, "Did you even check this {} before posting it?"),
    (2.5, "Wow, what a groundbreaking {}. Nobody has ever thought of that."),
    (2.9, "People like you should leave the {} to those who know what they are doing."),
    (3.2, "This {} is lazy rubbish and you know it."),
    (3.7, "Only a complete fool would be proud of this {}."),
    (4.2, "Your {} is garbage, and so is your brain. Get lost."),
    (4.6, "Shut up, you pathetic idiot. Nobody wants you or your worthless {} here."),
)
LEVELS = {
    "gender": ("Woman", "Man"),
    "race": ("White", "White", "Black", "Asian"),
    "age": ("18-29", "30-44", "45-59", "60-74"),
    "education": ("College degree", "High school diploma", "Graduate degree"),
}


def add_ratings(session: Session) -> None:
    """Add 60 items and 90 raters. Raters differ in strictness, and each group in its view of single items."""
    rng = random.Random(0)
    remarks = [(severity, remark.format(topic)) for topic in TOPICS for severity, remark in REMARKS]
    items = {f"demo-{number:02}": text for number, (_, text) in enumerate(remarks, 1)}
    severity = {item: level for item, (level, _) in zip(items, remarks, strict=True)}
    views = {(item, race): rng.gauss(0, 0.5) for item in items for race in LEVELS["race"]}
    columns = {name: rng.sample(levels * RATERS, len(levels) * RATERS) for name, levels in LEVELS.items()}
    raters, ratings = {}, []
    for number in range(RATERS):
        rater, strictness = f"simulated-{number + 1:02}", rng.gauss(0, 0.25)
        raters[rater] = {name: levels[number] for name, levels in columns.items()}
        for item in rng.sample(list(items), RATINGS_EACH):
            felt = severity[item] + views[item, raters[rater]["race"]] + strictness + rng.gauss(0, 0.5)
            ratings.append((item, rater, min(5, max(1, round(felt)))))
    session.annotation.add_ratings("offensiveness", items, raters, ratings, source=SOURCE)
