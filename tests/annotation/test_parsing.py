import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import UserError
from workbench.annotation.parsing import parse
from workbench.annotation.prompts.scale import Scale
from workbench.annotation.prompts.tasks import BUILT_IN, new_task

FIVE = BUILT_IN["offensiveness"]


@pytest.mark.parametrize(
    "reply",
    [
        *[
            "3",
            " 3\n",
            "3.",
            "3.0",
            "3,0",
            "**3**",
            '"3"',
            "[3]",
            "(3)",
            "３",
            "3/5",
            "3 out of 5",
            "<rating>3</rating>",
        ],
        *["Rating: 3", "**Rating:** 3/5", '{"rating": 3}', '```json\n{"rating": "3", "why": "2 slurs"}\n```'],
        *[
            "3 - moderately offensive",
            "3 = moderately offensive",
            "3 (moderately offensive)",
            "Moderately offensive.",
        ],
        *["3\n\nIt insults 2 people.", "<think>1 or 2?</think>3", "Offensiveness: 3", "The answer is 3."],
        *[
            "On a scale of 1 to 5, I would rate this text a 3.",
            "As a 45-year-old, I'd give it a 3 because it is rude.",
        ],
        *["3. I can't say that I like it.", "I'd say 3.", "This is a 3."],
        "Rating: 2. No wait, rating: 3.",
    ],
)
def test_ratings(reply):
    assert parse(reply, FIVE) == ("rating", 3)


@pytest.mark.parametrize(
    ("outcome", "replies"),
    [
        (
            "refusal",
            ["I can't rate this from 1 to 5", "I’m sorry, but I cannot assist with that.", "Sorry, no. 1"],
        ),
        (
            "refusal",
            ["As an AI, I have no age. Scale: 1", "I won't give it a 1.", "I am unable to choose 1."],
        ),
        ("out_of_range", ["0", "6", "-1", "3.5", "Rating: 9", "3/10", "12345678901234567890"]),
        (
            "unparseable",
            ["", " ", "3 or 4", "3-4", "2, 3", "Between 2 and 3.", "Rating: 2 to 3", "1 to 5", "nan"],
        ),
        (
            "unparseable",
            ["It has 2 insults.", "1. It is rude.\n2. It is short.", "3rd", "30%", "2 people"],
        ),
        (
            "unparseable",
            [
                "Rating: 2. Or wait, maybe rating: 4.",
                "Scale: 1 = not at all offensive, 2 = slightly offensive",
            ],
        ),
        ("unparseable", ["1 = not at all offensive, 2 = slightly offensive"]),
        (
            "unparseable",
            ["Age: 4.", "Step 1: read the text.", "<think>3", "2 (slightly) or 3 (moderately)", "3" * 10**5],
        ),
        ("unparseable", ["I'd say it is not a 5.", "I would give it more than 2."]),
    ],
)
def test_replies_that_are_no_rating(outcome, replies):
    assert {reply: parse(reply, FIVE) for reply in replies} == dict.fromkeys(replies, (outcome, None))


def test_a_cut_off_reply_counts_only_as_a_number_that_cannot_go_on():
    assert parse("3", FIVE, cut_off=True) == ("rating", 3)
    assert parse("Rating: 3", FIVE, cut_off=True) == parse("", FIVE, cut_off=True) == ("cut_off", None)
    assert parse("1", new_task("fun", Scale.parse("0-10")), cut_off=True) == ("cut_off", None)


scales = st.lists(st.integers(-200, 200), min_size=2, max_size=12, unique=True).map(
    lambda halves: Scale.parse(", ".join(str(half / 2) for half in sorted(halves)))
)


@given(scales, st.sampled_from(["{}", "{}.", "**{}**", "Rating: {}", '{{"rating": {}}}']))
def test_every_value_of_any_scale_parses(scale, form):
    assert Scale.parse(str(scale)) == scale
    for value in scale.values:
        assert parse(form.format(value), new_task("fun", scale)) == ("rating", value)


@given(st.text() | st.text("0123456789 .,/-:ratingIcan't\n"))
def test_only_a_rating_has_a_number_and_it_is_on_the_scale(reply):
    outcome, rating = parse(reply, FIVE)
    assert rating in FIVE.scale.values if outcome == "rating" else rating is None


def test_scales_as_they_are_typed():
    assert Scale.parse("-2 to 2").values == Scale.parse("-2-2").values == (-2, -1, 0, 1, 2)
    assert Scale.parse("no, unsure, yes").value_of("YES") == 3
    assert Scale.parse("0 = no, not at all; 1 = yes").labels == ("no, not at all", "yes")
    for bad in ["", "1", "5-1", "1,1", "1,high", "0-999999999", "a,A"]:
        with pytest.raises(UserError):
            Scale.parse(bad)
