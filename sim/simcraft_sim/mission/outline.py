"""What each element of a file may hold, worked out from the descriptions' fields."""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simcraft_sim.mission.layout import Place, places, qualified
from simcraft_sim.mission.schema import REQUIRED
from simcraft_sim.mission.values import value_reader


class Value(NamedTuple):
    field: str
    read: Callable[[str], Any]


class Child(NamedTuple):
    outline: "Outline"
    turn: int
    """Its place in the order. Alternatives share one."""
    field: str = ""
    """Where it goes whole. Otherwise it only holds some of its parent's fields."""
    many: bool = False


@dataclass
class Outline:
    tag: str
    description: Any = None
    attributes: dict[str, Value] = field(default_factory=dict)
    text: Value | None = None
    children: dict[str, Child] = field(default_factory=dict)
    """By their qualified tags."""
    needed_attributes: list[str] = field(default_factory=list)
    needed_turns: set[int] = field(default_factory=set)
    needed_fields: set[str] = field(default_factory=set)


@functools.cache
def outline_of(description: Any, tag: str) -> Outline:
    whole = Outline(tag, description)
    for place in places(description):
        needed, holder = place.default is dataclasses.MISSING, whole
        whole.needed_fields |= {place.field} if needed else set()
        for step in place.path:
            holder = _holder(holder, step, needed)
        if place.form == "attribute":
            holder.attributes[place.name] = Value(place.field, value_reader(holder.tag, place))
            holder.needed_attributes += [place.name] * needed
        elif place.form == "text":
            holder = _holder(holder, place.name, needed, place if place.many else None)
            holder.text = Value(place.field, value_reader(holder.tag, place))
        else:
            turn = len(holder.children)
            for kind in place.kinds:
                _add(holder, Child(outline_of(kind, place.tag_of(kind)), turn, place.field, place.many), needed)
    return whole


def _holder(parent: Outline, tag: str, needed: bool, repeated: Place | None = None) -> Outline:
    if qualified(tag) not in parent.children:
        _add(parent, Child(Outline(tag), len(parent.children), *(repeated.field, True) if repeated else ()), needed)
    return parent.children[qualified(tag)].outline


def _add(parent: Outline, child: Child, needed: bool) -> None:
    parent.children[qualified(child.outline.tag)] = child
    if needed or child.outline.tag in REQUIRED:
        parent.needed_turns.add(child.turn)
