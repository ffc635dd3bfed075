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
        holder = node
        for tag in place.path:
            found = holder.find(qualified(tag))
            holder = etree.SubElement(holder, qualified(tag)) if found is None else found
        value = getattr(element, place.field)
        for item in value if place.many else [] if value is None else [value]:
            if place.form == "nested":
                _fill(etree.SubElement(holder, qualified(place.name or type(item).__name__)), item)
            elif place.form == "text":
                etree.SubElement(holder, qualified(place.name)).text = _word(item)
            elif item != place.default:
                holder.set(place.name, _word(item))


def _word(value: object) -> str:
    if isinstance(value, float):
        return np.format_float_positional(value, trim="-")  # the schema's decimals have no exponent
    return str(value).lower() if isinstance(value, bool) else str(value)
