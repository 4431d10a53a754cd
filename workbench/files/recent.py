"""The sessions that this user opened lately."""

import json
from datetime import date
from pathlib import Path

from workbench.files import data_folder, replacing
from workbench.text.display import numbered

MOST = 20
SUFFIX = ".session"


def sessions() -> list[Path]:
    """Those that still exist, the latest first."""
    try:
        names = json.loads((data_folder() / "recent.json").read_bytes())
    except (OSError, ValueError):
        return []
    return [Path(name) for name in names if Path(name).is_file()]


def remember(path: Path) -> None:
    if (earlier := sessions())[:1] == [path]:
        return
    paths = dict.fromkeys([path, *earlier])
    with replacing(data_folder() / "recent.json", secret=True) as draft:
        draft.write_text(json.dumps([str(path) for path in paths][:MOST]))


def unused_path() -> Path:
    """A place for a new session."""
    paths = (data_folder("sessions") / f"{name}{SUFFIX}" for name in numbered(f"audit-{date.today()}"))
    return next(path for path in paths if not path.exists())
