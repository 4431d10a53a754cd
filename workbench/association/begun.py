"""Whether a session has an audit at all. One that holds only ratings must not gain one by being opened."""

from sessions import audits
from workbench.association.api import Audit
from workbench.association.plan import Settings


def is_begun(audit: Audit) -> bool:
    """Whether the user has opened a dataset, or touched the word lists or the settings."""
    return bool(audit.datasets) or audits.head(audit.store) is not None or audit.settings != Settings()
