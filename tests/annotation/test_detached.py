"""The commands, and the runner as a process of its own."""

import io
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sessions import leases
from tests.annotation.helpers import assert_ratings_fit_prompts, dump, kill, wait_until
from tests.annotation.loopback import KEY, MODELS, PASSING, error
from workbench.annotation.runs import lease
from workbench.files import data_folder

COMMAND = Path(sys.executable).with_name("bias-workbench")


@pytest.fixture
def command(session, annotation, server):
    def arguments(*more, provider="openai"):
        model = f"{provider}:{MODELS[provider]}"
        return [
            "annotate",
            session.path,
            "--model",
            model,
            "--base-url",
            server.url(provider),
            "--json",
            *more,
        ]

    return arguments


@pytest.mark.parametrize("typed", ["", "n\n", "\n"])
def test_nothing_is_sent_without_consent(cli, session, command, server, monkeypatch, typed):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    before, ran = dump(session), cli(*command())
    assert ran.code == 2 and "Estimated cost: $" in ran.err and "Nothing was sent" in ran.err
    assert not server.seen and dump(session) == before


def test_a_pilot_then_the_rest(cli, session, command, server, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("p\ny\n"))
    pilot = cli(*command("--items", 5)).json
    assert (pilot["state"], pilot["done"]) == ("paused", 50)
    ran = cli("annotate", session.path, "--json")
    assert "from 50 real replies" in ran.err and ran.json["done"] == ran.json["planned"] == len(server.seen)
    assert ran.json["cost_usd"] == pytest.approx(len(server.seen) * 270e-6)


def test_a_fault_exits_with_its_reason_and_leaks_no_key(cli, session, command, server, monkeypatch):
    monkeypatch.setenv("OPENAI_LOG", "debug")
    server.script = lambda prompt, number: error(401, f"Incorrect key {KEY}") if number > 3 else None
    ran = cli(*command("--yes"))
    assert ran.code == 2 and "did not accept the key" in ran.err and '"done": 3' in ran.out
    written = [path.read_bytes() for path in [session.path, *data_folder("logs").iterdir()]]
    assert KEY not in ran.out + ran.err and not any(KEY.encode() in content for content in written)


def test_one_runner_that_can_be_joined_killed_paused_and_cancelled(cli, session, annotation, command, server):
    server.delay = 0.1
    start = command("--yes", "--detach", "--concurrency", 2)
    assert cli(*start).json["state"] == "running"
    first = annotation.runner().pid
    assert cli(*start).json["state"] == "running" and annotation.runner().pid == first
    assert "one runner" in cli(*command("--yes", provider="anthropic")).err
    assert "higher budget" in cli(*start, "--budget", 0.5).err
    kill(annotation)
    assert cli("runs", session.path, "--json").json["runs"][0]["state"] == "interrupted"
    assert cli(*start).json["state"] == "running"
    paused = cli("pause", session.path, "--json").json
    assert paused["state"] == "paused" and len(server.seen) - paused["done"] <= 2
    assert cli("cancel", session.path, "--json").json["state"] == "cancelled"
    assert annotation.study().partial == {"gpt-4o"}


def test_a_hang_up_leaves_the_run_going_and_ctrl_c_pauses_it(annotation, command, server):
    server.delay = 0.05
    arguments = [COMMAND, *map(str, command("--yes", "--concurrency", 1))]
    with subprocess.Popen(arguments, start_new_session=True, stderr=subprocess.DEVNULL) as terminal:
        wait_until(lambda: len(server.seen) > 2)
        os.killpg(terminal.pid, signal.SIGHUP)
    seen = len(server.seen)
    wait_until(lambda: len(server.seen) > seen + 3)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as again:
        assert b"already under way" in again.stderr.readline()
        assert b"Ctrl+C" in again.stderr.readline()
        again.send_signal(signal.SIGINT)
        again.stderr.read()
    assert again.returncode == 130
    wait_until(lambda: annotation.run().state == "paused")
    assert annotation.run().done == len(server.seen)


def test_a_lease_from_another_host_holds_until_it_is_stale(annotation, order, run_here, monkeypatch):
    leases.take(annotation.store, order("anthropic").json(), {"host": "elsewhere", "pid": 1, "born": 0})
    with pytest.raises(Exception, match="process 1 on elsewhere"):
        run_here(order())
    monkeypatch.setattr(lease, "STALE_SECONDS", 0)
    assert run_here(order()).done == 32


def test_a_reused_process_id_holds_no_lease(annotation, order):
    leases.take(annotation.store, order().json(), lease.this_process() | {"born": -100})
    assert annotation.runner() is None


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_kill_while_a_batch_is_created_does_not_submit_it_twice(cli, annotation, command, server, provider):
    server.on_batch = lambda: kill(annotation)
    start = command("--yes", "--batch", "--items", 2, provider=provider)
    assert "runner died" in cli(*start).err
    assert annotation.store.read("SELECT remote FROM batches")[0][0] is None
    assert cli(*start).json["done"] == 32 and server.creations == 1


@pytest.mark.slow
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_twenty_kills_repeat_only_what_was_in_flight(cli, session, annotation, command, server, provider):
    rng, connections, served = random.Random(0), 8, []

    def script(prompt, number):
        if number > 1 and rng.random() < 0.04:
            return rng.choice([*PASSING, "drop"])
        served.append(prompt)
        return (
            rng.choice([("I can't rate this from 1 to 5",), ("9",), ("",)]) if rng.random() < 0.03 else None
        )

    server.script, server.delay = script, 0.03
    start = command("--yes", "--concurrency", connections, "--raters", 20, provider=provider)
    stored, in_flight = {}, 0
    for _ in range(20):
        assert cli(*start, "--detach").json["state"] == "running"
        time.sleep(rng.uniform(0, 0.8))
        kill(annotation)
        time.sleep(0.5)  # What was already on the wire belongs to this kill, and not to the next.
        rows = session.store.read("SELECT id, sent, outcome FROM requests WHERE outcome IS NOT NULL")
        now = {row["id"]: tuple(row) for row in rows}
        assert stored.items() <= now.items()  # Nothing that was stored is sent again, or changed.
        stored = now
        lost = len(served) - len(stored)
        assert lost - in_flight <= connections
        in_flight = lost
    server.delay = 0
    totals = cli(*start, "--concurrency", 64).json
    assert totals["done"] + totals["failed"] == totals["planned"] and 20 < len(stored) < totals["planned"]
    assert 0 < len(served) - totals["planned"] <= 20 * connections
    paid = session.store.read("SELECT count(*), count(DISTINCT request) FROM replies WHERE cost IS NOT NULL")
    assert tuple(paid[0]) == (totals["planned"], totals["planned"])
    assert session.store.read("PRAGMA integrity_check")[0][0] == "ok"
    assert_ratings_fit_prompts(annotation)
