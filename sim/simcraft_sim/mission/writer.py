"""A mission's description to XML that Malmo's schema accepts."""

from typing import Any

import numpy as np
from lxml import etree

from simcraft_sim.mission.elements import Mission
from simcraft_sim.mission.layout import NAMESPACE, places, qualified


def mission_xml(mission: Mission) -> str:
    """ASCII, because the mod reads missions in its machine's own character set."""
    root = etree.Element(qualified("Mission"), nsmap={None: NAMESPACE})  # type: ignore[dict-item]
    _fill(root, mission)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(root, pretty_print=True).decode()


def _fill(node: Any, element: Any) -> None:
    for place in places(element.__class__):
        field, form, path, name, _, many, default, _ = place
        holder = node
        for tag in path:
            found = holder.find(qualified(tag))
            holder = etree.SubElement(holder, qualified(tag)) if found is None else found
        if (value := getattr(element, field)) is None:
            continue
        if form == "attribute":
            if value != default:
                holder.set(name, str(value) if type(value) is int else _word(value))
            continue
        for item in value if many else [value]:
            child = etree.SubElement(holder, qualified(place.tag_of(type(item))))
            if form == "nested":
                _fill(child, item)
            else:
                child.text = _word(item)


def _word(value: object) -> str:
    if isinstance(value, float):
        return np.format_float_positional(value, trim="-")  # the schema's decimals have no exponent
    return str(value).lower() if isinstance(value, bool) else str(value)
