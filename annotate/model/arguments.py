"""Hold what Python callers pass to the types that a signature states, as typer does a command's."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from annotate.model.errors import Option, PairjuryError

_LENIENT = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)


def checked[**Given, Result](function: Callable[Given, Result]) -> Callable[Given, Result]:
    """Pydantic's own `validate_call` reads the types at import, which would load pandas."""

    @wraps(function)
    def call(*arguments: Given.args, **named: Given.kwargs) -> Result:
        signature = inspect.signature(function)
        bound = signature.bind(*arguments, **named)
        for name, value in bound.arguments.items():
            bound.arguments[name] = _converted(signature.parameters[name], value)
        return function(*bound.args, **bound.kwargs)

    return call


def several(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _converted(parameter: inspect.Parameter, value: object) -> object:
    kind: Any = parameter.annotation
    if kind is parameter.empty:
        return value
    if parameter.kind is parameter.VAR_POSITIONAL:
        kind = tuple[kind, ...]
    elif parameter.kind is parameter.VAR_KEYWORD:
        kind = dict[str, kind]
    try:
        return TypeAdapter(kind, config=_LENIENT).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Input ")
        raise PairjuryError(t"{Option(parameter.name)} {problem}, not {value!r:.60}.") from None
