"""Where a study is served, remembered in its folder so that later links lead there too."""

from contextlib import suppress
from pathlib import Path

from annotate.model.addresses import LOOPBACK, PORT

_FILE = ".address"


def remember(folder: Path, url: str) -> None:
    with suppress(OSError):  # on PostgreSQL the folder may be read-only
        (folder / _FILE).write_text(url, "utf-8")


def last(folder: Path) -> str:
    file = folder / _FILE
    return file.read_text("utf-8") if file.is_file() else f"http://{LOOPBACK}:{PORT}"
