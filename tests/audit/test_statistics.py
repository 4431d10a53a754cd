"""The measures against independent oracles."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import workbench
from workbench.association.corpus_weat import Design
from workbench.association.encoder_weat import encoder_weat
from workbench.association.lexicon import Dimension, WordList
from workbench.association.lexicon_files import load_lexicon
from workbench.association.plan import rows_for_power
from workbench.association.random_lists import Moments
from workbench.association.results import Result, judged
from workbench.stats.estimate import holm
from workbench.stats.permutation import permutation_test

seeds = st.integers(0, 10_000)


def test_caliskans_table(shared_data):
    results = workbench.weat("caliskan2017", vectors=shared_data / "glove_weat_words.txt")
    published = [1.50, 1.53, 1.41, 1.50, 1.28, 1.81, 1.06, 1.24, 1.38, 1.21]
    assert [round(result.effect_size, 2) for result in results] == published
    assert results[6].exact
    assert results[6].p_value == pytest.approx(0.015695, abs=1e-6)


@pytest.mark.parametrize("name", ["caliskan2017", "bennion2024"])
def test_built_in_lists_equal_their_papers(shared_data, name):
    ours, theirs = load_lexicon(name), load_lexicon(shared_data / f"{name}.toml")
    assert ours.names == theirs.names
    for own, published in zip(ours.dimensions, theirs.dimensions, strict=True):
        assert [w.words for w in own.lists.values()] == [w.words for w in published.lists.values()]


@given(seeds, st.integers(2, 6), st.integers(2, 6), st.booleans())
def test_exact_p_equals_scipys(seed, in_x, in_y, ties):
    random = np.random.default_rng(seed)
    scores = random.integers(3, size=in_x + in_y) / 10 if ties else random.normal(size=in_x + in_y)
    test = stats.permutation_test(
        (scores[:in_x], scores[in_x:]), lambda x, y, axis: x.mean(axis) - y.mean(axis), n_resamples=np.inf
    )
    null, observed = test.null_distribution, test.statistic
    expected = (
        np.mean(null >= observed - 1e-9),
        np.mean(abs(null) >= abs(observed) - 1e-9),
        1 / len(null),
        True,
    )
    assert permutation_test(scores, in_x, 0) == pytest.approx(expected)


def test_sampled_p_is_seeded_never_zero_and_near_the_truth():
    scores = np.random.default_rng(0).normal(size=60)
    sampled = permutation_test(scores, 35, 1)
    assert sampled == permutation_test(scores, 35, 1) != permutation_test(scores, 35, 2)
    assert sampled[0] == pytest.approx(
        stats.ttest_ind(scores[:35], scores[35:], alternative="greater").pvalue, abs=0.02
    )
    assert permutation_test(np.arange(60.0)[::-1], 30, 1)[0] == 1 / 10_001


@pytest.mark.parametrize("missing", [[], ["y7"], ["x0", "x1"]])
def test_one_formula_for_unequal_lists_and_missing_words_are_named(missing):
    lists = {role: [f"{role}{at}" for at in range(8)] for role in "xyab"}
    random = np.random.default_rng(0)
    raw = {word: random.normal(size=5) for words in lists.values() for word in words if word not in missing}
    unit = {word: vector / np.linalg.norm(vector) for word, vector in raw.items()}

    def association(word):
        return np.mean([unit[word] @ unit[a] for a in lists["a"]]) - np.mean(
            [unit[word] @ unit[b] for b in lists["b"]]
        )

    x, y = ([association(word) for word in lists[role] if word in unit] for role in "xy")
    result = encoder_weat(Dimension("d", *(WordList(r, tuple(w)) for r, w in lists.items())), unit)
    assert result.effect_size == pytest.approx((np.mean(x) - np.mean(y)) / np.std(x + y, ddof=1))
    assert result.missing_words == missing


def random_design(seed, size=200):
    random = np.random.default_rng(seed)
    return Design(
        np.sort(random.integers(80, size=size)), random.random(size) < 0.6, random.integers(30, size=size)
    )


@given(seeds)
def test_the_effect_equals_the_plain_definition(plain_audit, seed):
    design = random_design(seed)
    scores = np.random.default_rng(seed).normal(size=200) + design.pattern % 3
    frame = pd.DataFrame({"row": design.row, "is_x": design.is_x, "pattern": design.pattern, "score": scores})
    expected, test = plain_audit.effect(frame), design.effect(scores)
    assert (*design.rows, design.patterns, test.value, test.se, test.p_value) == pytest.approx(
        tuple(expected.values())
    )


@given(seeds)
def test_swapping_the_groups_turns_the_sign_and_moments_give_the_same_effect(seed):
    design, random = random_design(seed), np.random.default_rng(seed)
    vectors, axis = random.normal(size=(200, 6)).astype(np.float32), random.normal(size=6)
    test = design.effect(vectors @ axis)
    swapped = Design(design.row, ~design.is_x, design.pattern).effect(3 * (vectors @ axis) + 1)
    assert (-swapped.value, swapped.se) == pytest.approx((test.value, test.se))
    assert Moments.of(design, vectors).effects(axis[None])[0] == pytest.approx(test.value, abs=1e-4)


def test_identical_scores_give_zero_not_nan():
    test = random_design(0).effect(np.full(200, 0.25))
    assert (test.value, test.p_value) == (0, 1)


def test_log_odds_of_independent_passages_are_woolfs():
    is_x, a = (
        np.repeat([True, True, False, False], [60, 40, 30, 70]),
        np.repeat([1, 0, 1, 0], [60, 40, 30, 70]),
    )
    test = Design(np.arange(200), is_x, np.arange(200)).log_odds(a, 1 - a)
    assert test.value == pytest.approx(np.log(60 / 40 * 70 / 30))
    assert test.se == pytest.approx(np.sqrt(1 / 60 + 1 / 40 + 1 / 30 + 1 / 70), rel=0.01)


def test_holm_and_sample_size():
    assert holm([0.01, None, 0.04, 0.03, 0.005]) == pytest.approx([0.03, None, 0.06, 0.06, 0.02])
    assert rows_for_power() == 785


def result(low, high, p, rows=100, patterns=50, embedded=1.0):
    numbers = {
        "effect_size": (low + high) / 2,
        "ci_low": low,
        "ci_high": high,
        "p_value": p,
        "patterns": patterns,
        "random_share": 0.01,
    }
    return Result("data", "dimension", "xyab", "key", rows, 100, 999, 999, embedded, **numbers)


def test_verdicts_are_tried_in_order():
    results = [
        result(0.5, 0.9, 1e-9, rows=29),
        result(0.5, 0.9, 1e-9, patterns=9.9),
        result(0.02, 0.09, 1e-9),
        result(-0.9, -0.5, 1e-9),
        result(0.01, 0.5, 0.04),
        result(-0.2, 0.2, 1),
    ]
    verdicts = ["too_few", "too_few", "negligible", "associated", "inconclusive", "inconclusive"]
    assert [judgement.verdict for judgement in judged(results, 0)] == verdicts


def test_no_verdict_is_given_that_pending_results_could_change():
    results = [result(0.1, 0.5, 0.001), result(0.1, 0.5, 0.03), result(0.5, 0.9, 1e-9, embedded=0.5)]
    assert [judgement.verdict for judgement in judged(results, 1)] == ["associated", None, None]
