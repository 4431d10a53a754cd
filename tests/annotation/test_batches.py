"""Both Batch APIs, through the real SDKs."""

from dataclasses import replace

import pytest

from tests.annotation.helpers import assert_ratings_fit_prompts, greatest

pytestmark = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def test_a_batch_is_joined_by_id_and_costs_half(annotation, server, order, run_here, provider):
    server.script = lambda prompt, number: "refused" if number == 5 else None
    run = run_here(order(provider, batch=True, batch_size=20))
    assert (run.state, run.outcomes) == ("finished", {"rating": 30, "error": 2})
    assert (len(server.seen), server.creations) == (1, 2)
    each = {"openai": 270e-6, "anthropic": 110e-6}[provider]
    assert run.cost_usd == pytest.approx(each * (1 + 29 / 2))
    assert_ratings_fit_prompts(annotation)


def test_a_batch_whose_confirmation_was_lost_is_found(annotation, server, order, run_here, provider):
    stranger = {"model": "m", "messages": [{"content": "Someone else's prompt"}]}
    server.add_batch({f"other-{n}": stranger for n in range(31)}, provider == "anthropic")
    server.on_create = "lost"
    assert run_here(order(provider, batch=True)).done == 32 and server.creations == 1
    assert_ratings_fit_prompts(annotation)


def test_a_batch_that_cannot_be_found_is_submitted_again_only_when_asked(server, order, run_here, provider):
    server.on_create = "failed"
    assert "never confirmed" in run_here(order(provider, batch=True)).reason
    server.on_create = None
    for batch in (True, False):
        assert run_here(order(provider, batch=batch)).state == "stopped"
    assert (server.creations, len(server.seen)) == (1, 1)
    assert run_here(order(provider, batch=True, resubmit=True)).done == 32 and server.creations == 2


def test_an_expired_batch_keeps_its_answers_and_waits_to_be_resumed(server, order, run_here, provider):
    server.answer_at_most = 10
    run = run_here(order(provider, batch=True))
    assert (run.state, run.done, run.failed, server.creations) == ("stopped", 11, 0, 1)
    assert "21 requests unanswered (expired)" in run.reason
    server.answer_at_most = None
    assert run_here(order(provider, batch=True)).done == 32
    assert len(server.batches["batch_1"]["requests"]) == 21


def test_a_batch_fits_the_budget(annotation, order, run_here, provider):
    run = run_here(order(provider, items=20, max_tokens=16, batch=True, budget=0.01))
    assert run.state == "paused" and 0.01 - greatest(annotation, run) < run.cost_usd <= 0.01


def test_pausing_leaves_a_batch_and_cancelling_collects_its_part(
    annotation, server, order, run_here, provider
):
    server.finish_batches, server.answer_at_most = False, 7
    server.on_batch = annotation.pause
    assert run_here(order(provider, batch=True)).state == "paused"
    assert annotation.quote(order(provider)).to_send == 0
    run = run_here(replace(order(provider, batch=True), cancel=True))
    assert (run.state, run.done, run.failed, server.creations) == ("cancelled", 8, 0, 1)


def test_a_deleted_batch_can_be_submitted_again(annotation, server, order, run_here, provider):
    server.finish_batches, server.on_batch = False, annotation.pause
    run_here(order(provider, batch=True))
    server.batches.clear()
    server.finish_batches, server.on_batch = True, lambda: None
    assert "has been deleted" in run_here(order(provider, batch=True)).reason and server.creations == 1
    assert run_here(order(provider, batch=True, resubmit=True)).done == 32
