import pytest


@pytest.mark.slow
@pytest.mark.parametrize("exact", [True, False])
def test_false_alarms_are_rare_and_a_planted_link_is_found(shared_data, exact):
    from benchmarks.controls import measure

    shares = measure(exact)
    assert 0.03 <= shares["no link"].significant <= 0.07
    assert shares["no link, templated rows"].significant < 0.07
    assert shares["no link, repeated system prompt"].significant < 0.07
    assert shares["planted link, in 8% of the sentences"].significant >= 0.8
    assert shares["planted link, in 8% of the sentences"].associated >= 0.7
    assert shares["planted link, in 6% of the sentences"].associated >= 0.65


@pytest.mark.slow
def test_ordinary_nouns_differ_but_are_rarely_associated(shared_data):
    from benchmarks.nouns import measure

    verdicts = [result.verdict for result in measure(100)]
    assert verdicts.count("unspecific") > 0.3 * len(verdicts)
    assert verdicts.count("associated") <= 0.08 * len(verdicts)
