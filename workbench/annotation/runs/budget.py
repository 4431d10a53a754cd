"""The ceiling on a run's cost. A request is sent only if its greatest possible cost still fits under it."""

import asyncio
import math
from bisect import bisect_right

from sessions.runs import Reserve
from workbench.annotation.orders import LONGEST_REPLY_TOKENS, Order
from workbench.annotation.providers import Reply
from workbench.annotation.providers.prices import Pricing, most_input_tokens
from workbench.text.display import dollars

SPARE_TOKENS = 8
"""Servers differ on whether the tokens that end a reply count against its limit."""
HEADROOM = 2
"""After a server has billed past a limit, this many times that bill is set aside for each request."""


def rounded_up(amount: float) -> float:
    """To the digits that `dollars` shows."""
    scale = 10_000 if amount < 0.1 else 100
    return math.ceil(amount * scale) / scale


class Budget:
    """Amounts are in USD.

    Attributes:
        spent: What the run's replies cost.
        held: What attempts may have been billed without a reply that says so.
        reserved: The greatest cost of the requests in flight.
        stretch: What a request's greatest cost is multiplied by, for a server that bills past it.
    """

    def __init__(self, order: Order, spent: float, reserve: Reserve) -> None:
        self.pricing = Pricing(order)
        self.limit = math.inf if order.budget is None else order.budget
        self.spent, self.reserved = spent, 0.0
        self.held, self.stretch = reserve
        self.max_tokens = order.model.max_tokens or LONGEST_REPLY_TOKENS
        self._billable_tokens = self.max_tokens + SPARE_TOKENS
        self._in_flight = 0
        self._turn, self._released = asyncio.Lock(), asyncio.Event()

    @property
    def left(self) -> float:
        return self.limit - self.spent - self.held - self.reserved

    def greatest(self, prompt: str, batch: bool = False) -> float:
        return self.greatest_for(most_input_tokens(prompt), batch)

    def greatest_for(self, input_tokens: int, batch: bool) -> float:
        return self.stretch * self.pricing.greatest(input_tokens, batch, self._billable_tokens)

    def would_wait(self, amount: float) -> bool:
        return amount > self.left or self._turn.locked()

    async def reserve(self, amount: float) -> bool:
        """Set an amount aside, waiting in turn for requests in flight to return theirs. False if in vain."""
        async with self._turn:
            while amount > self.left:
                if not self._in_flight:
                    return False
                self._released.clear()
                await self._released.wait()
            self._in_flight += 1
            self.reserved += amount
            return True

    def release(self, amount: float) -> None:
        self._in_flight -= 1
        self.reserved = self.reserved - amount if self._in_flight else 0  # No rounding error is left over.
        self._released.set()

    def charge(self, reply: Reply, prompt: str, batch: bool, maybe_billed: bool) -> float | None:
        """Count an attempt, and give its cost if it has one. What is not known of its bill is held."""
        answered = reply.ending not in ("malformed", "error") and maybe_billed
        cost = None
        if self.pricing.known and (answered or reply.input_tokens or reply.output_tokens):
            cost = self.pricing.cost_of(reply, prompt, batch)
            self.spent += cost
        counted = reply.input_tokens and (
            reply.output_tokens or (reply.output_tokens == 0 and not reply.text)
        )
        if maybe_billed and not counted:
            self.held += max(self.greatest(prompt, batch) - (cost or 0), 0)
        return cost

    def overrun(self, reply: Reply, cost: float, prompt: str, batch: bool) -> bool:
        """Whether a bill passed what the request allowed. Later requests get room for such a bill."""
        size, limit = most_input_tokens(prompt), self._billable_tokens
        if not (greatest := self.pricing.greatest(size, batch, limit)):
            return False
        if reply.service:  # An account can have a dearer service as its default.
            self.stretch = max(
                self.stretch, self.pricing.greatest(size, batch, limit, reply.service) / greatest
            )
        excess = max(cost / greatest, (reply.output_tokens or 0) / limit)
        if excess <= self.stretch * (1 + 1e-9):
            return False
        self.stretch = HEADROOM * excess
        return True

    def largest_limit(self, sizes: dict[int, int], room: float, batch: bool) -> int:
        """The largest token limit under which requests fit in `room`, or 0. `sizes` counts them by input."""

        def total(limit: int) -> float:
            billable = limit + SPARE_TOKENS
            each = (count * self.pricing.greatest(size, batch, billable) for size, count in sizes.items())
            return self.stretch * sum(each)

        return bisect_right(range(1, self.max_tokens + 1), room, key=total)

    def too_small(self, prompt: str) -> str:
        """Why a run cannot send its first request, and what would fit."""
        greatest = self.greatest(prompt)
        fits = f"Give a budget of at least {dollars(rounded_up(self.spent + self.held + greatest))}"
        if limit := self.largest_limit({most_input_tokens(prompt): 1}, self.limit - self.held, batch=False):
            fits += f", or a token limit (--max-tokens) of at most {limit}"
        return (
            f"The budget of {dollars(self.limit)} does not cover a single request, which can cost "
            f"{dollars(rounded_up(greatest))} if its reply runs to {self.max_tokens:,} tokens. {fits}."
        )

    def reached(self, greatest: float) -> str:
        return (
            f"The budget of {dollars(self.limit)} is reached: the next request can cost "
            f"{dollars(rounded_up(greatest))}, which is more than is left. Raise it to go on."
        )
