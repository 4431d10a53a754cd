"""Loading from the Hugging Face Hub on a machine that may have no network."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import constants, get_session, try_to_load_from_cache

from workbench.errors import UserError

PATIENCE_SECONDS = 10


def _reachable() -> bool:
    with suppress(Exception):  # Any answer will do. The errors are those of the Hub's own HTTP client.
        get_session().head(constants.ENDPOINT, timeout=PATIENCE_SECONDS, follow_redirects=False)
        return True
    return False


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Without a network, use what was downloaded or say so. The libraries would retry for minutes."""
    if Path(name).exists() or _reachable():
        yield
        return
    before, constants.HF_HUB_OFFLINE = constants.HF_HUB_OFFLINE, True
    try:
        yield
    except Exception as error:
        cause = "HF_HUB_OFFLINE is set" if before else f"the network does not reach {constants.ENDPOINT}"
        raise UserError(
            f"{name} has not been downloaded, and {cause}. Fetch it on another machine, and give its path."
        ) from error
    finally:
        constants.HF_HUB_OFFLINE = before


def commit(name: str) -> str | None:
    """The commit of a downloaded model, which the Hub's cache has as the name of a folder."""
    if Path(name).is_dir():
        return None
    found = (try_to_load_from_cache(name, file) for file in ("modules.json", "config.json"))
    return next((Path(path).parent.name for path in found if isinstance(path, str)), None)
