"""The budget is a ceiling. What was spent is taken from the server's own bill."""

import json
import random
import re
from dataclasses import replace

import pytest
from aiohttp import web

from tests.annotation.helpers import dump, kill, wait_until
from tests.annotation.loopback import MODELS, PASSING, error, usual_reply
from workbench import UserError
from workbench.annotation.orders import Order
from workbench.annotation.providers.prices import Pricing, most_input_tokens

both = pytest.mark.parametrize("provider", ["openai", "anthropic"])
PRICES = {"openai": (2.5, 10), "anthropic": (1, 5)}


class Till:
    """Makes the server's replies, and bills them. `tokens(limit)` says how long each one is."""

    def __init__(self, server, price, tokens, batch_share=0.5, per_byte=0.25):
        self.price, self.tokens, self.batch_share, self.per_byte = price, tokens, batch_share, per_byte
        self.bill, self.replies = 0.0, 0
        self.hides_reasoning = False
        server.reply = self.reply

    def reply(self, body, anthropic, batch=False):
        inputs = int(len(body["messages"][0]["content"].encode()) * self.per_byte) + 30
        outputs = self.tokens(body.get("max_tokens") or body["max_completion_tokens"])
        self.bill += (
            (inputs * self.price[0] + outputs * self.price[1]) / 1e6 * (self.batch_share if batch else 1)
        )
        self.replies += 1
        if anthropic:
            usage = {"input_tokens": inputs - 20, "cache_read_input_tokens": 20, "output_tokens": outputs}
        else:
            shown = 1 if self.hides_reasoning else outputs
            usage = {"prompt_tokens": inputs, "completion_tokens": shown, "total_tokens": inputs + outputs}
        return usual_reply(body, anthropic) | {"usage": usage}


def short_then_long(server, provider):
    till = Till(server, PRICES[provider], lambda limit: 1 if till.replies < 3 else 1000)
    return till


@both
@pytest.mark.parametrize("batch", [False, True])
def test_short_replies_do_not_let_long_ones_pass_the_budget(server, order, run_here, provider, batch):
    till, server.delay = short_then_long(server, provider), 0.01
    run = run_here(order(provider, items=10, max_tokens=1000, budget=0.02, concurrency=64, batch=batch))
    assert (run.state, run.needs) == ("paused", "budget")
    assert 0.005 < till.bill <= 0.02 and run.cost_usd == pytest.approx(till.bill)


@both
def test_the_quoted_cap_covers_a_whole_batch(annotation, server, order, run_here, provider):
    till = Till(server, PRICES[provider], lambda limit: limit, per_byte=1)
    quote = annotation.quote(order(provider, items=10, max_tokens=20_000, batch=True))
    run = run_here(quote.order)
    assert (run.state, server.creations, quote.rounds) == ("finished", 1, None)
    assert 5 < till.bill <= quote.order.budget < 1.1 * till.bill


@both
def test_a_quote_foretells_the_rounds_and_what_avoids_them(annotation, server, order, run_here, provider):
    Till(server, PRICES[provider], lambda limit: 5, per_byte=0.2)
    budget = 0.1 * PRICES[provider][0]
    tight = order(provider, items=6, batch=True, budget=budget)
    quote = annotation.quote(tight)
    rounds = quote.rounds
    assert f"about {rounds.count} rounds" in str(quote) and f"--max-tokens {rounds.max_tokens} " in str(quote)
    assert annotation.quote(replace(tight, budget=rounds.budget_usd)).rounds is None
    assert run_here(tight).state == "finished" and server.creations == rounds.count > 3

    lower = order(provider, items=6, batch=True, budget=budget, max_tokens=rounds.max_tokens)
    assert annotation.quote(lower).rounds is None
    assert run_here(lower).state == "finished" and server.creations == rounds.count + 1
    higher = order(provider, items=6, batch=True, budget=budget, max_tokens=int(1.1 * rounds.max_tokens))
    assert annotation.quote(higher).rounds.count == 2


