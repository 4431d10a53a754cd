"""One request to a model, as it was sent and answered."""

from rich.text import Text

from widgets.text import safe
from workbench.annotation.records import Exchange


def exchange_text(exchange: Exchange) -> Text:
    return Text.assemble(
        ("Raw reply: ", "bold"),
        safe(exchange.raw or "(empty)"),
        ("\nPrompt:\n", "bold"),
        safe(exchange.prompt or "(unknown: the answer was made elsewhere)"),
    )
