"""Both audits through a real sshd on loopback, and connections that are cut."""

import getpass
import json
import os
import pty
import random
import re
import shlex
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.annotation.loopback import MODELS, Provider
from tests.system.machine import COMMAND, Terminal, alive, family, kill, needs, run, succeed, wait_until
from workbench import Session
from workbench.files import cache_folder

pytestmark = pytest.mark.slow

PASSED_ON = ("BIAS_WORKBENCH_", "HF_HOME", "HF_HUB_", "LC_ALL", "SSL_CERT_")
COLOUR = re.compile(r"\x1b\[(\d+;)*([34][0-8]|9[0-7]|10[0-7])[;m]")


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    """The server's process, and the command that logs in to it."""
    server, client, folder = needs("sshd"), needs("ssh"), tmp_path_factory.mktemp("sshd")
    for name in ("host", "user"):
        succeed(needs("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / name)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        "AuthenticationMethods publickey\nPidFile none\nStrictModes no\nUsePAM no\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    options = [
        "IdentitiesOnly=yes",
        "IdentityAgent=none",
        "BatchMode=yes",
        f"UserKnownHostsFile={folder}/known",
    ]
    login = [client, "-F", os.devnull, "-i", folder / "user", "-p", port, *(f"-o{o}" for o in options)]
    login.append(f"{getpass.getuser()}@127.0.0.1")
    process = subprocess.Popen([server, "-D", "-f", folder / "config", "-E", folder / "log"])
    try:
        wait_until(lambda: run(*login, "true").returncode == 0, 15, (folder / "log").read_text)
        yield process, login
    finally:
        kill(family(process.pid))
        process.wait()


@pytest.fixture
def connect(sshd):
    def connect(*command, size=(80, 24)):
        settings = [f"{name}={value}" for name, value in os.environ.items() if name.startswith(PASSED_ON)]
        line = (
            f"cd {shlex.quote(str(Path.cwd()))} && exec {shlex.join(map(str, ['env', *settings, *command]))}"
        )
        return Terminal(*sshd[1][:-1], "-t", sshd[1][-1], line, size=size)

    return connect


@pytest.fixture
def tmux():
    """A tmux on the server, which attaches to its session if that exists."""
    command = [needs("tmux"), "-f", os.devnull, "-L", f"workbench-{os.urandom(4).hex()}"]
    yield [*command, "new-session", "-A", "-s", "audit"]
    run(*command, "kill-server")


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def cut(sshd):
    """Kill the client. All that the login started must end, but for an annotation runner."""

    def cut(user):
        started = [
            p for p in family(sshd[0].pid)[1:] if "workbench.annotation.sending.daemon" not in p.cmdline()
        ]
        os.kill(user.pid, signal.SIGKILL)
        wait_until(lambda: not any(map(alive, started)), 15, lambda: [*filter(alive, started)])

    return cut


def load_ratings(user):
    chance = random.Random(0)
    rows = [
        f"{item};r{rater};Remark {item};{chance.randint(1, 5)};{('Man', 'Woman')[rater % 2]}\n"
        for item in range(12)
        for rater in range(6)
    ]
    Path("ratings.csv").write_text("item;rater;text;offensiveness;gender\n" + "".join(rows))
    user.types("3")
    user.sees("Press o to load")
    user.types("o", "ratings.csv", "Enter")
    user.sees("Check the columns")
    user.types("Enter")
    user.sees("72 ratings of 12 items")


def start_run(user, provider):
    user.types("n", "End", "Enter")
    user.sees("base URL")
    user.types(provider.url("compatible"), "Enter")
    user.clicks(MODELS["compatible"])
    user.sees("on offensiveness")
    user.types("Enter")
    user.sees("Start this run?")
    user.types("y")


@pytest.mark.parametrize(
    ("in_tmux", "size", "look"),
    [
        (False, (80, 24), "NO_COLOR=1"),
        (False, (200, 50), "TEXTUAL_THEME=textual-light"),
        (True, (80, 24), "TEXTUAL_THEME=textual-light"),
        (True, (200, 50), "NO_COLOR=1"),
    ],
)
def test_both_audits_and_their_report(connect, cut, tmux, provider, advice, session, in_tmux, size, look):
    session.audit.use_lexicon("bennion2024")
    command = [*tmux * in_tmux, "env", look, COMMAND, "open", session.path]
    with connect(*command, size=size) as user:
        user.sees("Press o to open a dataset")
        user.types("o", advice, "Enter")
        user.sees("male nearer to career", "saved")
        above_tmuxs_bar = user.screen(styles=True).splitlines()[:-1]
        assert any(map(COLOUR.search, above_tmuxs_bar)) == (look != "NO_COLOR=1")
        user.types("a", "laddie", "Enter", "Escape")
        user.sees("“laddie” never occurs", "saved")
        load_ratings(user)
        start_run(user, provider)
        user.sees(" finished ")
        user.types("4")
        user.sees(MODELS["compatible"], "Summary")
        user.types("5")
        user.sees("0 decided")
        user.types("h")
        user.sees("1 decided")
        user.types("Escape")
        user.sees("Gaps")
        user.clicks("6")
        user.sees("✓Findings")
        cut(user)
    with connect(*command, size=size) as user:
        user.sees("✓Findings")
        user.types("w", "report.html", "Enter")
        user.sees("Wrote", "scp ")
        user.quits()
    report = Path("report.html").read_text()
    assert all(words in report for words in ("male nearer to career", "laddie", MODELS["compatible"]))
    assert len(session.review.decisions()) == 1


def test_a_cut_during_an_edit_an_embedding_job_and_a_run(connect, cut, provider, session, monkeypatch):
    monkeypatch.setenv("BIAS_WORKBENCH_CACHE", str(Path("cache").absolute()))
    lines = [f"{('He', 'She')[n % 2]} counted {n} boxes on shelf {n * 7 % 1009}." for n in range(6000)]
    Path("boxes.jsonl").write_text("\n".join(json.dumps({"text": line}) for line in lines))
    session.audit.use_lexicon("bennion2024")
    session.audit.open("boxes.jsonl")
    command = COMMAND, "open", session.path

    with connect(*command) as user:
        user.sees("Words: gender")
        user.types("a", "laddie", "Enter", "halfwa")
        user.sees("laddie", "halfwa")
        cut(user)
    assert "laddie" in session.audit.lexicon["gender"].x.words

    with connect(*command) as user:
        user.sees("embedding")
        shards = wait_until(
            lambda: (found := set(cache_folder().rglob("*.shard"))) and len(found) > 2 and found
        )
        assert not session.audit.findings().results
        cut(user)

    provider.delay = 0.5
    with connect(*command) as user:
        wait_until(lambda: session.audit.findings().results)
        assert all(shard.exists() for shard in shards)
        load_ratings(user)
        start_run(user, provider)
        user.sees(" running ")
        cut(user)
    assert session.annotation.run().partial
    provider.delay = 0
    wait_until(lambda: session.annotation.runner() is None)
    with Session(session.path) as again:
        ended = again.annotation.run()
    assert ended.state == "finished" and ended.done == ended.planned == len(provider.seen)


def test_a_connection_that_stalls_before_it_drops_leaves_nothing_running(session):
    ours, theirs = pty.openpty()
    app = subprocess.Popen([COMMAND, "open", session.path], stdin=theirs, stdout=theirs, stderr=theirs)
    started = []
    try:
        seen = b""
        while b"Words" not in seen:
            seen += os.read(ours, 2**16)
        os.write(ours, b"]" * 60)  # Nobody reads what these draw, so the app's output backs up.
        time.sleep(3)
        started = family(app.pid)
        os.close(ours)
        app.send_signal(signal.SIGHUP)
        wait_until(lambda: not any(map(alive, started)), 15)
    finally:
        kill([*started, *family(app.pid)])
        app.wait()
        os.close(theirs)
        with suppress(OSError):
            os.close(ours)
