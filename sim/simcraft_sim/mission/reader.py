"""Mission XML to its description. Whatever the description has no field for is refused, by name and line."""

import codecs
import dataclasses
import math
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from lxml import etree

from simcraft_sim.errors import MissionError
from simcraft_sim.mission.elements import AGENT_HANDLERS, Mission
from simcraft_sim.mission.layout import NAMESPACE, Place, places, qualified

MAX_BYTES = 32 << 20
BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
WORDS = {int: "a whole number", float: "a number", bool: "true or false"}


def read_mission(path: str | Path, *, handlers: bool = True) -> Mission:
    """Read a mission file. With `handlers=False` the agent's handlers are left out, whatever they are."""
    try:
        with Path(path).open("rb") as file:
            return parse_mission(file.read(MAX_BYTES + 1), handlers=handlers)
    except OSError as error:
        raise MissionError(f"cannot read {path}: {error.strerror}") from None
    except MissionError as error:
        raise MissionError(f"{path}: {error}") from None


def parse_mission(xml: str | bytes, *, handlers: bool = True) -> Mission:
    if len(xml) > MAX_BYTES:
        raise MissionError(f"the mission is over the limit of {MAX_BYTES >> 20} MB")
    data = (xml.encode() if isinstance(xml, str) else xml).removeprefix(codecs.BOM_UTF8)
    # Missions written in Python strings start with white space, which Malmo accepts and XML does not.
    stripped = data.lstrip()
    parser = etree.XMLParser(
        encoding="utf-8" if isinstance(xml, str) else None,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    reader = _Reader(lines_before=data[: len(data) - len(stripped)].count(b"\n"))
    try:
        root = etree.fromstring(stripped, parser)
    except etree.XMLSyntaxError as error:
        cause = str(error.msg).split(", line ")[0]
        raise MissionError(f"line {(error.lineno or 1) + reader.lines_before}: malformed XML: {cause}") from None
    if root.tag != qualified("Mission"):
        raise reader.error(root, f'the root must be <Mission xmlns="{NAMESPACE}">')
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise reader.error(root, "a mission cannot have a DOCTYPE; remove it")
    if not handlers:
        for holder in root.findall(AGENT_HANDLERS, {"": NAMESPACE}):
            holder.clear()
    mission: Mission = reader.build(Mission, root)
    return mission


@dataclasses.dataclass
class _Reader:
    """Takes each field out of the tree, so that whatever remains is unknown."""

    lines_before: int

    def error(self, node: Any, message: str) -> MissionError:
        return MissionError(f"line {node.sourceline + self.lines_before}: {message}")

    def build(self, element: Any, node: Any) -> Any:
        holders, values = {(): node}, {}
        for place in places(element):
            holder = self._holder(holders, place.path)
            found = [] if holder is None else self._take(place, holder)
            if found:
                values[place.field] = tuple(found) if place.many else found[0]
        self._refuse_leftovers(list(holders.values()))
        for place in places(element):
            if place.field not in values and place.default is dataclasses.MISSING:
                missing = place.name or " or ".join(kind.__name__ for kind in place.kinds)
                raise self.error(node, f"<{_tag(node)}> needs {missing}")
        return element(**values)

    def _holder(self, holders: dict[Any, Any], path: tuple[str, ...]) -> Any:
        if path not in holders:
            parent = self._holder(holders, path[:-1])
            holders[path] = None if parent is None else parent.find(qualified(path[-1]))
        return holders[path]

    def _take(self, place: Place, holder: Any) -> list[Any]:
        if place.form == "attribute":
            word = holder.attrib.pop(place.name, None)
            return [] if word is None else [self._value(place, word, holder)]
        kinds = {qualified(place.name or kind.__name__): kind for kind in place.kinds}
        nodes = list(holder.iterchildren(*kinds))[: None if place.many else 1]
        values = [
            self.build(kinds[node.tag], node) if place.form == "nested" else self._value(place, node.text or "", node)
            for node in nodes
        ]
        for node in nodes:
            holder.remove(node)
        return values

    def _value(self, place: Place, word: str, node: Any) -> Any:
        kind, word = place.kinds[0], word if place.verbatim else word.strip()
        where = f"{place.name}={word!r}" + (f" in <{_tag(node)}>" if place.form == "attribute" else "")
        if get_origin(kind) is Literal:
            choices = {str(choice): choice for choice in get_args(kind)}
            if word not in choices:
                raise self.error(node, f"{where} is not simulated; use {' or '.join(map(repr, choices))}")
            return choices[word]
        try:
            value = BOOLEANS[word] if kind is bool else kind(word)
            if kind is not float or math.isfinite(value):
                return value
        except (KeyError, ValueError):
            pass
        raise self.error(node, f"{where} must be {WORDS[kind]}")

    def _refuse_leftovers(self, holders: list[Any]) -> None:
        for holder in holders:
            if holder is None:
                continue
            for name in holder.attrib:
                if not name.startswith("{"):  # xsi:schemaLocation and the like are for validators
                    raise self.error(holder, f"<{_tag(holder)}> has no attribute {name}; check its spelling")
            for child in holder:
                if child not in holders:
                    which = "a second " if any(h is not None and h.tag == child.tag for h in holders) else ""
                    raise self.error(child, f"{which}<{_tag(child)}> in <{_tag(holder)}> is not simulated; remove it")


def _tag(node: Any) -> str:
    return str(etree.QName(node).localname)
