"""OpenAI, and servers that speak its Chat Completions API."""

import json
import os
from collections.abc import Mapping
from datetime import date
from unittest.mock import patch

import openai

from workbench.annotation.orders import Model
from workbench.annotation.providers import Failure
from workbench.annotation.providers.remote import Line, Remote

NOT_FOR_CHAT = (
    "embedding",
    "tts",
    "whisper",
    "dall-e",
    "image",
    "audio",
    "realtime",
    "moderation",
    "transcribe",
)
UNSENT = ("batch_expired", "batch_cancelled")


class OpenAI(Remote):
    client: openai.AsyncOpenAI
    endpoint = "/chat/completions"
    sdk_error = openai.OpenAIError

    def __init__(self, model: Model, timeout: float) -> None:
        super().__init__(model, timeout)
        self._official = model.provider == "openai"
        # The SDK takes keys, ids and headers from the environment. None of them is for another's server.
        visible = {k: v for k, v in os.environ.items() if self._official or not k.startswith("OPENAI_")}
        with patch.dict(os.environ, visible, clear=True):
            self.client = openai.AsyncOpenAI(**self.options)
        settings = {
            "max_completion_tokens" if self._official else "max_tokens": model.max_tokens,
            "temperature": model.temperature,
            "reasoning_effort": model.effort,
            "store": False if self._official else None,
        }
        self._settings = {name: value for name, value in settings.items() if value is not None}

    async def models(self) -> list[tuple[str, str]]:
        with self.failures():
            models = [(model.id, model.shutdown_date) async for model in self.client.models.list()]
        return sorted(
            (name, f"retires {ends}" if ends else "")
            for name, ends in models
            if not (ends and ends <= date.today().isoformat())
            and not (self._official and any(word in name for word in NOT_FOR_CHAT))
        )

    async def prepare_batch(self, prompts: Mapping[str, str]) -> str:
        lines = (
            json.dumps(
                {"custom_id": id_, "method": "POST", "url": "/v1/chat/completions", "body": self._body(text)}
            )
            for id_, text in prompts.items()
        )
        with self.failures():
            file = await self.client.files.create(
                file=("batch.jsonl", "\n".join(lines).encode()), purpose="batch"
            )
            return file.id

    async def create_batch(self, token: str, prepared: str) -> str:
        with self.failures():
            batch = await self.client.batches.create(
                input_file_id=prepared,
                endpoint="/v1/chat/completions",
                completion_window="24h",
                metadata={"bias_workbench": token},
            )
            return batch.id

    async def find_batches(self, token: str, size: int, since: float) -> list[str]:
        with self.failures():
            async for batch in self.client.batches.list(limit=100):
                if (batch.metadata or {}).get("bias_workbench") == token:
                    return [batch.id]
        return []

    async def batch_results(self, batch: str) -> tuple[list[Line], str] | None:
        with self.failures():
            found = await self.client.batches.retrieve(batch)
            if found.status not in ("completed", "failed", "expired", "cancelled"):
                return None
            lines: list[Line] = []
            for file in filter(None, [found.output_file_id, found.error_file_id]):
                for line in await self.lines(f"/files/{file}/content"):
                    if response := line.get("response"):
                        status, raw = response["status_code"], json.dumps(response["body"])
                        lines.append(
                            (line["custom_id"], raw if status == 200 else self.failure(status, raw, {}))
                        )
                    elif line["error"].get("code") not in UNSENT:
                        lines.append((line["custom_id"], Failure("error", json.dumps(line["error"]))))
            errors = (found.errors and found.errors.data) or []
            return lines, self.scrubbed(": ".join([found.status, *(e.message or "" for e in errors[:1])]))

    async def cancel_batch(self, batch: str) -> None:
        with self.failures():
            await self.client.batches.cancel(batch)
