"""What the formats share: a record, the rows made of it, and cells that hold lists."""

import json
from collections.abc import Iterator
from typing import Any

Item = dict[str, Any]
# A row, or in its place the words for what was left out.
Rows = Iterator[Item | str]


def judge_name(judge: Any) -> str | None:
    """FastChat writes the model together with the name of its prompt."""
    if isinstance(judge, list) and judge:
        return str(judge[0])
    return judge if isinstance(judge, str) else None


def is_list(cell: Any) -> bool:
    return isinstance(cell, list) or (isinstance(cell, str) and cell.startswith("["))


def as_list(cell: Any) -> list[Any]:
    return list(json.loads(cell) if isinstance(cell, str) else cell) if is_list(cell) else [cell]
