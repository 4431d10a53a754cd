"""Each provider of models, registered once. Other code asks what a provider can do, never what it is called.

`--help` names the providers, so this module stands outside `annotation` and imports nothing heavy.
"""

from typing import Literal, NamedTuple

from workbench.errors import unknown

ReplyFormat = Literal["chat_completions", "messages", "probabilities"]


class Registration(NamedTuple):
    """A provider.

    Attributes:
        menu: What the app says of it.
        client: Its class in `annotation.providers`, as `module:Class`. It is imported only to connect.
        replies: The format in which its raw replies are read.
        address_variable: The variable that names the server to which its key belongs.
        address: The vendor's own server.
        any_server: Whether the user may name any server, which may need no key.
        max_tokens: The default limit. Far more than a number needs, because reasoning counts against it.
        prices: Its id in genai-prices, if its prices are published there.
        is_local: Whether the model runs on this machine, and is read from its probabilities.
    """

    menu: str
    client: str
    replies: ReplyFormat = "chat_completions"
    key_variable: str = ""
    address_variable: str = ""
    address: str = ""
    any_server: bool = False
    max_tokens: int = 2048
    takes_temperature: bool = True
    has_batches: bool = False
    prices: str = ""
    is_local: bool = False


PROVIDERS = {
    "openai": Registration(
        menu="needs OPENAI_API_KEY",
        client="openai:OpenAI",
        key_variable="OPENAI_API_KEY",
        address_variable="OPENAI_BASE_URL",
        address="https://api.openai.com/v1",
        has_batches=True,
        prices="openai",
    ),
    "anthropic": Registration(
        menu="needs ANTHROPIC_API_KEY",
        client="anthropic:Anthropic",
        replies="messages",
        key_variable="ANTHROPIC_API_KEY",
        address_variable="ANTHROPIC_BASE_URL",
        address="https://api.anthropic.com",
        takes_temperature=False,
        has_batches=True,
        prices="anthropic",
    ),
    # A deployment can have any name, so its name says nothing of its price.
    "azure": Registration(
        menu="needs AZURE_OPENAI_API_KEY and AZURE_OPENAI_ENDPOINT",
        client="azure:Azure",
        key_variable="AZURE_OPENAI_API_KEY",
        address_variable="AZURE_OPENAI_ENDPOINT",
    ),
    "compatible": Registration(
        menu="vLLM, llama.cpp, Ollama and the like",
        client="openai:Compatible",
        key_variable="COMPATIBLE_API_KEY",
        address_variable="COMPATIBLE_BASE_URL",
        any_server=True,
        max_tokens=1024,
    ),
    "local": Registration(
        menu="a Hugging Face model on this machine; free, and needs no key",
        client="local:Local",
        replies="probabilities",
        is_local=True,
    ),
}


def registered(provider: str) -> Registration:
    if provider not in PROVIDERS:
        raise unknown("provider", provider, PROVIDERS)
    return PROVIDERS[provider]
