"""Anthropic's Messages API."""

import json
from collections.abc import Mapping
from typing import Any

import anthropic

from workbench.annotation.orders import Model
from workbench.annotation.providers import Failure
from workbench.annotation.providers.remote import BatchApi, Ended

CLOCK_SKEW_SECONDS = 900


class Anthropic(BatchApi):
    client: anthropic.AsyncAnthropic
    endpoint = "/v1/messages"
    sdk_error = anthropic.AnthropicError

    def __init__(self, model: Model, timeout: float) -> None:
        super().__init__(model, timeout)
        self.client = anthropic.AsyncAnthropic(**self.options)
        self._settings = {"max_tokens": model.max_tokens}
        if model.effort:
            self._settings["output_config"] = {"effort": model.effort}

    def _structured(self, schema: dict[str, Any]) -> dict[str, Any]:
        form = {"format": {"type": "json_schema", "schema": schema}}
        return {"output_config": self._settings.get("output_config", {}) | form}

    async def models(self) -> list[tuple[str, str]]:
        async with self.failures():
            return [
                (model.id, f"retires {model.retires_at:%Y-%m-%d}" if model.retires_at else "")
                async for model in self.client.models.list(limit=100)
                if model.lifecycle != "retired"
            ]

    async def prepare_batch(self, prompts: Mapping[str, str]) -> list[dict[str, Any]]:
        return [{"custom_id": id_, "params": self._body(prompt)} for id_, prompt in prompts.items()]

    async def create_batch(self, token: str, prepared: list[dict[str, Any]]) -> str:
        async with self.failures(transfer=True):
            created = await self.post("/v1/messages/batches", {"requests": prepared}, transfer=True)
            return str(json.loads(created)["id"])

    async def find_batches(self, token: str, size: int, since: float) -> list[str]:
        """These batches carry no metadata. Time and size narrow them down, and their results decide."""
        found = []
        async with self.failures():
            async for batch in self.client.messages.batches.list(limit=100):
                counts = batch.request_counts
                total = (
                    counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
                )
                if total == size and batch.created_at.timestamp() > since - CLOCK_SKEW_SECONDS:
                    found.append(batch.id)
        return found

    async def batch_results(self, batch: str) -> Ended | None:
        async with self.failures():
            found = await self.client.messages.batches.retrieve(batch)
            if found.processing_status != "ended":
                return None
            succeeded = found.request_counts.succeeded
        # Not the SDK's `results`, which sends the key to whatever address the reply names.
        lines, all_read = await self.results(f"/v1/messages/batches/{batch}/results")
        why = "cancelled" if found.cancel_initiated_at else "expired" if all_read else "unreadable"
        return Ended(lines, why, rest_maybe_billed=sum(isinstance(raw, str) for _, raw in lines) < succeeded)

    def _result(self, line: dict[str, Any]) -> str | Failure | None:
        result = line["result"]
        if result["type"] == "succeeded":
            return json.dumps(result["message"])
        return self.failure(400, json.dumps(result["error"]), {}) if result["type"] == "errored" else None

    async def cancel_batch(self, batch: str) -> None:
        async with self.failures():
            await self.client.messages.batches.cancel(batch)
