"""JSON whose numbers keep their spelling."""

import json
from typing import Any


class Number(str):
    """A number in JSON, as it was written: an answer of 1.50 is not 1.5."""


def as_json(value: Any) -> str:
    """A cell that holds a list or an object, as text."""

    def numbered(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: numbered(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return list(map(numbered, part))
        return json.loads(part) if isinstance(part, Number) and len(part) < 100 else part

    return json.dumps(numbered(value), ensure_ascii=False, default=str)
