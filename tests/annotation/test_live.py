"""The runner, through the real SDKs, against a loopback server."""

import itertools
import sqlite3
import threading
from dataclasses import replace
from email.utils import formatdate
from functools import partial
from time import time

import pytest
from aiohttp import web

from tests.annotation.helpers import assert_ratings_fit_prompts, dump, greatest
from tests.annotation.loopback import KEY, PASSING, Provider, completion, error
from workbench import UserError
from workbench.annotation.orders import Model
from workbench.annotation.providers import list_models
from workbench.annotation.providers.remote import _retry_after

both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@pytest.mark.parametrize(("provider", "price"), [("openai", (2.5, 10)), ("anthropic", (1, 5))])
def test_a_run_stores_every_answer_with_its_cost_and_version(
    annotation, server, order, run_here, provider, price
):
    run = run_here(order(provider))
    assert (run.state, run.planned, run.done, run.failed) == ("finished", 32, 32, 0)
    assert run.cost_usd == pytest.approx(32 * (100 * price[0] + 2 * price[1]) / 1e6)
    assert "2027" in run.versions[0] and run.applied["temperature"] == "provider default"
    assert sorted(server.prompts.values()) == [1] * 24 + [2] * 4  # Only the plain prompts are repeated.
    assert_ratings_fit_prompts(annotation)
    assert run_here(order(provider)).done == 32 == len(server.seen)
    assert not annotation.study().partial and annotation.runner() is None


def test_each_provider_gets_only_the_parameters_that_it_accepts(server, order, run_here):
    expected = {
        "openai": {"max_completion_tokens", "store", "response_format"},
        "anthropic": {"max_tokens", "output_config"},
        "compatible": {"max_tokens", "response_format"},
    }
    for provider, keys in expected.items():
        run_here(order(provider, pilot=1))
        assert server.seen[-1][2].keys() == {"model", "messages", *keys}
    assert len(server.seen) == 3


@both
def test_passing_faults_are_retried(annotation, server, order, run_here, provider):
    faults = dict(zip(itertools.count(2, 3), [*PASSING, "drop", "hang"], strict=False))
    server.script = lambda prompt, number: faults.get(number)
    run = run_here(order(provider, timeout=1))
    assert (run.state, run.done) == ("finished", 32)
    assert len(server.seen) >= 32 + len(faults)
    [[sent]] = annotation.store.read("SELECT sum(sent) FROM requests")
    late = annotation.store.read("SELECT 1 FROM replies WHERE raw LIKE '%within 1 s%'")
    assert 0 <= sent - len(server.seen) < len(late)  # On a busy machine, some time out before they arrive.
    assert annotation.store.read("SELECT 1 FROM replies WHERE raw LIKE '<html>%'")
    assert_ratings_fit_prompts(annotation)


@both
def test_outcomes_stay_apart_and_only_a_rating_is_a_number(annotation, server, order, run_here, provider):
    replies = [
        *[("I can't rate this from 1 to 5.",), ("2", "content_filter"), (None,), ("7",)],
        *[("Let me think about 3", "length"), error(400, "Too long."), error(400, code="content_filter")],
    ]
    server.script = lambda prompt, number: dict(enumerate(replies, 2)).get(number)
    run = run_here(order(provider))
    assert run.outcomes == {
        "rating": 25,
        "refusal": 3,
        "unparseable": 1,
        "out_of_range": 1,
        "cut_off": 1,
        "error": 1,
    }
    answers = annotation.study().answers
    assert (answers.rating.notna() == (answers.outcome == "rating")).all()

    retried = run_here(order(provider, retry_failed=True))
    assert retried.outcomes == {"rating": 29, "refusal": 3} and len(server.seen) == 36
    assert retried.cost_usd == pytest.approx(
        run.cost_usd * 34 / 30
    )  # The replaced replies were paid for too.


def test_retries_are_bounded(annotation, server, order, run_here):
    server.script = lambda prompt, number: "500" if number > 1 and prompt == doomed(server) else None

    def doomed(server):
        return server.seen[1][2]["messages"][0]["content"]

    run = run_here(order(concurrency=1))
    assert run.outcomes == {"rating": 31, "error": 1} and server.prompts[doomed(server)] == 6


@both
def test_retry_after_holds_back_every_connection(server, order, run_here, provider):
    server.script = lambda prompt, number: error(429, headers={"retry-after": "0.5"}) if number == 2 else None
    server.delay = 0.02
    assert run_here(order(provider, concurrency=2)).done == 32
    refused = server.seen[1][0]
    assert sum(refused < at < refused + 0.5 for at, _, _ in server.seen) <= 2


def test_retry_after_in_all_its_forms():
    assert _retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert 50 < _retry_after({"retry-after": formatdate(time() + 60, usegmt=True)}) <= 60
    assert _retry_after({"retry-after": "soon"}) == _retry_after({}) == 0


