"""Where a study is served, remembered in its folder so that later links lead there too."""

from contextlib import suppress
from pathlib import Path

from annotate.errors import PairjuryError

LOOPBACK, PORT = "127.0.0.1", 8501
_FILE = ".address"


def checked(url: str | None) -> str | None:
    if url is not None and not url.startswith(("http://", "https://")):
        raise PairjuryError(f"The address {url} must start with http:// or https://.")
    return url


def remember(folder: Path, url: str) -> None:
    with suppress(OSError):  # on PostgreSQL the folder may be read-only
        (folder / _FILE).write_text(url, "utf-8")


def last(folder: Path) -> str:
    file = folder / _FILE
    return file.read_text("utf-8") if file.is_file() else f"http://{LOOPBACK}:{PORT}"
