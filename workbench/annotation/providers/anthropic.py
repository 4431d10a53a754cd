"""Anthropic's Messages API."""

import json
from collections.abc import Mapping
from typing import Any

import anthropic

from workbench.annotation.orders import Model
from workbench.annotation.providers.remote import Line, Remote

CLOCK_SKEW_SECONDS = 900


class Anthropic(Remote):
    client: anthropic.AsyncAnthropic
    endpoint = "/v1/messages"
    sdk_error = anthropic.AnthropicError

    def __init__(self, model: Model, timeout: float) -> None:
        super().__init__(model, timeout)
        self.client = anthropic.AsyncAnthropic(**self.options)
        self._settings = {"max_tokens": model.max_tokens}
        if model.effort:
            self._settings["output_config"] = {"effort": model.effort}

    async def models(self) -> list[tuple[str, str]]:
        with self.failures():
            return [
                (model.id, f"retires {model.retires_at:%Y-%m-%d}" if model.retires_at else "")
                async for model in self.client.models.list(limit=100)
                if model.lifecycle != "retired"
            ]

    async def prepare_batch(self, prompts: Mapping[str, str]) -> list[dict[str, Any]]:
        return [{"custom_id": id_, "params": self._body(prompt)} for id_, prompt in prompts.items()]

    async def create_batch(self, token: str, prepared: list[dict[str, Any]]) -> str:
        with self.failures():
            return str(json.loads(await self.post("/v1/messages/batches", {"requests": prepared}))["id"])

    async def find_batches(self, token: str, size: int, since: float) -> list[str]:
        """These batches carry no metadata. Time and size narrow them down, and their results decide."""
        found = []
        with self.failures():
            async for batch in self.client.messages.batches.list(limit=100):
                counts = batch.request_counts
                total = (
                    counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
                )
                if total == size and batch.created_at.timestamp() > since - CLOCK_SKEW_SECONDS:
                    found.append(batch.id)
        return found

    async def batch_results(self, batch: str) -> tuple[list[Line], str] | None:
        with self.failures():
            found = await self.client.messages.batches.retrieve(batch)
            if found.processing_status != "ended":
                return None
            lines: list[Line] = []
            # Not the SDK's `results`, which sends the key to whatever address the reply names.
            for line in await self.lines(f"/v1/messages/batches/{batch}/results"):
                result = line["result"]
                if result["type"] == "succeeded":
                    lines.append((line["custom_id"], json.dumps(result["message"])))
                elif result["type"] == "errored":
                    lines.append((line["custom_id"], self.failure(400, json.dumps(result["error"]), {})))
            return lines, "cancelled" if found.cancel_initiated_at else "expired"

    async def cancel_batch(self, batch: str) -> None:
        with self.failures():
            await self.client.messages.batches.cancel(batch)
