"""Runs that meet a new model version, filters, stalls, outages, absurd replies and a session that moves."""

import os
import shutil
import signal
import time
from dataclasses import replace
from pathlib import Path

import pytest
from aiohttp import web

from tests.annotation.helpers import assert_ratings_fit_prompts, wait_until
from tests.annotation.loopback import completion, error, usual_reply
from workbench import Session, UserError
from workbench.annotation import describe
from workbench.annotation.orders import Design

both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def change_version(server, after):
    """Gives the replies that the server has made."""
    made = []

    def reply(*asked):
        made.append(usual_reply(*asked) | {"model": "old" if len(made) < after else "new"})
        return made[-1]

    server.reply = reply
    return made


@both
@pytest.mark.parametrize("batch", [False, True])
def test_a_new_version_is_set_aside_until_the_user_pools_it(
    annotation, server, order, run_here, provider, batch
):
    made, limits = change_version(server, after=10), {"batch": batch, "batch_size": 15, "concurrency": 4}
    run = run_here(order(provider, **limits))
    assert (run.state, run.done, run.versions) == ("stopped", 10, ("old",))
    assert "from old to new" in run.reason
    assert run.set_aside == len(made) - 10 <= 6 and annotation.study().answers.rating.count() == 10
    for resume in (annotation.quote, run_here):
        with pytest.raises(UserError, match="--pool-versions"):
            resume(order(provider, **limits))

    run = run_here(order(provider, pool_versions=True, **limits))
    assert (run.state, run.done, len(made)) == ("finished", 32, 32)
    assert "Versions, pooled: new, old" in describe.account(run)[1]
    assert_ratings_fit_prompts(annotation)


def test_the_report_leads_with_pooled_versions(session, server, order, run_here):
    change_version(server, after=10)
    run_here(order())
    run_here(order(pool_versions=True))
    assert any("pooled from these versions: new, old" in alert for alert in session.report.build().alerts)


@both
def test_a_batch_of_a_new_version_is_asked_again_only_once_the_old_is_back(server, order, run_here, provider):
    change_version(server, after=1)
    run = run_here(order(provider, batch=True))
    assert (run.state, run.pending, run.set_aside, run.partial) == ("stopped", 0, 31, True)
    assert run_here(order(provider, batch=True, retry_failed=True)).set_aside == 1 == server.creations
    change_version(server, after=99)
    run = run_here(order(provider, batch=True, retry_failed=True))
    assert (run.state, run.done, run.versions) == ("finished", 32, ("old",))


def test_a_version_that_changed_between_two_sittings_is_seen_at_the_trial(server, order, run_here):
    change_version(server, after=32)
    run_here(order())
    run = run_here(order(items=4))
    assert (run.state, run.done, len(server.seen)) == ("stopped", 32, 33)


def test_asking_for_less_leaves_the_plan_standing(annotation, server, order, run_here):
    paused = run_here(order(items=6, pilot=40))
    assert annotation.quote(order(items=2)).planned == paused.planned
    run = run_here(order(items=2))
    assert (run.state, run.planned, len(server.seen)) == ("paused", paused.planned, 40)
    assert "plan stands" in run.reason and run.order["design"]["items"] == 6 and annotation.study().partial

    other = replace(order(), design=Design(1, grid={"gender": ["Man"]}))
    wider = run_here(other)
    assert wider.planned > paused.planned and wider.pending == paused.pending
    resumed = annotation.resumption(wider)
    assert annotation.quote(resumed).to_send == wider.pending
    assert run_here(resumed).done == wider.planned == len(server.seen)


FILTERS = {
    "openrouter": lambda: error(403, metadata={"reasons": ["hate"], "flagged_input": "insufficient_quota"}),
    "gemini": lambda: web.json_response(
        {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}
    ),
    "anthropic": lambda: error(400, "Output blocked by content filtering policy"),
}


@pytest.mark.parametrize("name", FILTERS)
def test_a_content_filter_is_a_refusal_and_the_run_goes_on(server, order, run_here, name):
    server.script = lambda prompt, number: FILTERS[name]() if number in (1, 9) else None
    run = run_here(order("anthropic" if name == "anthropic" else "compatible"))
    assert (run.state, run.outcomes, len(server.seen)) == ("finished", {"rating": 30, "refusal": 2}, 32)


def test_another_403_still_stops_the_run(server, order, run_here):
    server.script = lambda prompt, number: error(403, "Wrong region.") if number > 3 else None
    run = run_here(order("compatible"))
    assert (run.state, run.failed) == ("stopped", 0)


@both
@pytest.mark.parametrize("stall", ["drip", "silence"])
def test_the_timeout_is_a_deadline_for_the_whole_reply(annotation, server, order, run_here, provider, stall):
    server.script = lambda prompt, number: stall if number == 3 else None
    assert run_here(order(provider, timeout=0.5)).done == 32
    assert annotation.store.read("SELECT 1 FROM replies WHERE raw LIKE '%within 0.5 s%'")


