"""What must be allowed before a session's dataset is read again. See `consent`.

What plainly needs no question does not wait for the Hub's library to load.
"""

from workbench.corpus.dataset import Source
from workbench.files import consent


def _on_hub(source: Source) -> bool:
    return bool(source.location) and source.path is None


def source_needs(source: Source) -> dict[str, str]:
    if not _on_hub(source) or consent.is_allowed(source.location):
        return {}
    from workbench.files import hub

    return hub.dataset_needs(source.location)


def allow_source(source: Source) -> None:
    """Note that the user has named this source."""
    if _on_hub(source):
        consent.allow(source.location)
