"""Mission XML to its description. What Malmo would refuse, or the description has no field for, is named by line."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lxml import etree

from simcraft_sim.errors import MissionError
from simcraft_sim.mission import schema
from simcraft_sim.mission.document import read_bytes, root_of
from simcraft_sim.mission.elements import AGENT_HANDLERS, Mission
from simcraft_sim.mission.layout import NAMESPACE
from simcraft_sim.mission.outline import Outline, outline_of
from simcraft_sim.mission.problems import Kind, Problem, ProblemError
from simcraft_sim.mission.values import LONGEST_QUOTE, WordError, quoted, suggestion


def read_mission(path: str | Path, *, handlers: bool = True) -> Mission:
    """Read a mission file. With `handlers=False` the agent's handlers are left out, whatever they are."""
    try:
        return parse_mission(read_bytes(path), handlers=handlers)
    except MissionError as error:
        raise MissionError(f"{path}: {error}") from None


def parse_mission(xml: str | bytes, *, handlers: bool = True) -> Mission:
    """Raises for the first thing that is invalid, or else for the first that is not simulated."""
    root = root_of(xml)
    for holder in () if handlers else root.findall(AGENT_HANDLERS, {"": NAMESPACE}):
        holder.clear()
    mission, unsupported = _read_valid(root)
    if unsupported:
        raise ProblemError(unsupported[0])
    return mission


def validate_mission(xml: str | bytes) -> None:
    """Raises `MissionError` if Malmo would refuse the XML, and not for what is merely not simulated."""
    _read_valid(root_of(xml))


def _read_valid(root: Any) -> tuple[Mission, list[Problem]]:
    unsupported = []

    def report(problem: Problem) -> None:
        if problem.kind == "invalid":
            raise ProblemError(problem)
        unsupported.append(problem)

    return Reader(report).read(root), unsupported


class Reader:
    """It reports each problem, leaves out what that spoils, and goes on."""

    def __init__(self, report: Callable[[Problem], None]) -> None:
        self._report = report

    def read(self, root: Any) -> Mission:
        mission: Mission = self.build(outline_of(Mission, "Mission"), root)
        return mission

    def build(self, outline: Outline, node: Any) -> Any:
        values: dict[str, Any] = {}
        self._fill(outline, node, values)
        if not outline.needed_fields <= values.keys():
            return None
        return outline.description(**values) if outline.description else next(iter(values.values()), None)

    def _fill(self, outline: Outline, node: Any, values: dict[str, Any]) -> None:
        attributes, given, text = outline.attributes, node.items(), node.text
        for name, word in given:
            if name in attributes:
                field, read = attributes[name]
                try:
                    values[field] = read(word)
                except WordError as error:
                    self._refuse(node, error.message, error.kind)
            elif not name.startswith("{"):  # xsi:schemaLocation and the like are for validators
                advice = suggestion(name, attributes, "{}") or "; remove it"
                self._refuse(node, f"<{outline.tag}> has no attribute {name[:LONGEST_QUOTE]}{advice}")
        if not outline.needed_fields <= values.keys():
            for name in outline.needed_attributes:
                if node.get(name) is None:
                    self._refuse(node, f"<{outline.tag}> needs the attribute {name}")
        if outline.text:
            try:
                values[outline.text.field] = outline.text.read(text or "")
            except WordError as error:
                self._refuse(node, error.message, error.kind)
        elif text and not text.isspace():
            self._refuse(node, f"<{outline.tag}> cannot hold the text {quoted(text.strip())}")
        if outline.children or len(node):
            self._fill_from_children(outline, node, values)

    def _fill_from_children(self, outline: Outline, parent: Any, values: dict[str, Any]) -> None:
        firsts: dict[int, str] = {}
        repeated: dict[str, list[Any]] = {}
        seen, latest, whole, ordered = set(), 0, True, outline.tag in schema.ORDERED
        for node in parent:
            if (tail := node.tail) and not tail.isspace() and not outline.text:
                self._refuse(node, f"<{outline.tag}> cannot hold the text {quoted(tail.strip())}")
            if (child := outline.children.get(node.tag)) is None:
                self._refuse_unknown(outline, node)
                whole = False
                continue
            inner, turn, field, many = child
            if turn in firsts and (not many or (outline.tag == schema.ONE_OF_EACH and inner.tag in seen)):
                self._refuse_second(outline, inner, node, inner.tag if many else firsts[turn])
                continue
            if turn < latest and ordered:
                self._refuse(node, f"<{inner.tag}> must come before <{firsts[latest]}>")
            elif turn > latest:
                latest = turn
            firsts.setdefault(turn, inner.tag)
            seen.add(inner.tag)
            if not field:
                self._fill(inner, node, values)
            elif (value := self.build(inner, node)) is not None:
                if many:
                    repeated.setdefault(field, []).append(value)
                else:
                    values[field] = value
        values.update((field, tuple(each)) for field, each in repeated.items())
        # An unknown child was probably meant as the missing one.
        for turn in sorted(outline.needed_turns - firsts.keys()) if whole else ():
            tags = [f"<{child.outline.tag}>" for child in outline.children.values() if child.turn == turn]
            self._refuse(parent, f"<{outline.tag}> needs {'one of ' * (len(tags) > 1)}{', '.join(tags)}")

    def _refuse_second(self, outline: Outline, inner: Outline, node: Any, first: str) -> None:
        if inner.tag == "AgentSection":
            self._refuse(node, "a second agent, in another <AgentSection>, is not simulated", "unsupported")
            self._fill(inner, node, {})
        elif first == inner.tag:
            self._refuse(node, f"<{inner.tag}> appears twice in <{outline.tag}>; merge them")
        else:
            self._refuse(node, f"<{outline.tag}> cannot have both <{first}> and <{inner.tag}>")

    def _refuse_unknown(self, outline: Outline, node: Any) -> None:
        tag, others = tag_of(node), schema.UNSIMULATED.get(outline.tag, {})
        if etree.QName(node).namespace != NAMESPACE:
            self._refuse(node, f"<{tag}> must be in the namespace {NAMESPACE}")
        elif tag in others:
            self._refuse(node, f"<{tag}> is not simulated: {others[tag]}", "unsupported")
        else:
            advice = suggestion(tag, [*others, *(child.outline.tag for child in outline.children.values())], "<{}>")
            self._refuse(node, f"Malmo has no <{tag}> in <{outline.tag}>{advice}")

    def _refuse(self, node: Any, message: str, kind: Kind = "invalid") -> None:
        self._report(Problem(node.sourceline, tag_of(node), kind, message))


def tag_of(node: Any) -> str:
    return str(node.tag.rpartition("}")[2][:LONGEST_QUOTE])
