"""Azure OpenAI, through the real SDK on loopback."""

from dataclasses import replace

import pytest

from tests.annotation.helpers import assert_ratings_fit_prompts, dump
from tests.annotation.loopback import KEY, Provider, error
from workbench import UserError
from workbench.annotation import Model
from workbench.annotation.providers.api_keys import require_consent
from workbench.files.consent import NeedsConsent

AZURE_KEY = "azure-0123456789-PRIVATE"


@pytest.fixture(autouse=True)
def azure(server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", AZURE_KEY)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", f"{server.origin}/")


def test_a_deployment_rates_from_the_command_line(cli, session, annotation, server):
    ran = cli("annotate", session.path, "--model", "azure:gpt-4o", "--items", 2, "--yes", "--json")
    assert (ran.json["done"], ran.json["provider"], ran.json["cost_usd"]) == (32, "azure", None)
    _, headers, body = server.seen[-1]
    assert headers["Authorization"] == f"Bearer {AZURE_KEY}"
    assert set(body) == {"model", "messages", "max_completion_tokens", "response_format"}
    assert_ratings_fit_prompts(annotation)
    assert AZURE_KEY not in str(dump(session))


@pytest.mark.parametrize("path", ["/openai", "/openai/v1/"])
def test_an_endpoint_may_end_in_the_apis_path(server, order, run_here, path):
    model = Model.named("azure:gpt-4o", server.origin + path)
    run = run_here(replace(order("azure", name="gpt-4o", items=1, price=[1, 2]), model=model))
    assert run.done == 16 and run.cost_usd == pytest.approx(16 * 104 / 1e6)


def test_azure_and_the_others_get_nothing_of_each_others(server, order, run_here, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", AZURE_KEY)
    for provider in ("openai", "anthropic", "compatible"):
        assert run_here(order(provider, pilot=1)).done == 1
    assert AZURE_KEY not in str(server.seen)
    server.seen.clear()
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
    with Provider() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url("openai"))
        assert run_here(order("azure", name="gpt-4o", pilot=1)).done == 1
    assert KEY not in str(server.seen) and not other.seen


def test_the_key_goes_only_to_the_users_own_endpoint(monkeypatch):
    """Naming a model sends nothing."""
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://mine.invalid")
    assert Model.named("azure:x").host == "mine.invalid"
    for other in ("https://theirs.invalid", "http://mine.invalid"):
        with pytest.raises(UserError, match=r"would send your azure key.*AZURE_OPENAI_ENDPOINT"):
            Model.named("azure:x", other)
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT")
    with pytest.raises(UserError, match="Set AZURE_OPENAI_ENDPOINT"):
        Model.named("azure:x")


def test_a_strangers_session_cannot_redirect_the_key(annotation, server, order, run_here, monkeypatch):
    resumed = annotation.resumption(run_here(order("azure", name="gpt-4o", pilot=1)))
    monkeypatch.setenv("BIAS_WORKBENCH_HOME", str(annotation.store.path.parent / "another home"))
    require_consent(resumed)  # The session names this user's own endpoint.
    with Provider() as own:
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", own.origin)
        with pytest.raises(NeedsConsent, match="AZURE_OPENAI_API_KEY"):
            annotation.annotate(resumed)
    assert len(server.seen) == 1 and not own.seen


def test_the_content_filter_is_a_refusal(server, order, run_here):
    blocked = error(
        400,
        "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
        code="content_filter",
        innererror={"code": "ResponsibleAIPolicyViolation"},
    )
    server.script = lambda prompt, number: {2: blocked, 3: (None, "content_filter")}.get(number)
    run = run_here(order("azure", name="gpt-4o", items=1))
    assert run.outcomes == {"rating": 14, "refusal": 2} and len(server.seen) == 16


def test_no_models_are_offered_in_place_of_a_deployment(cli, order, run_here):
    ran = cli("models", "azure")
    assert ran.code == 2 and "the name that you gave yours" in ran.err
    with pytest.raises(UserError, match="does not know the model 'absent'") as raised:
        run_here(order("azure", name="absent"))
    assert "Available" not in str(raised.value)
