"""Hold what Python callers pass to the types that a signature states, as typer does a command's."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from annotate.errors import PairjuryError

Given = ParamSpec("Given")
Result = TypeVar("Result")

_LENIENT = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)


def checked(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """Pydantic's own `validate_call` would need the types in quotes, and so pandas, at import."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: Given.args, **named: Given.kwargs) -> Result:
        bound = signature.bind(*arguments, **named)
        for name, value in bound.arguments.items():
            bound.arguments[name] = _converted(signature.parameters[name], value)
        return function(*bound.args, **bound.kwargs)

    return call


def _converted(parameter: inspect.Parameter, value: object) -> object:
    kind: Any = parameter.annotation
    if kind is parameter.empty or isinstance(kind, str):
        return value
    if parameter.kind is parameter.VAR_POSITIONAL:
        kind = tuple[kind, ...]
    try:
        return TypeAdapter(kind, config=_LENIENT).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Input ")
        raise PairjuryError(f"{parameter.name} {problem}, not {value!r:.60}.") from None
