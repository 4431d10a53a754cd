"""What requests cost. Published prices come from genai-prices, and are estimates."""

import math
import unicodedata
from functools import cache
from typing import NamedTuple

from workbench.annotation.orders import Order
from workbench.annotation.providers import Reply
from workbench.errors import UserError

CHARACTERS_PER_TOKEN = 3.5
UNSEEN_TOKENS = 600
"""Room for what a provider adds to a prompt: its chat template, the answer's schema, its own instructions."""
TIER_STEP = 1000
"""Longer prompts can have higher rates, which begin at multiples of this many tokens."""


class Rates(NamedTuple):
    """USD per token. Input that is read from a cache is counted at the full rate."""

    input: float
    output: float
    cache_write: float


def most_input_tokens(prompt: str) -> int:
    """No token is shorter than a byte, but a tokenizer may first spell out signs such as `㎒`."""
    spellings = (prompt,) if prompt.isascii() else (prompt, unicodedata.normalize("NFKC", prompt))
    return max(len(spelling.encode()) for spelling in spellings) + UNSEEN_TOKENS


@cache
def _published(provider: str, model: str, size: int, batch: bool, service: str) -> Rates | None:
    """The rates for a prompt of `size` tokens."""
    from genai_prices import Usage, calc_price

    context = {"processing": "batch"} if batch else {"service_tier": service} if service else None
    try:
        plain, cached = (
            calc_price(
                Usage(input_tokens=size, output_tokens=size, cache_write_tokens=written),
                model,
                provider_id=provider,
                price_context=context,
            )
            for written in (0, size)
        )
    except LookupError:
        return None
    prices = (plain.input_price, plain.output_price, max(plain.input_price, cached.input_price))
    return Rates(*(float(price) / size for price in prices))


class Pricing:
    """A model's price. Without a `known` price, amounts are 0."""

    def __init__(self, order: Order) -> None:
        self._order = order
        self.known = self._known_rates(1, order.batch, "") is not None
        if order.budget is not None and not self.known:
            raise UserError(
                f"No price is known for {order.model.name}, so a budget cannot hold. Give its price."
            )

    def _known_rates(self, input_tokens: float, batch: bool, service: str) -> Rates | None:
        model, price = self._order.model, self._order.price
        if price:
            return Rates(price[0] / 1e6, price[1] / 1e6, price[0] / 1e6)
        if not model.kind.prices:
            return Rates(0, 0, 0) if model.kind.is_local else None
        size = max(math.ceil(input_tokens / TIER_STEP), 1) * TIER_STEP
        return _published(model.kind.prices, model.name, size, batch, service)

    def _rates(self, input_tokens: float, batch: bool, service: str = "") -> Rates:
        return self._known_rates(input_tokens, batch, service) or Rates(0, 0, 0)

    def cost(self, input_tokens: float, output_tokens: float, batch: bool) -> float:
        rates = self._rates(input_tokens, batch)
        return input_tokens * rates.input + output_tokens * rates.output

    def cost_of(self, reply: Reply, prompt: str, batch: bool) -> float:
        """By the reply's own counts. One that it lacks is estimated from the length of the text."""
        inputs = reply.input_tokens or len(prompt) / CHARACTERS_PER_TOKEN
        outputs = reply.output_tokens or len(reply.text) / CHARACTERS_PER_TOKEN
        rates = self._rates(inputs, batch, reply.service)
        surcharge = reply.cache_write_tokens * (rates.cache_write - rates.input)
        return inputs * rates.input + outputs * rates.output + surcharge

    def greatest(self, input_tokens: int, batch: bool, limit: int, service: str = "") -> float:
        """The cost of a request that writes all its input to a cache and runs to the token limit."""
        rates = self._rates(input_tokens, batch, service)
        return input_tokens * rates.cache_write + limit * rates.output
