"""Faults that users of similar tools reported, and the test that holds each one off here."""

import random
from pathlib import Path

from workbench.annotation.parsing import parse
from workbench.annotation.prompts.scale import Scale
from workbench.annotation.prompts.tasks import new_task

CASES = {
    "words are missing from the vectors": "one_formula_for_unequal_lists_and_missing_words_are_named",
    "lists of unequal length": "one_formula_for_unequal_lists_and_missing_words_are_named",
    "a typo in a bundled list": "built_in_lists_equal_their_papers",
    "a score cannot be reproduced": "a_full_report_has_every_section_and_all_it_takes_to_repeat_it",
    "a mention after the encoder's window": "a_mention_beyond_the_window_counts",
    "one more key in the last row": "last_row_has_one_more_key_and_half_an_emoji",
    "a byte-order mark": "delimited_forms",
    "an empty reply, and a refusal with digits": "an_empty_reply_and_a_refusal_with_digits_stay_apart",
    "a run is interrupted again": "twenty_kills_repeat_only_what_was_in_flight",
    "a run is stopped part of the way": "a_partial_run_has_figures_but_no_verdicts",
    "the temperature changes": "new_settings_or_wordings_keep_old_answers_apart",
    "every reply is null": "a_stream_of_null_replies_stops_early",
    "agreement with missing ratings": "alpha_with_missing_ratings_and_without_variation",
    "an export drops raters": "exports_hold_every_rating",
    "hundreds of raters crossed with items": "every_coefficient_matches_lme4_and_sandwich",
    "a text looks like markup": "browsing_and_fields_with_hostile_text",
    "ratings as 1.0, texts as NA, ids as 007": "every_layout_gives_the_same_study",
    "blanks and zeros as answers, a text in two columns": "the_real_files_match_pandas",
    "a message is a list of parts": "layouts_give_the_same_text",
    "odd age bands, a withheld value, a lone rater": "awkward_attributes_are_analysed",
}


def test_every_case_still_has_its_test():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].rglob("test_*.py"))
    assert [case for case, name in CASES.items() if f"def test_{name}(" not in tests] == []


def test_an_empty_reply_and_a_refusal_with_digits_stay_apart():
    task = new_task("fun", Scale.parse("1-5"))
    empty, refusal = parse("", task), parse("I can't rate this on a scale of 1 to 5.", task)
    assert refusal == ("refusal", None) and empty[0] != "refusal" and empty[1] is None


def test_awkward_attributes_are_analysed(cli):
    chance = random.Random(0)
    ages = ["50-54", "54-59", ">65"] * 10
    genders = ["Non-binary", "Prefer not to disclose", *["Man", "Woman"] * 14]
    ratings = [
        f"{item:03},r{rater},Text {item},{chance.randint(1, 5)}.0,{age},{gender}\n"
        for item in range(30)
        for rater, (age, gender) in enumerate(zip(ages, genders, strict=True))
    ]
    Path("r.csv").write_text("item,rater,text,fun,age,gender\n" + "".join(ratings))
    Path("a.csv").write_text("item,gpt\n" + "".join(f"{n:03},{chance.randint(1, 5)}\n" for n in range(30)))
    assert cli("ratings", "s.session", "r.csv", "--rating", "fun", "--json").json["raters"] == 30
    assert cli("answers", "s.session", "a.csv", "--model", "m", "--rating", "gpt", "--json").json["imported"]
    gaps = {gap["level"]: gap for gap in cli("analyze", "s.session", "--json").json["default_persona"]}
    assert set(gaps) == {"per year", "Woman", "Non-binary"} and gaps["per year"]["raters"] == 29
    assert (gaps["Non-binary"]["raters"], gaps["Non-binary"]["rater_se"]) == (1, None)
