"""What the providers behind an SDK share: keys, and telling faults apart.

The SDKs' own retries are off, since they would repeat paid requests unseen. Redirects are not followed,
since they could carry a key to another host.
"""

import json
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, Self
from urllib.parse import urlsplit

import httpx2

from workbench.annotation.orders import MOST_CONNECTIONS, Model
from workbench.annotation.providers import Failure, Fault, Reply
from workbench.annotation.providers.reading import read_reply
from workbench.display import one_line
from workbench.errors import UserError

NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|credit balance is too low|billing_hard_limit"
    r"|(usage|spend)_limit_(exceeded|reached)"
)
BAD_SETTING = re.compile(r"unsupported_(parameter|value)")
FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt")
SHORTEST_SECRET = 8
LONGEST_ERROR = 4000

Line = tuple[str, str | Failure]
"""A line of a batch's results: our id for the request, and its raw reply or its failure."""


class Remote(ABC):
    width = 1
    client: Any
    endpoint: str
    sdk_error: type[Exception]
    _settings: dict[str, Any]

    def __init__(self, model: Model, timeout: float) -> None:
        self.model = model
        self.key_variable = f"{model.provider.upper()}_API_KEY"
        self._key = os.environ.get(self.key_variable, "").strip()
        home = os.environ.get("COMPATIBLE_BASE_URL")
        if model.provider == "compatible" and home and urlsplit(home).netloc != model.host:
            self._key = ""  # It is the key to another server.
        if not self._key and model.provider != "compatible":
            raise UserError(f"Set {self.key_variable} in the environment. Keys are never stored.")
        if not re.fullmatch(r"[!-~]*", self._key):
            raise UserError(f"{self.key_variable} holds a space or another character that no key has.")
        self.options: dict[str, Any] = {
            "api_key": self._key or "none",
            "base_url": model.base_url,
            "max_retries": 0,
            "timeout": httpx2.Timeout(timeout, connect=min(timeout, 10)),
            "http_client": httpx2.AsyncClient(limits=httpx2.Limits(max_connections=MOST_CONNECTIONS)),
        }

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.client.close()

    def scrubbed(self, text: str) -> str:
        """Text without the key, which some servers echo."""
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Turn whatever a call raises into a `Failure` that holds no key."""
        host = self.model.host
        try:
            yield
        except (self.sdk_error, httpx2.HTTPError) as error:
            if (response := getattr(error, "response", None)) is not None:
                raise self.failure(response.status_code, response.text, response.headers) from None
            cause = error.__cause__ or error
            detail = self.scrubbed(str(cause)).rstrip(".") or type(cause).__name__
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise Failure("unreachable", f"Cannot reach {host}: {detail}.") from None
            raise Failure("passing", f"No reply from {host}: {detail}.") from None
        except (ValueError, AttributeError, TypeError, KeyError):
            raise Failure("passing", f"{host} sent a reply that is not in the API's format.") from None

    def failure(self, status: int, body: str, headers: Mapping[str, str]) -> Failure:
        host, body = self.model.host, self.scrubbed(body)[:LONGEST_ERROR]
        said = body
        with suppress(ValueError, KeyError, TypeError):
            said = str(json.loads(body)["error"]["message"])
        said = one_line(said, 300)
        fault: Fault = "fatal"
        if status == 401:  # The body quotes part of the key.
            return Failure(fault, f"{host} did not accept the key. Check {self.key_variable}.", status=status)
        message = f"{host} answered {status}: {said}"
        if status == 402 or NO_CREDIT.search(body):
            message = f"The account at {host} is out of credit, or at its spending limit: {said}"
        elif status == 404 and self.model.name:
            message = f"{host} does not know the model {self.model.name!r}, or the base URL is wrong: {said}"
        elif 300 <= status < 400:
            message = f"{host} redirects elsewhere, which is not followed. Give the final base URL."
        elif status == 429:
            fault = "throttled"
        elif status in (408, 409) or status >= 500:
            fault = "passing"
        elif FILTERED.search(body):
            fault = "refusal"
        elif status not in (403, 404, 405) and not BAD_SETTING.search(body):
            fault = "error"
        return Failure(fault, message, body, _retry_after(headers), status)

    async def post(self, path: str, body: Mapping[str, Any]) -> str:
        """The reply's own text. The SDK's typed methods would drop a malformed one that was paid for."""
        with self.failures():
            response = await self.client.post(path, body=body, cast_to=httpx2.Response)
            return self.scrubbed(response.text)

    async def lines(self, path: str) -> list[Any]:
        with self.failures():
            response = await self.client.get(path, cast_to=httpx2.Response)
            return [json.loads(line) for line in self.scrubbed(response.text).split("\n") if line.strip()]

    def applied(self) -> dict[str, Any]:
        return {"temperature": "provider default"} | self._settings

    def _body(self, prompt: str) -> dict[str, Any]:
        return {"model": self.model.name, "messages": [{"role": "user", "content": prompt}], **self._settings}

    async def ask(self, prompts: list[str]) -> list[str]:
        return [await self.post(self.endpoint, self._body(prompts[0]))]

    def read(self, raw: str) -> Reply:
        return read_reply(self.model.provider, raw)

    @abstractmethod
    async def models(self) -> list[tuple[str, str]]:
        """Each model on offer, with a note."""

    @abstractmethod
    async def prepare_batch(self, prompts: Mapping[str, str]) -> Any:
        """Given prompts by our ids, do what can safely be done twice. The result is for `create_batch`."""

    @abstractmethod
    async def create_batch(self, token: str, prepared: Any) -> str:
        """Create the batch, and give its id. This is the step that must not be repeated."""

    @abstractmethod
    async def find_batches(self, token: str, size: int, since: float) -> Sequence[str]:
        """The batches that could be one whose creation was never confirmed."""

    @abstractmethod
    async def batch_results(self, batch: str) -> tuple[list[Line], str] | None:
        """None until a batch has ended. Then its lines, and why some may be absent."""

    @abstractmethod
    async def cancel_batch(self, batch: str) -> None: ...


def _retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0
