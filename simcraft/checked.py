"""Dataclasses from values that a user typed or stored, with errors that name the field."""

import copyreg
import dataclasses
import functools
import pkgutil
from typing import Annotated, Any, TypeVar

import pydantic

from simcraft_sim.errors import InputError

T = TypeVar("T")

Share = Annotated[float, pydantic.Field(ge=0, le=1)]

_adapter: Any = functools.cache(pydantic.TypeAdapter)

# cloudpickle sends a script's own options to a worker by value, and a copy of this marker would pass for a default.
copyreg.pickle(type(dataclasses.MISSING), lambda _: (pkgutil.resolve_name, ("dataclasses:MISSING",)))


def option(default: Any, help: str) -> Any:
    """A field that becomes a keyword and a flag."""
    return dataclasses.field(default=default, metadata={"help": help})


def checked(kind: type[T], values: dict[str, Any], noun: str) -> T:
    """Convert the values to the fields' types, and hold them to the limits in the fields' annotations."""
    names = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    for name in values:
        if name not in names:
            raise InputError(f"there is no {noun} {name!r}; choose from {', '.join(names)}")
    try:
        result: T = _adapter(kind).validate_python(values)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ")
        field = ".".join(step for step in problem["loc"] if isinstance(step, str))
        given = f" {field}" if problem["type"] == "missing" else f" {field}={problem['input']!r}" if field else ""
        raise InputError(f"bad {noun}{given}: {cause[0].lower()}{cause[1:]}") from None
    return result
