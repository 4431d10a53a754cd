"""What requests cost. Published prices come from genai-prices, and are estimates."""

from sessions.runs import RunTables
from workbench.annotation.orders import OFFICIAL, Order
from workbench.errors import UserError

CHARACTERS_PER_TOKEN = 3.5
GUESSED_OUTPUT_TOKENS = 5


def _rates(order: Order, batch: bool) -> tuple[float, float] | None:
    """USD per input token and per output token."""
    if order.price:
        return order.price[0] / 1e6, order.price[1] / 1e6
    if order.model.provider not in OFFICIAL:
        return (0, 0) if order.model.provider == "local" else None
    from genai_prices import Usage, calc_price

    try:
        price = calc_price(
            Usage(input_tokens=1000, output_tokens=1000),
            order.model.name,
            provider_id=order.model.provider,
            price_context={"processing": "batch"} if batch else None,
        )
    except LookupError:
        return None
    return float(price.input_price) / 1000, float(price.output_price) / 1000


class Pricing:
    """A model's price, and how many tokens it has used so far. Amounts are None where there is no price."""

    def __init__(self, order: Order, runs: RunTables) -> None:
        self._rates = {batch: _rates(order, batch) for batch in (False, True)}
        if order.budget is not None and self._rates[order.batch] is None:
            raise UserError(
                f"No price is known for {order.model.name}, so a budget cannot hold. Give its price."
            )
        usage = runs.usage(order.model.spec)
        self.measured_on: int = usage["replies"]
        self._density: float = (
            usage["input"] / usage["characters"] if self.measured_on else 1 / CHARACTERS_PER_TOKEN
        )
        self.dearest: float = usage["dearest"] or 0
        self._output: float = usage["output"] or GUESSED_OUTPUT_TOKENS

    def cost(self, input_tokens: float, output_tokens: float, batch: bool = False) -> float | None:
        rates = self._rates[batch]
        return None if rates is None else input_tokens * rates[0] + output_tokens * rates[1]

    def expected(self, characters: int, requests: int = 1, batch: bool = False) -> float | None:
        """The likely cost of requests whose prompts have so many characters in all."""
        return self.cost(characters * self._density, requests * self._output, batch)