def test_a_budget_too_small_for_one_request_says_what_fits(session, annotation, server, order, run_here):
    before = dump(session)
    for refuse in (annotation.quote, run_here):
        with pytest.raises(UserError, match="does not cover a single request") as raised:
            refuse(order(budget=0.02))
    assert not server.seen and dump(session) == before
    budget, limit = re.search(r"at least \$([\d.]+), .* at most (\d+)", str(raised.value)).groups()
    assert (
        run_here(order(budget=float(budget))).done
        and run_here(order(budget=0.02, max_tokens=int(limit))).done
    )
    with pytest.raises(UserError, match="does not cover"):
        annotation.quote(order(budget=0.02, max_tokens=int(limit) + 1))


def test_reasoning_that_only_the_total_reports_is_counted(server, order, run_here):
    till = Till(server, (3, 15), lambda limit: 600)
    till.hides_reasoning = True
    run = run_here(order("compatible", items=10, price=(3, 15), budget=0.3))
    assert run.cost_usd == pytest.approx(till.bill) and 0.28 < till.bill <= 0.3


def test_a_server_that_bills_past_the_limit_stops_the_run_at_once(server, order, run_here):
    till = Till(server, (3, 15), lambda limit: 5 if till.replies < 4 else 3 * limit)
    till.hides_reasoning = True
    asked = order("compatible", items=10, price=(3, 15), budget=0.5, concurrency=1)
    run = run_here(asked)
    assert (run.state, run.done) == ("stopped", 5) and "3,072 out" in run.reason
    run = run_here(replace(asked, concurrency=64))
    assert run.needs == "budget" and 0.35 < till.bill <= 0.5 and run.cost_usd == pytest.approx(till.bill)


def test_every_connection_works_under_a_far_budget_and_a_near_one_is_used_up(server, order, run_here):
    server.delay = 0.2
    run_here(order(items=4, budget=5, concurrency=32))
    times = [at for at, _, _ in server.seen]
    assert times[32] - times[1] < server.delay
    server.delay = 0.005
    run = run_here(order(items=20, max_tokens=100, budget=0.05, concurrency=64))
    assert 0.05 - 0.005 < run.cost_usd <= 0.05


def test_attempts_without_a_reply_are_held_but_are_no_cost(annotation, server, order, run_here):
    server.script = lambda prompt, number: {1: "drop", 5: "html", 6: error(504), 7: "500"}.get(number)
    run = run_here(order())
    assert run.cost_usd == pytest.approx(32 * 270e-6)
    assert 3 * 2048 * 10e-6 < run.held_usd < 4 * 2048 * 10e-6
    assert f"${run.held_usd:.4f} held" in str(annotation.quote(order(items=3)))
    assert run_here(order(items=3, budget=run.cost_usd + run.held_usd + 0.01)).done == 32


def test_trials_that_never_succeed_use_up_the_budget(server, order, run_here):
    till = Till(server, PRICES["openai"], lambda limit: limit)
    server.script = lambda prompt, number: web.json_response(
        till.reply(server.seen[-1][2], False) | {"choices": 0}
    )
    for _ in range(3):
        with pytest.raises(UserError) as raised:
            run_here(order(budget=0.2))
    assert "does not cover" in str(raised.value) and 0.15 < till.bill <= 0.2


def test_what_was_in_flight_at_a_kill_counts(annotation, server, order, run_here):
    till = Till(server, PRICES["openai"], lambda limit: limit)
    server.script = lambda prompt, number: (
        till.reply(server.seen[-1][2], False) and "silence" if number > 1 else None
    )
    asked = order(items=10, budget=0.5, concurrency=16)
    annotation.start(asked)
    wait_until(lambda: len(server.seen) == 17)
    kill(annotation)
    server.script = lambda prompt, number: None
    assert run_here(asked).done > 1 and till.bill <= 0.5


@both
def test_a_batch_that_is_submitted_again_is_held(annotation, server, order, run_here, provider):
    server.on_create = "failed"
    assert run_here(order(provider, batch=True)).needs == "batch"
    server.on_create = None
    run = run_here(order(provider, batch=True, resubmit=True))
    assert run.done == 32 and run.held_usd > 31 * 2048 * PRICES[provider][1] / 2e6


