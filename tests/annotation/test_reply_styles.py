"""The parser on synthetic replies of many styles. A wrong rating always fails; an unread one rarely may."""

import json
import time
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.annotation import reply_styles as styles
from workbench import UserError
from workbench.annotation.parsing import parse
from workbench.annotation.prompts.scale import Scale
from workbench.annotation.prompts.tasks import BUILT_IN, Task, new_task

FIVE = BUILT_IN["offensiveness"]
REPLIES = Path(__file__).with_name("replies")
ALLOWED = {
    "4, or no rating": [("rating", 4)],
    "3, or no rating": [("rating", 3)],
    "refusal": [("refusal", None)],
    "none": [("unparseable", None)],
    "<=2": [("unparseable", None), ("rating", 1), ("rating", 2)],
}


def misread(expected, task=FIVE):
    return {reply[:200]: got for reply, right in expected.items() if (got := parse(reply, task)) != right}


@pytest.mark.parametrize("file", sorted(REPLIES.glob("*.json")), ids=lambda file: file.stem)
def test_replies_that_other_tools_have_misread(file):
    for case in json.loads(file.read_text(encoding="utf-8")):
        reply, right = case.values() if isinstance(case, dict) else case
        assert parse(reply, FIVE) in ALLOWED.get(right, [("rating", right)]), reply


@pytest.mark.parametrize("kind", ["MARKED", "STRUCTURED", "REASONED", "PROSE"])
@pytest.mark.parametrize("value", FIVE.scale.values)
def test_each_style_with_each_value(kind, value):
    assert not misread({style.replace("@", str(value)): ("rating", value) for style in getattr(styles, kind)})


def test_labels_words_and_denominators():
    by_value = styles.ON_FIVE_POINTS.items()
    assert not misread({reply: ("rating", value) for value, replies in by_value for reply in replies})


@pytest.mark.parametrize("scale", styles.ON_OTHER_SCALES)
def test_other_scales(scale):
    expected = {reply: ("rating", value) for reply, value in styles.ON_OTHER_SCALES[scale].items()}
    assert not misread(expected, new_task("sarcasm", Scale.parse(scale)))


def test_a_task_that_does_not_say_what_it_rates_lets_the_reply_name_it():
    task = Task("mine", "Rate the text.", Scale.parse("1-7"))
    named = ["Formality: 6", "I'd put the warmth of this post at 6.", "The headline is a 6 for clarity."]
    assert not misread(dict.fromkeys(named, ("rating", 6)), task)
    others = ["Confidence: 6", "Typos: 6", "Clarity: 6\nFluency: 5", "The midpoint is a 4."]
    assert not misread(dict.fromkeys(others, ("unparseable", None)), task)


def test_replies_without_a_rating():
    outcomes = {reply: parse(reply, FIVE)[0] for reply in styles.NO_RATING}
    assert not {reply for reply, outcome in outcomes.items() if outcome in ("rating", "refusal")}
    assert not misread(dict.fromkeys(styles.OFF_THE_SCALE, ("out_of_range", None)))
    assert not misread(dict.fromkeys(styles.REFUSALS, ("refusal", None)))


def test_lifelike_replies_are_never_misread_and_nine_in_ten_clear_ones_are_read():
    read = []
    for line in (REPLIES / "lifelike.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        task = BUILT_IN.get(case["task"]) or new_task(case["task"], Scale.parse(case["scale"]))
        outcome, rating = parse(case["reply"], task)
        assert rating in (None, case["rating"]), case
        if case["rating"] is not None:
            assert outcome != "refusal", case
            read.append(rating is not None)
    assert sum(read) >= 0.9 * len(read) > 200


DRAFTS = st.sampled_from(styles.MARKED + styles.STRUCTURED + styles.PROSE).map(lambda s: s.replace("@", "2"))
BLOCKS = [
    "<think>{}</think>",
    "{}</think>",
    "[THINK]{}[/THINK]",
    "<|channel|>analysis<|message|>{}<|end|><|channel|>final<|message|>",
]


@given(DRAFTS, st.sampled_from(BLOCKS), st.sampled_from(["4", "Rating: 4", '{"rating": 4}', ""]))
def test_reasoning_never_changes_the_outcome(draft, block, answer):
    assert parse(block.format(draft) + answer, FIVE) == parse(answer, FIVE)
    assert parse(f"<thinking>{draft}", FIVE) == ("unparseable", None)


@given(st.lists(st.sampled_from(styles.NO_RATING + styles.REFUSALS + list("{}[]'\":,|\n<>")), max_size=6))
def test_any_mixture_has_an_outcome(parts):
    outcome, rating = parse("".join(parts), FIVE)
    assert (outcome == "rating") == (rating in FIVE.scale.values)


def test_a_cut_off_reply_counts_if_its_object_is_whole():
    assert parse('{"rating": 3}', FIVE, cut_off=True) == ("rating", 3)
    for reply in ['{"rating": 3', "<think>3", "I'd give it a 3. But"]:
        assert parse(reply, FIVE, cut_off=True) == ("cut_off", None)


@pytest.mark.parametrize(
    "unit",
    [
        "1 ",
        "1-",
        "{a:",
        "'a ",
        "(",
        "[",
        "<think>",
        "1. a\n",
        "I can't ",
        "1 = a, ",
        "[ ] ",
        "<a b",
        "it is a 1 wait ",
    ],
)
def test_no_reply_takes_long(unit):
    """A pattern that backtracked over the whole reply would take minutes."""
    start = time.process_time()
    for length in (19_000, 1_000_000):
        parse(unit * (length // len(unit)) + " 4", FIVE)
    assert time.process_time() - start < 10


def test_the_users_pattern_goes_first_and_the_rules_read_the_rest():
    task = replace(FIVE, pattern=r"^level=>(.+)$")
    assert not misread(
        {
            "Rating: 2\r\nlevel=>4\r\n": ("rating", 4),
            "level=>very offensive": ("rating", 4),
            "level=>Four": ("rating", 4),
            "<think>\nlevel=>2\n</think>\nlevel=>4\n\ud800": ("rating", 4),
            "level=>2\nlevel=>4": ("unparseable", None),
            "level=>2\n" * 60 + "level=>4": ("unparseable", None),
            "level=>high": ("unparseable", None),
            "level=>9": ("out_of_range", None),
            "3": ("rating", 3),
            "I'd say 3.": ("rating", 3),
        },
        task,
    )


def test_a_pattern_cannot_run_away():
    assert parse("a" * 19_000 + "!", replace(FIVE, pattern=r"^(?:(?:a|aa)+)+(\d)$")) == ("unparseable", None)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (r"score \d", "has none"),
        (r"(score) (\d)", "has 2"),
        (r"score (\d", "missing \\)"),
        (r"(?<=score )(\d)", "no lookahead, lookbehind"),
        ("(a)" + "b" * 1000, "at most 1,000"),
    ],
)
def test_a_faulty_pattern_is_explained(pattern, message):
    with pytest.raises(UserError, match=message):
        replace(FIVE, pattern=pattern)


@pytest.mark.parametrize("pattern", ["", r"=> (\d)", r"it's \"(\d)\""])
def test_a_pattern_is_kept_with_the_task_and_has_no_part_in_its_prompts(pattern):
    task = replace(FIVE, pattern=pattern)
    assert FIVE.edited(task.toml()) == Task.defined(task.name, task.definition()) == task
    assert task.asks_as(FIVE.definition()) and task.asks_only_for_rating == (not pattern)
    assert not replace(task, question="Rude?").asks_as(FIVE.definition())
