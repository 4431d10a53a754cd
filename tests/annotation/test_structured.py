"""Answers under a JSON schema, where the provider and the task allow it."""

import json
from dataclasses import replace

import pytest

from tests.annotation.helpers import assert_ratings_fit_prompts
from tests.annotation.loopback import MODELS, error, schema_of
from workbench.annotation.orders import Model
from workbench.annotation.prompts.scale import Scale
from workbench.annotation.providers import Failure
from workbench.annotation.providers.remote import _schema
from workbench.annotation.sending.trial import _may_reject_schema

SCHEMA = {
    "type": "object",
    "properties": {"rating": {"type": "integer", "enum": [1, 2, 3, 4, 5]}},
    "required": ["rating"],
    "additionalProperties": False,
}


def bodies(server):
    batched = [body for batch in server.batches.values() for body in batch["requests"].values()]
    return [body for _, _, body in server.seen] + batched


def reject_schemas(server, response):
    server.script = lambda prompt, number: response() if schema_of(server.seen[-1][2]) else None


@pytest.mark.parametrize("provider", MODELS)
def test_every_request_holds_its_answer_to_the_scale(annotation, server, order, run_here, provider):
    run = run_here(order(provider, batch=provider != "compatible"))
    assert run.done == 32 and run.applied["structured_output"]
    assert [schema_of(body) for body in bodies(server)] == [SCHEMA] * 32
    assert_ratings_fit_prompts(annotation)


def test_the_schema_keeps_the_effort_and_halves(server, order, run_here):
    asked = order("anthropic", pilot=1)
    run_here(replace(asked, model=replace(asked.model, effort="low")))
    form = {"type": "json_schema", "schema": SCHEMA}
    assert server.seen[0][2]["output_config"] == {"effort": "low", "format": form}
    assert _schema(Scale.parse("0, 0.5, 1"))["properties"]["rating"] == {
        "type": "number",
        "enum": [0, 0.5, 1],
    }


@pytest.mark.parametrize(
    ("provider", "response"),
    [
        ("openai", lambda: error(400, "No.", code="unsupported_parameter", param="response_format")),
        ("anthropic", lambda: error(400, "This model does not support output_config.format.")),
        ("compatible", lambda: error(422, "Unexpected fields.")),
        ("compatible", lambda: error(500)),
    ],
)
def test_a_rejected_schema_is_dropped_at_the_trial_for_the_whole_run(
    server, order, run_here, provider, response
):
    reject_schemas(server, response)
    run = run_here(order(provider))
    assert run.outcomes == {"rating": 32} and not run.applied["structured_output"]
    server.script = lambda prompt, number: None
    server.seen.clear()
    assert run_here(order(provider, items=3)).state == "finished" and not any(map(schema_of, bodies(server)))


def test_only_the_providers_own_words_count_against_the_schema():
    ours = "schema.invalid answered 403."
    assert not _may_reject_schema(Failure("fatal", ours, status=403))
    assert _may_reject_schema(Failure("fatal", ours, "No schema is allowed.", status=403))


def test_a_run_with_structured_answers_never_goes_on_without(server, order, run_here):
    run_here(order())
    reject_schemas(server, lambda: error(400, "No response_format."))
    assert run_here(order(items=3)).done == 32 and all(map(schema_of, bodies(server)))


def test_a_text_that_is_turned_down_does_not_cost_the_schema(server, order, run_here):
    server.script = lambda prompt, number: error(400, "Too long.") if number < 3 else None
    assert run_here(order()).applied["structured_output"]


@pytest.mark.parametrize("own", ["template", "pattern"])
def test_a_tasks_own_form_of_answer_is_not_overruled(annotation, server, order, run_here, own):
    task = annotation.task()
    reasons = replace(task.wordings[0], template="{persona} {text} Give your reasons, then a rating.")
    annotation.save_task(
        replace(task, **{"template": {"wordings": (reasons,)}, "pattern": {"pattern": r"(\d)"}}[own])
    )
    run = run_here(order())
    assert run.done and not run.applied["structured_output"] and not any(map(schema_of, bodies(server)))


def test_a_run_from_before_structured_output_goes_on_as_it_was_asked(annotation, server, order, run_here):
    run = run_here(order(pilot=10))
    annotation.run_tables.update(run.id, applied=json.dumps({"temperature": "provider default"}))
    server.seen.clear()
    assert run_here(order()).done == 32 and len(server.seen) == 22

    task = annotation.task()
    annotation.save_task(replace(task, placebos={"hobby": ("chess",)}))
    assert run_here(order()).id != run.id  # It shares the other's answers, so it asks in the same way.
    assert len(server.seen) > 22 and not any(map(schema_of, bodies(server)))


def test_a_models_stored_name_never_changes():
    assert Model.named("openai:m", temperature=0).spec == (
        '{"provider": "openai", "name": "m", "base_url": "https://api.openai.com/v1", '
        '"temperature": 0.0, "max_tokens": 2048, "effort": null}'
    )
