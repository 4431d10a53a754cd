"""OpenAI, and servers that speak its Chat Completions API."""

import json
import os
import re
from collections.abc import Mapping
from datetime import date
from typing import Any
from unittest.mock import patch

import openai

from workbench.annotation.orders import Model
from workbench.annotation.providers import Failure
from workbench.annotation.providers.remote import BatchApi, Ended, Line, Remote
from workbench.text.display import one_line

NOT_FOR_CHAT = re.compile("embedding|tts|whisper|dall-e|image|audio|realtime|moderation|transcribe")
UNSENT = ("batch_expired", "batch_cancelled")


class Compatible(Remote):
    client: openai.AsyncOpenAI
    endpoint = "/chat/completions"
    sdk_error = openai.OpenAIError
    limit_setting = "max_tokens"

    def __init__(self, model: Model, timeout: float) -> None:
        super().__init__(model, timeout)
        self.client = self._new_client()
        settings = {
            self.limit_setting: model.max_tokens,
            "temperature": model.temperature,
            "reasoning_effort": model.effort,
        }
        self._settings = {name: value for name, value in settings.items() if value is not None}

    def _new_client(self) -> openai.AsyncOpenAI:
        """The SDK takes keys, ids and headers from the environment. None of them is for another's server."""
        visible = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
        with patch.dict(os.environ, visible, clear=True):
            return openai.AsyncOpenAI(**self.options)

    def _structured(self, schema: dict[str, Any]) -> dict[str, Any]:
        named = {"name": "rating", "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": named}}

    async def models(self) -> list[tuple[str, str]]:
        async with self.failures():
            models = [(model.id, model.shutdown_date) async for model in self.client.models.list()]
        return sorted(
            (name, f"retires {ends}" if ends else "")
            for name, ends in models
            if not (ends and ends <= date.today().isoformat())
        )


class OpenAI(Compatible, BatchApi):
    limit_setting = "max_completion_tokens"
    labels_batches = True

    def __init__(self, model: Model, timeout: float) -> None:
        super().__init__(model, timeout)
        self._settings["store"] = False

    def _new_client(self) -> openai.AsyncOpenAI:
        return openai.AsyncOpenAI(**self.options)

    async def models(self) -> list[tuple[str, str]]:
        return [(name, note) for name, note in await super().models() if not NOT_FOR_CHAT.search(name)]

    async def prepare_batch(self, prompts: Mapping[str, str]) -> str:
        lines = (
            json.dumps(
                {"custom_id": id_, "method": "POST", "url": "/v1/chat/completions", "body": self._body(text)}
            )
            for id_, text in prompts.items()
        )
        async with self.failures(transfer=True):
            file = await self.client.files.create(
                file=("batch.jsonl", "\n".join(lines).encode()), purpose="batch"
            )
            return file.id

    async def create_batch(self, token: str, prepared: str) -> str:
        async with self.failures():
            batch = await self.client.batches.create(
                input_file_id=prepared,
                endpoint="/v1/chat/completions",
                completion_window="24h",
                metadata={"bias_workbench": token},
            )
            return batch.id

    async def find_batches(self, token: str, size: int, since: float) -> list[str]:
        async with self.failures():
            async for batch in self.client.batches.list(limit=100):
                if (batch.metadata or {}).get("bias_workbench") == token:
                    return [batch.id]
        return []

    async def batch_results(self, batch: str) -> Ended | None:
        async with self.failures():
            found = await self.client.batches.retrieve(batch)
            if found.status not in ("completed", "failed", "expired", "cancelled"):
                return None
            errors = (found.errors and found.errors.data) or []
            why = self.scrubbed(": ".join([found.status, *(error.message or "" for error in errors[:1])]))
        lines: list[Line] = []
        rest_maybe_billed = found.status == "completed"
        for file in filter(None, [found.output_file_id, found.error_file_id]):
            more, all_read = await self.results(f"/files/{file}/content")
            lines += more
            rest_maybe_billed |= not all_read
        return Ended(lines, one_line(why), rest_maybe_billed)

    def _result(self, line: dict[str, Any]) -> str | Failure | None:
        if response := line.get("response"):
            status, raw = response["status_code"], json.dumps(response["body"])
            return raw if status == 200 else self.failure(status, raw, {})
        if line["error"].get("code") in UNSENT:
            return None
        return self.failure(400, json.dumps({"error": line["error"]}), {})

    async def cancel_batch(self, batch: str) -> None:
        async with self.failures():
            await self.client.batches.cancel(batch)