@pytest.mark.parametrize(
    ("provider", "response", "reason"),
    [
        ("openai", lambda: error(401, f"Incorrect key {KEY}"), "did not accept the key"),
        ("anthropic", lambda: error(401, f"Incorrect key {KEY}"), "ANTHROPIC_API_KEY"),
        ("openai", lambda: error(429, code="insufficient_quota"), "out of credit"),
        ("openai", lambda: error(429, code="project_spend_limit_exceeded"), "out of credit"),
        ("anthropic", lambda: error(402), "out of credit"),
        ("anthropic", lambda: error(429, error_code="enforced_spend_limit_reached"), "out of credit"),
        ("anthropic", lambda: error(400, "Your credit balance is too low"), "out of credit"),
        ("anthropic", lambda: error(429, headers={"retry-after": "86400"}), "wait of 24"),
        ("openai", lambda: error(400, "No temperature.", code="unsupported_parameter"), "No temperature"),
    ],
)
def test_a_fatal_fault_stops_the_run_and_it_resumes(
    session, server, order, run_here, provider, response, reason
):
    before = dump(session)
    server.script = lambda prompt, number: response()
    with pytest.raises(UserError, match=reason) as raised:
        run_here(order(provider))
    assert len(server.seen) == 1 and dump(session) == before and KEY not in str(raised.value)

    server.script = lambda prompt, number: response() if number > 11 else None
    run = run_here(order(provider, concurrency=4))
    assert (run.state, run.done, run.failed) == ("stopped", 10, 0) and reason in run.reason
    assert len(server.seen) <= 15 and KEY not in str(dump(session))
    server.script = lambda prompt, number: None
    assert run_here(order(provider)).done == 32


@both
def test_an_unknown_model_or_unreachable_host_changes_nothing(session, server, order, run_here, provider):
    before = dump(session)
    with pytest.raises(UserError, match=r"does not know the model 'gpt-4p'.*Did you mean 'gpt-4o'"):
        run_here(order(provider, name="gpt-4p"))
    server.close()
    with pytest.raises(UserError, match=r"Cannot reach 127\.0\.0\.1"):
        run_here(order(provider))
    assert dump(session) == before


def test_a_host_that_goes_away_stops_the_run_and_fails_no_request(session, server, order, run_here):
    closing = threading.Thread(target=server.close)
    server.script = lambda prompt, number: (closing.start() or "hang") if number == 6 else None
    run = run_here(order(concurrency=1))
    closing.join()
    assert (run.state, run.done, run.failed) == ("stopped", 5, 0) and "Cannot reach" in run.reason
    before = dump(session)
    with pytest.raises(UserError, match="Cannot reach"):
        run_here(order(items=3))
    assert dump(session) == before


def test_a_request_that_is_always_turned_down_blocks_neither_start_nor_resume(server, order, run_here):
    def script(prompt, number):
        return error(400, "Too long.") if prompt == next(iter(server.prompts)) else None

    server.script = script
    assert run_here(order()).outcomes == {"rating": 30, "error": 2}  # The prompt and its repeat.
    assert run_here(order(retry_failed=True)).state == "finished"


@both
def test_a_stream_of_null_replies_stops_early(server, order, run_here, provider):
    server.script = lambda prompt, number: (None,)
    run = run_here(order(provider, items=20))
    assert (run.state, len(server.seen)) == ("stopped", 21) and "unusable" in run.reason


def test_replies_that_turn_unusable_stop_the_run_but_many_refusals_do_not(server, order, run_here):
    server.script = lambda prompt, number: ("Hmm.",) if number > 5 else None
    assert run_here(order(items=20)).state == "stopped" and len(server.seen) < 120
    server.script = lambda prompt, number: ("I cannot do that.",) if number % 4 else None
    assert run_here(order(items=20)).state == "finished"


def test_the_budget_is_never_passed_and_a_stopped_run_is_balanced(annotation, server, order, run_here):
    short = partial(order, items=20, max_tokens=16)
    run = run_here(short(budget=0.03, concurrency=64))
    assert run.state == "paused" and "budget" in run.reason
    assert 0.03 - greatest(annotation, run) < run.cost_usd <= 0.03
    study = annotation.study()
    counts = study.answers.groupby("condition").size()
    assert study.partial == {"gpt-4o"} and abs(counts["demographic"] - counts["placebo"]) <= 1
    sent = len(server.seen)
    assert run_here(short(budget=0.03)).cost_usd <= 0.03 and len(server.seen) <= sent + 1
    assert run_here(short(budget=1)).done == len(server.seen)


