"""Where each field of a mission's description lies in the XML. The reader and the writer both follow this."""

import dataclasses
import functools
import re
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

NAMESPACE = "http://ProjectMalmo.microsoft.com"


class Place(NamedTuple):
    field: str
    form: Literal["attribute", "text", "nested"]
    path: tuple[str, ...]
    """From the described element to the one that holds the field."""
    name: str
    """The attribute, the text's element, or the tag that nested elements take in place of their class's name."""
    kinds: tuple[Any, ...]
    many: bool
    default: Any
    verbatim: bool

    def tag_of(self, kind: Any) -> str:
        return str(self.name or getattr(kind, "TAG", kind.__name__))


def qualified(tag: str) -> str:
    return f"{{{NAMESPACE}}}{tag}"


@functools.cache
def places(element: Any) -> list[Place]:
    return [_place(field) for field in dataclasses.fields(element)]


def _place(field: dataclasses.Field[Any]) -> Place:
    many = get_origin(field.type) is tuple
    hint = get_args(field.type)[0] if many else field.type
    kinds = get_args(hint) if get_origin(hint) in (UnionType, Union) else (hint,)
    rest = tuple(kind for kind in kinds if kind is not NoneType), many, field.default, "verbatim" in field.metadata
    if "text" in field.metadata:
        *path, name = _steps(field.metadata["text"])
        return Place(field.name, "text", tuple(path), name, *rest)
    if "under" in field.metadata:
        return Place(field.name, "nested", _steps(field.metadata["under"]), field.metadata["tag"], *rest)
    camel_case = re.sub("_(.)", lambda match: match[1].upper(), field.name)
    name = field.metadata.get("name", camel_case)
    return Place(field.name, "attribute", _steps(field.metadata.get("on", "")), name, *rest)


def _steps(path: str) -> tuple[str, ...]:
    return tuple(path.split("/")) if path else ()
