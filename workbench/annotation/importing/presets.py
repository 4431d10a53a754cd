"""Public ratings that can be loaded by name."""

from pathlib import Path

from workbench.errors import UserError
from workbench.files import cache_folder, expanded, replacing

POPQUORN = (
    "https://raw.githubusercontent.com/Jiaxin-Pei/Potato-Prolific-Dataset/"
    "dbb118c29b3d9bcce5aa172d8249ded9ece4df84/dataset"
)
PRESETS = {
    "popquorn-offensiveness": "offensiveness/raw_data.csv",
    "popquorn-politeness": "politeness_rating/raw_data.csv",
}


def located(file: str | Path) -> Path:
    """The path of a file, or of a preset, which is downloaded once."""
    if file not in PRESETS:
        return expanded(file)
    from http.client import HTTPException
    from urllib.request import urlopen

    path, url = cache_folder("presets") / f"{file}.csv", f"{POPQUORN}/{PRESETS[str(file)]}"
    if not path.exists():
        try:
            with urlopen(url, timeout=30) as reply:
                content = reply.read()
        except (OSError, HTTPException) as error:
            raise UserError(
                f"Cannot download {url}: {error}. Fetch it elsewhere, and load the file."
            ) from error
        with replacing(path, secret=True) as draft:
            draft.write_bytes(content)
    return path