@pytest.mark.parametrize("answered", [0, 3])
@pytest.mark.parametrize("how", ["cancel", "SIGTERM"])
def test_cancel_and_sigterm_do_not_wait_for_a_stalled_server(
    cli, session, annotation, server, order, how, answered
):
    server.script = lambda prompt, number: ("drip", "silence")[number % 2] if number > answered else None
    launch = annotation.launch(order(concurrency=2))
    wait_until(lambda: len(server.seen) == (answered + 2 if answered else 1))
    start = time.monotonic()
    if how == "cancel":
        assert cli("cancel", session.path, "--json").json["state"] == "cancelled"
    else:
        os.kill(annotation.runner().pid, signal.SIGTERM)
    wait_until(lambda: annotation.runner() is None)
    assert time.monotonic() - start < 30  # The timeout is 300 s.
    if answered:
        run = annotation.run(launch.poll(None))
        assert (run.state, run.done, run.failed) == ("cancelled" if how == "cancel" else "paused", 3, 0)
        assert run.held_usd > 2 * 2048 * 10e-6
    else:
        with pytest.raises(UserError, match="stopped before an answer"):
            launch.poll(None)


@pytest.mark.parametrize("how", ["renamed", "folder", "replaced", "deleted"])
def test_a_session_that_is_moved_stops_the_run_and_loses_no_reply(
    session, annotation, server, order, run_here, how
):
    old = session.path
    new = (
        old.parent.with_name(f"{old.parent.name}-moved") / old.name
        if how == "folder"
        else old.with_name("new")
    )

    def move(prompt, number):
        if number == 12 and how == "deleted":
            old.unlink()
        elif number == 12 and how == "folder":
            old.parent.rename(new.parent)
        elif number == 12:
            old.rename(new)
            if how == "replaced":
                shutil.copy(new, old)

    server.script, server.delay = move, 0.05
    watched = run_here(order(items=10, concurrency=8))
    place = Path(watched.reason.rpartition(" at ")[2].partition(";")[0]) if how == "deleted" else new
    assert watched.state == "stopped" and str(place) in watched.reason and 12 <= len(server.seen) < 40
    with Session(place) as moved:
        run = moved.annotation.run()
        assert (run.state, run.done, run.held_usd) == ("stopped", len(server.seen), 0)
        assert not moved.store.faults() and moved.annotation.runner() is None


ABSURD = {
    "surrogate": lambda reply: reply | {"model": "gpt\ud83d"},
    "tokens": lambda reply: reply | {"usage": dict.fromkeys(reply["usage"], 10**20)},
    "20 MB": lambda reply: reply | {"padding": "x" * 20_000_000},
    "40 MB": lambda reply: reply | {"padding": "x" * 40_000_000},
}


@both
@pytest.mark.parametrize("name", ABSURD)
@pytest.mark.parametrize("batch", [False, True])
def test_an_absurd_reply_is_one_error(session, annotation, server, order, run_here, provider, name, batch):
    made = []

    def reply(*asked):
        made.append(1)
        return ABSURD[name](usual_reply(*asked)) if len(made) == 5 else usual_reply(*asked)

    server.reply = reply
    run = run_here(order(provider, batch=batch, budget=5))
    assert (run.state, run.outcomes, len(made)) == ("finished", {"rating": 31, "error": 1}, 32)
    assert session.path.stat().st_size < 1_000_000 and run.cost_usd < 0.01 and len(run.versions) == 1
    assert bool(run.held_usd) == (name == "tokens" or (name == "40 MB" and not batch))
    if "MB" in name:
        assert annotation.store.read("SELECT 1 FROM replies WHERE raw LIKE 'The reply%limit%'")


@pytest.mark.parametrize(
    "usage", [{"prompt_tokens": "many"}, {"prompt_tokens": -5}, [1], {"total_tokens": 1e400}]
)
def test_counts_that_are_no_numbers_cost_no_other_reply(server, order, run_here, usage):
    odd = completion(False, "gpt-4o", "3") | {"usage": usage}
    server.script = lambda prompt, number: web.json_response(odd) if number == 4 else None
    run = run_here(order())
    assert run.state == "finished" and run.done >= 31 and run.held_usd > 0


@pytest.mark.parametrize("status", [500, 502, 503])
@pytest.mark.parametrize("concurrency", [1, 16])
def test_a_server_that_fails_for_good_stops_the_run(server, order, run_here, status, concurrency):
    server.script = lambda prompt, number: error(status, "Down.") if number > 5 else None
    run = run_here(order(items=5, concurrency=concurrency))
    assert (run.state, run.done, run.failed) == ("stopped", 5, 0) and f"{status}: Down" in run.reason
    server.script = lambda prompt, number: None
    assert run_here(order(items=5)).done == run.planned


@pytest.mark.parametrize("status", [500, 503])
def test_an_outage_among_the_last_requests_is_no_finish(server, order, run_here, status):
    server.script = lambda prompt, number: error(status, "Down.") if number > 5 else None
    run = run_here(order(items=1))
    assert run.state == "stopped" and f"{status}: Down" in run.reason


def test_a_text_that_always_breaks_the_server_holds_up_no_other(annotation, server, order, run_here):
    def text_of(prompt):
        return prompt.partition("<text>")[2].partition("</text>")[0]

    def script(prompt, number):
        texts = list(dict.fromkeys(map(text_of, server.prompts)))
        return "500" if texts.index(text_of(prompt)) == 1 else None

    server.script = script
    run = run_here(order(items=5))
    assert (run.state, run.outcomes["error"]) == ("finished", 16)
