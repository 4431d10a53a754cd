"""Providers: each sends prompts and reads raw replies. Each SDK is imported only when it is used."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from workbench.annotation.orders import Model, address
from workbench.annotation.prompts.scale import Scale
from workbench.errors import UserError

if TYPE_CHECKING:
    from workbench.annotation.providers.remote import Remote

Fault = Literal["passing", "throttled", "unreachable", "error", "refusal", "fatal"]
"""The first three are worth another attempt. `error` and `refusal` end one request, `fatal` the run."""
Ending = Literal["refusal", "cut_off", "error", "malformed"]
"""How a reply went wrong, by the provider's own account. A `malformed` one is not in the API's format."""


class Failure(Exception):
    """A request that brought no answer.

    `wait` is the pause that the provider asked for, in seconds. `maybe_billed` is set where the model may
    have worked on the request all the same.
    """

    def __init__(
        self,
        fault: Fault,
        message: str,
        raw: str = "",
        wait: float = 0,
        status: int = 0,
        maybe_billed: bool = False,
    ) -> None:
        super().__init__(message)
        self.fault, self.raw, self.wait, self.status = fault, raw or message, wait, status
        self.maybe_billed = maybe_billed


@dataclass(frozen=True)
class Reply:
    """What a raw reply says. `input_tokens` includes cached ones, and `output_tokens` reasoning."""

    text: str
    ending: Ending | None
    version: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_write_tokens: int = 0
    service: str = ""
    """The tier that served the request, such as `priority`, which can have its own price."""


class Provider(Protocol):
    width: int
    """How many prompts `ask` takes at once."""

    def applied(self) -> dict[str, Any]:
        """The settings that every request is made with."""

    async def ask(self, prompts: list[str]) -> list[str]:
        """One attempt: a raw reply for each prompt, or a `Failure`."""

    def read(self, raw: str) -> Reply:
        """Open a raw reply that `ask` has just given."""


def _connect_remote(model: Model, timeout: float) -> "Remote":
    address(model.provider, model.base_url)  # A stored address may come from someone else's session.
    if model.provider == "anthropic":
        from workbench.annotation.providers.anthropic import Anthropic

        return Anthropic(model, timeout)
    from workbench.annotation.providers.openai import OpenAI

    return OpenAI(model, timeout)


def connect(model: Model, scale: Scale, timeout: float) -> Provider:
    if model.provider == "local":
        from workbench.annotation.providers.local import Local
        from workbench.files import hub

        with hub.fetching(model.name):
            return Local(model.name, scale)
    return _connect_remote(model, timeout)


def list_models(provider: str, base_url: str | None = None) -> list[tuple[str, str]]:
    """The models that a provider offers now, each with a note such as the day it retires."""
    url = address(provider, base_url)
    if provider == "local":
        from workbench.annotation.providers.downloaded import downloaded_models

        return downloaded_models()

    async def listed() -> list[tuple[str, str]]:
        async with _connect_remote(Model(provider, "", url), timeout=20) as connection:
            return await connection.models()

    try:
        return asyncio.run(listed())
    except Failure as failure:
        raise UserError(str(failure)) from None
