"""The reader against Malmo's schema: each element that it knows, in a smallest mission, whole and spoilt."""

import contextlib
import copy
import functools

import pytest
from lxml import etree

from simcraft_sim.errors import MissionError
from simcraft_sim.mission import schema
from simcraft_sim.mission.elements import Mission
from simcraft_sim.mission.layout import NAMESPACE, qualified
from simcraft_sim.mission.outline import outline_of
from simcraft_sim.mission.reader import parse_mission, tag_of, validate_mission
from simcraft_sim.mission.values import WordError
from simcraft_sim.mission.writer import mission_xml
from tests.shared import SHARED

NUMBERS = ["1", "+007", "-1", "0", "0.5", ".5", "1.", "1e0", "1_0", "NaN", "INF", "٣", "40", "65", "361", "2147483648"]
WORDS = ["", "true", "True", "stone", "stone dirt", "apple", "RED", "oak", "UP", "Pig", "Boat", "a0b1c2", "random"]
SAMPLES = [*NUMBERS, *WORDS[1:], "wall_sign", "chest", "move", "quit", "chat", "tp", "hotbar.1", "craft", "craftNearby"]
SAMPLES += ["smeltNearby", "place", "PER_TICK", "Survival", "clear", "default", "constant", "deny-list"]
UNLISTED = {"RewardForCollectingItemQuantity", "AgentQuitFromCollectingItemQuantity"}
"""The schema defines these, and forgets to allow them anywhere."""


@functools.cache
def malmos_schema():
    return etree.XMLSchema(file=str(SHARED / "malmo-schemas/Mission.xsd"))


def in_schema(path):
    files = [etree.parse(SHARED / f"malmo-schemas/{name}.xsd") for name in ("Mission", "MissionHandlers", "Types")]
    return {
        found for file in files for found in file.xpath(path, namespaces={"xs": "http://www.w3.org/2001/XMLSchema"})
    }


def we_accept(root):
    try:
        validate_mission(etree.tostring(root))
    except MissionError:
        return False
    return True


def routes(outline):
    yield ()
    for child in outline.children.values():
        if child.outline.tag not in UNLISTED:
            yield from ((child, *route) for route in routes(child.outline))


@functools.cache
def sample(value):
    for word in SAMPLES:
        with contextlib.suppress(WordError):
            value.read(word)
            return word
    raise AssertionError(value.field)


def fill(node, outline, route):
    """Gives the element at the end of the route."""
    node.attrib.update({name: sample(value) for name, value in outline.attributes.items()})
    node.text, target = outline.text and sample(outline.text), node
    children = {
        child.turn: child for child in reversed(outline.children.values()) if child.turn in outline.needed_turns
    }
    for _, child in sorted((children | {child.turn: child for child in route[:1]}).items()):
        inner, on_route = etree.SubElement(node, qualified(child.outline.tag)), child in route[:1]
        found = fill(inner, child.outline, route[1:] if on_route else ())
        target = found if on_route else target
    return target


def smallest_missions():
    whole = outline_of(Mission, "Mission")
    for route in routes(whole):
        root = etree.Element(qualified("Mission"), nsmap={None: NAMESPACE})
        node = fill(root, whole, route)
        if tag_of(node) == "command":  # each handler has its own, which the reader does not tell apart
            node.text = next(word for word in SAMPLES if setattr(node, "text", word) or malmos_schema()(root))
        yield root, node, route[-1].outline if route else whole


def spoilings(node, outline):
    """Each is undone before the next."""
    for name, word in node.items():
        for other in [*NUMBERS, *WORDS]:
            node.set(name, other)
            yield f"{name}={other!r}"
        del node.attrib[name]
        yield f"no {name}"
        node.set(name, word)
    word = node.text
    for node.text in [other or None for other in (*NUMBERS, *WORDS)] if outline.text else ["text"]:
        yield f"text {node.text!r}"
    node.text = word
    if (parent := node.getparent()) is not None:
        index = parent.index(node)
        node.addnext(twin := copy.deepcopy(node))
        yield "twice"
        parent.remove(twin)
        parent.remove(node)
        yield "absent"
        for other in range(len(parent) + 1):
            parent.insert(other, node)
            yield f"in place {other}"
            parent.remove(node)
        parent.insert(index, node)


def test_every_described_element_is_valid_and_is_written_back():
    for root, node, _ in smallest_missions():
        malmos_schema().assertValid(root)
        mission = parse_mission(etree.tostring(root))
        written = etree.fromstring(mission_xml(mission).encode())
        malmos_schema().assertValid(written)
        assert parse_mission(mission_xml(mission)) == mission
        assert list(written.iter(node.tag))


def test_the_reader_and_the_schema_agree_on_what_is_valid():
    differences = [
        f"<{tag_of(node)}> {how}"
        for root, node, outline in smallest_missions()
        for how in spoilings(node, outline)
        if we_accept(root) != malmos_schema()(root)
    ]
    assert differences == ["<PrioritiseOffscreenRendering> text None"]  # which is taken as left out


def test_no_element_lacks_an_attribute_that_the_schema_gives_it():
    names = in_schema("//xs:attribute/@name")
    for root, node, outline in smallest_missions():
        node.attrib.update(others := dict.fromkeys(names - outline.attributes.keys(), "1"))
        assert not malmos_schema()(root)
        assert sum("is not allowed" in error.message for error in malmos_schema().error_log) == len(others), outline.tag


@pytest.mark.parametrize(
    ("parent", "path"),
    [
        ("AgentHandlers", "//xs:group[@name='AgentMissionHandlers']//@ref"),
        ("ServerHandlers", "//xs:element[@name='ServerHandlers']//@ref"),
        ("DrawingDecorator", "//xs:element[@name='DrawObjectType' or @substitutionGroup='DrawObjectType']/@name"),
    ],
)
def test_each_element_of_the_schema_is_described_or_known_to_be_left_out(parent, path):
    (outline,) = [outline for *_, outline in smallest_missions() if outline.tag == parent]
    described = {child.outline.tag for child in outline.children.values()} - UNLISTED
    assert sorted([*described, *schema.UNSIMULATED[parent]]) == sorted(in_schema(path))


@pytest.mark.parametrize(
    ("value", "types"),
    [
        ("DrawBlock/type", "BlockType"),
        ("DrawItem/type", "BlockType ItemType"),
        ("DrawEntity/type", "EntityTypes NonLivingEntityTypes"),
        ("DrawContainer/type", "ContainerType"),
        ("Mob/type", "EntityTypes"),
        ("Block/colour", "Colour"),
        ("DrawLine/face", "Facing"),
        ("Item/variant", "StoneTypes WoodTypes FlowerTypes EntityTypes ShapeTypes MonsterEggTypes HalfTypes NoteTypes"),
        (
            "command/",
            "ContinuousMovementCommand AbsoluteMovementCommand DiscreteMovementCommand InventoryCommand ChatCommand "
            "SimpleCraftCommand NearbyCraftCommand NearbySmeltCommand PlaceCommand MissionQuitCommand "
            "HumanLevelCommand",
        ),
    ],
)
def test_the_words_are_the_schemas(value, types):
    theirs = {word for name in types.split() for word in in_schema(f"//xs:simpleType[@name='{name}']//@value")}
    assert set(schema.entry_for(value, schema.WORDS)[1]) == theirs
