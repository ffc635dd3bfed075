"""How to say that a field of an element is more than an attribute."""

from dataclasses import field
from typing import Any


def text(path: str, **default: Any) -> Any:
    """A field held as the text of the element at this path, or of each such element."""
    return field(metadata={"text": path}, **default)


def attribute(path: str, name: str, **default: Any) -> Any:
    """A field held as an attribute of the element at this path."""
    return field(metadata={"on": path, "name": name}, **default)


def verbatim(**default: Any) -> Any:
    """An attribute in which white space matters."""
    return field(metadata={"verbatim": True}, **default)


def nested(path: str = "", tag: str = "", **default: Any) -> Any:
    """A field held as child elements of the element at this path, named after their class unless `tag` is given."""
    return field(metadata={"under": path, "tag": tag}, **default)
