"""Write a file whole or not at all."""

import os
import secrets
from pathlib import Path

from annotate.model.errors import PairjuryError


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise PairjuryError(f"Cannot write {path}: {error.strerror}.") from None
