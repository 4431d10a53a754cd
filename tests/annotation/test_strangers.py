"""Resuming a session that was made on another machine."""

import pytest

from tests.annotation.loopback import KEY
from tests.annotation.test_screen import user_of
from workbench.annotation.providers.api_keys import require_consent
from workbench.files import consent
from workbench.files.consent import NeedsConsent


@pytest.fixture
def arrive(server, monkeypatch, tmp_path):
    """Call it to be on a machine that has allowed nothing, and has a key."""

    def arrive():
        monkeypatch.setenv("BIAS_WORKBENCH_HOME", str(tmp_path / "another home"))
        monkeypatch.setenv("COMPATIBLE_API_KEY", KEY)
        server.seen.clear()

    return arrive


@pytest.mark.parametrize("provider", ["compatible", "openai"])
def test_no_key_goes_to_the_sessions_address_unasked(
    cli, session, annotation, server, order, run_here, arrive, provider
):
    run = run_here(order(provider, pilot=2))
    arrive()
    ran = cli("annotate", session.path, "--yes")
    assert ran.code == 2 and f"{provider.upper()}_API_KEY, the task's texts" in ran.err
    assert server.url(provider) in ran.err
    with pytest.raises(NeedsConsent) as raised:
        annotation.annotate(annotation.resumption(run))
    assert not server.seen
    consent.allow(*raised.value.asked)
    assert cli("annotate", session.path, "--yes", "--json").json["done"] == 32 and KEY in str(server.seen)


def test_cancelling_a_strangers_batch_asks_too(annotation, server, order, run_here, arrive):
    server.finish_batches, server.on_batch = False, annotation.pause
    run = run_here(order(batch=True))
    arrive()
    with pytest.raises(NeedsConsent):
        annotation.cancel(run)


@pytest.mark.parametrize("how", ["typed", "in the environment", "no key"])
def test_an_address_of_the_users_own_needs_no_question(
    annotation, server, order, run_here, arrive, monkeypatch, how
):
    resumed = annotation.resumption(run_here(order("compatible", pilot=2)))
    arrive()
    with pytest.raises(NeedsConsent):
        require_consent(resumed)
    if how == "typed":
        run_here(order("compatible", pilot=1))
    elif how == "no key":
        monkeypatch.delenv("COMPATIBLE_API_KEY")
    else:
        monkeypatch.setenv("COMPATIBLE_BASE_URL", server.url("compatible"))
    require_consent(resumed)


async def test_the_app_asks_and_offers_no_strangers_address(session, annotation, server, order, arrive):
    annotation.annotate(order("compatible", pilot=2))
    session.store.put("annotate.url", server.url("compatible"))
    arrive()
    async with user_of(session) as user:
        await user.sees(" paused ")
        await user.press("n", "end", "enter")
        await user.sees("http://localhost:8000/v1")
        await user.press("escape", "r")
        await user.sees("COMPATIBLE_API_KEY")
        assert not server.seen
        await user.press("y")
        await user.sees("Start this run?")
        await user.press("y")
        await user.sees(" finished ")