def test_tiers_and_cache_writes_have_their_own_prices(server, order, run_here):
    pricing = Pricing(order("anthropic", name="claude-haiku-5-5"))
    assert pricing.cost(100_000, 1000, batch=False) == pytest.approx((100_000 * 0.1 + 1000 * 0.5) / 1e6)
    assert pricing.greatest(100_001, False, 2048) == pytest.approx((100_001 * 0.625 + 2048 * 2.5) / 1e6)

    usage = {"input_tokens": 10, "cache_creation_input_tokens": 400, "output_tokens": 2}
    server.reply = lambda body, *_: usual_reply(body, True) | {"usage": usage}
    assert run_here(order("anthropic", pilot=1)).cost_usd == pytest.approx((10 + 400 * 1.25 + 2 * 5) / 1e6)


def test_a_dearer_service_tier_is_counted_and_reserved(server, order, run_here):
    till = Till(server, (4.25, 17), lambda limit: 1 if till.replies < 3 else limit)
    server.reply, server.delay = lambda *asked: till.reply(*asked) | {"service_tier": "priority"}, 0.02
    run = run_here(order(items=10, budget=0.5, concurrency=64))
    assert run.needs == "budget" and run.cost_usd == pytest.approx(till.bill) and till.bill <= 0.5


def test_no_tokenizer_passes_the_bound_on_input():
    assert most_input_tokens("ﷺ" * 1000) > 33_000 and most_input_tokens("🙂" * 1000) > 4000


@pytest.mark.parametrize("seed", range(30))
def test_no_run_spends_more_than_its_budget(annotation, server, order, run_here, seed):
    """Prices, reply lengths, faults, concurrency and batches vary, and each run is resumed and retried."""
    rng = random.Random(seed)
    provider = rng.choice(list(MODELS))
    price, limit = (10 ** rng.uniform(-1, 1.5), 10 ** rng.uniform(-1, 2)), rng.choice([1, 16, 300, 4096])
    cheap_at_first, faulty = rng.randrange(12), rng.choice([0, 0.1, 0.3])

    def tokens(limit):
        return 1 if till.replies < cheap_at_first else rng.choice([1, rng.randint(1, limit), limit, limit])

    till = Till(server, price, tokens, batch_share=1, per_byte=rng.choice([0.25, 1]))
    till.hides_reasoning = rng.random() < 0.5

    def script(prompt, number):
        if rng.random() >= faulty:
            return None
        fault = rng.choice(
            ["500", "429", "529", "drop", "html", "half", "504", "no usage", "no text", "silence"]
        )
        if fault in ("500", "429", "529") or server.creations > creations:
            return fault if fault in PASSING else "500"
        reply = till.reply(server.seen[-1][2], provider == "anthropic")  # These faults are billed.
        return {
            "504": error(504),
            "no usage": web.json_response(reply | {"usage": None}),
            "no text": web.Response(text=json.dumps({"usage": reply["usage"]})),
        }.get(fault, fault)

    server.script, server.delay = script, rng.choice([0, 0.003])
    dearest = (1500 * price[0] + limit * price[1]) / 1e6
    budget = 0
    for attempt in range(3):
        budget += (
            rng.choice([0, 1]) * rng.uniform(1, 10) * dearest if attempt else rng.uniform(1.2, 12) * dearest
        )
        creations = server.creations
        batch = provider != "compatible" and rng.random() < 0.5
        server.answer_at_most = rng.choice([None, None, 2])
        server.on_create = rng.choice([None, None, "lost"])
        asked = order(provider, items=6, max_tokens=limit, price=price, budget=budget, batch=batch)
        asked = replace(asked, timeout=0.3) if faulty else asked
        limits = {"concurrency": rng.choice([1, 4, 64]), "batch_size": rng.choice([3, Order.batch_size])}
        try:
            run = run_here(replace(asked, retry_failed=attempt == 2, **limits))
        except UserError:  # The trial failed.
            assert faulty
        else:
            assert till.bill <= (run.cost_usd or 0) + run.held_usd + 1e-12
            assert faulty or run.cost_usd == pytest.approx(till.bill)
        assert 0 < till.bill <= budget
