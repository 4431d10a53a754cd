"""What must be allowed before a session's encoder is loaded, or its dataset read again. See `consent`.

What plainly needs no question does not wait for the Hub's library to load.
"""

from pathlib import Path

from workbench import consent
from workbench.corpus.dataset import Source
from workbench.encoding.identity import DEFAULT_ENCODER


def _on_hub(source: Source) -> bool:
    return bool(source.location) and source.path is None


def encoder_needs(name: str) -> dict[str, str]:
    if (name == DEFAULT_ENCODER or consent.is_allowed(name)) and not Path(name).is_dir():
        return {}
    from workbench import hub

    return hub.model_needs(name, "encoder")


def source_needs(source: Source) -> dict[str, str]:
    if not _on_hub(source) or consent.is_allowed(source.location):
        return {}
    from workbench import hub

    return hub.dataset_needs(source.location)


def allow_source(source: Source) -> None:
    """Note that the user has named this source."""
    if _on_hub(source):
        consent.allow(source.location)
