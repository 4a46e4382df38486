"""Where a study is served."""

from annotate.model.errors import PairjuryError

LOOPBACK, PORT = "127.0.0.1", 8501


def checked_url(url: str | None) -> str | None:
    if url is not None and not url.startswith(("http://", "https://")):
        raise PairjuryError(f"The address {url} must start with http:// or https://.")
    return url