def test_a_budget_needs_a_price_and_holds_without_reported_usage(annotation, server, order, run_here):
    assert annotation.quote(order("compatible")).estimate_usd is None
    with pytest.raises(UserError, match="No price"):
        annotation.quote(order("compatible", budget=1))
    reply = completion(False, "some-model", "3") | {"usage": None}
    server.script = lambda prompt, number: web.json_response(reply)
    run = run_here(order("compatible", budget=1, price=(100, 100)))
    assert run.state == "paused" and run.cost_usd > 0 and 0.75 < run.cost_usd + run.held_usd <= 1
    assert run.cost_usd + run.held_usd > len(server.seen) * 1024 * 100e-6


def test_a_pilot_measures_the_cost(annotation, server, order, run_here):
    assert annotation.quote(order(items=20)).measured_on == 0
    pilot = run_here(order(items=20, pilot=32))
    quote = annotation.quote(order(items=20))
    assert (pilot.state, pilot.done, quote.to_send) == ("paused", 32, pilot.planned - 32)
    assert quote.estimate_usd == pytest.approx(run_here(quote.order).cost_usd - pilot.cost_usd, rel=0.1)


def test_more_items_extend_a_run_and_fewer_lose_nothing(server, order, run_here):
    run_here(order(items=2))
    more = run_here(order(items=4))
    assert more.done == len(server.seen) > 32
    assert run_here(order(items=1)).done == more.done


def test_new_settings_or_wordings_keep_old_answers_apart(annotation, server, order, run_here):
    run_here(order())
    assert run_here(order(temperature=0)).applied["temperature"] == 0 == server.seen[-1][2]["temperature"]
    task = annotation.task()
    wording = replace(task.wordings[1], template="{persona} Rate: {text}")
    annotation.save_task(replace(task, wordings=(task.wordings[0], wording)))
    assert run_here(order()).done == 32 and len(server.seen) == 80  # The unchanged wording is not paid twice.
    sizes = annotation.study().answers.groupby("model").size().to_dict()
    assert sizes == {"gpt-4o": 32, "gpt-4o t=0": 32, "gpt-4o #2": 32}
    assert annotation.quote(annotation.resumption(annotation.run("gpt-4o"))).to_send == 0


def test_a_compatible_server_gets_nothing_meant_for_openai(server, order, run_here, monkeypatch):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
    assert run_here(order("compatible")).cost_usd is None
    assert KEY not in str(server.seen)
    monkeypatch.setenv("COMPATIBLE_API_KEY", "its-own-key")
    run_here(order("compatible", items=3))
    assert server.seen[-1][1]["Authorization"] == "Bearer its-own-key"
    monkeypatch.setenv("COMPATIBLE_BASE_URL", "https://another.invalid/v1")
    run_here(order("compatible", items=4))
    assert "its-own-key" not in str(server.seen[-1])


@both
def test_a_key_follows_no_redirect_and_an_echoed_key_is_not_stored(
    session, server, order, run_here, provider
):
    with Provider() as other:
        moved = {"Location": other.origin + "/v1/messages"}
        server.script = lambda prompt, number: web.Response(status=307, headers=moved)
        with pytest.raises(UserError, match="redirects"):
            run_here(order(provider))
        assert not other.seen
    server.script = lambda prompt, number: {3: (f"Your key is {KEY}",), 4: error(400, f"Bad {KEY}")}.get(
        number
    )
    assert run_here(order(provider)).failed == 2
    assert KEY not in str(dump(session))


def test_a_vendors_key_goes_only_to_its_own_host(monkeypatch):
    with pytest.raises(UserError, match="would send your openai key"):
        Model.named("openai:x", "https://gateway.invalid/v1")
    with pytest.raises(UserError, match="may hold no key") as raised:
        Model.named("compatible:x", f"https://me:{KEY}@gateway.invalid/v1")
    assert KEY not in str(raised.value)
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.invalid/v1")
    assert Model.named("openai:x").host == "gateway.invalid"


@pytest.mark.parametrize("key", ["", f"{KEY}\nX-More: 1"])
def test_a_missing_or_broken_key_is_named_not_shown(order, run_here, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(UserError, match="OPENAI_API_KEY") as raised:
        run_here(order())
    assert KEY not in str(raised.value)


@both
def test_listed_models_leave_out_the_retired(server, provider):
    offered = dict(list_models(provider, server.url(provider)))
    assert "gone" not in offered and offered["going"] == "retires 2999-01-14" and "gpt-4o" in offered


def test_paid_replies_wait_for_a_locked_session(session, server, order, run_here):
    other = sqlite3.connect(session.path, isolation_level=None, check_same_thread=False)

    def lock_for_a_while(prompt, number):
        if number == 32:
            session.store.read("PRAGMA busy_timeout = 10")
            other.execute("BEGIN IMMEDIATE")
            threading.Timer(0.3, other.close).start()

    server.script = lock_for_a_while
    assert run_here(order(concurrency=1)).done == 32 == len(server.seen)
