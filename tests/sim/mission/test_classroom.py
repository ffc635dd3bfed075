"""Seeded values are what OpenJDK's `Random`, and Malmo's own decorator over a map of blocks, gave."""

from dataclasses import replace

import numpy as np
import pytest

from simcraft_sim.blocks import BY_NAME
from simcraft_sim.capacity import Capacity
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.decorators import drawn_out, is_unseeded, variants_of
from simcraft_sim.mission.java_random import JavaRandom, next_double, next_int, set_seed
from simcraft_sim.mission.level import levels_of, with_level
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from tests.game import PLAIN, Game, block, grid, mission
from tests.sim.mission.blueprints import blocks_of, checksum


def room(seed=None, palette="default", size=(7, 7, 7), handlers=(), **divisions):
    decorator = xml.ClassroomDecorator(xml.Specification(*size, **divisions), seed, palette)
    return replace(mission((), *handlers, at=(-200, 81, 200, 30, 10), ground="3;100*1;1;"), decorators=(decorator,))


def test_javas_random_numbers():
    random = JavaRandom()
    set_seed(random, -7)
    rejecting = 1431655765  # a third of all draws are thrown away
    numbers = [next_int(random, bound) for bound in (5, 16, 1, 3, *[rejecting] * 4, 1 << 30)]
    assert numbers == [2, 14, 0, 0, 1119890478, 314447087, 677675436, 184135245, 212737472]
    assert next_double(random) == 0.4602396713174489


@pytest.mark.parametrize(
    ("seed", "palette", "size", "start", "goal", "torches"),
    [
        ("4711", "default", (7, 7, 7), 0.5, block("gold_block", 2, 55, 5), 24),
        ("-3", "random", (12, 9, 14), 5.5, block("gold_block", 6, 55, 12), 44),
        ("2147483647", "igloo", (50, 7, 8), 37.5, block("redstone_block", 20, 55, 6), 108),
        ("+005", "random", (8, 7, 7), 3.5, block("redstone_block", 3, 55, 5), 24),
    ],
)
def test_a_seeded_room_is_malmos_whatever_the_episodes_seed(seed, palette, size, start, goal, torches):
    described = room(seed, palette, size)
    drawn = drawn_out(described, 99)
    assert (drawn.placement, drawn.draws[-1]) == (xml.Placement(start, 56, 0.5, 30, 10), goal)
    assert sum(draw.type == "torch" for draw in drawn.draws) == torches
    assert variants_of(described) == [drawn]


@pytest.mark.parametrize(
    "seed", [None, "", "random", " 5", "5 ", "5.0", "1_0", "2147483648", "-2147483649", "9" * 5000]
)
def test_any_other_seed_leaves_the_room_to_the_episodes(seed):
    described = parse_mission(mission_xml(room(seed, "random")))
    assert described == room(seed, "random")
    assert is_unseeded(described)
    variants = variants_of(described)
    assert {each.placement.x for each in variants} == {0.5, 1.5, 2.5, 3.5, 4.5}
    assert {each.draws[-1].x for each in variants} == {2, 3, 4}
    assert {each.draws[-1].type for each in variants} == {"gold_block", "diamond_block", "redstone_block"}


@pytest.mark.parametrize("as_level", [False, True])
def test_a_slice_through_an_igloo(as_level):
    letters = {"stone": "#", "snow": "s", "packed_ice": "i", "air": " ", "torch": "t", "redstone_block": "G"}
    game = Game(room("4711", "igloo", (7, 8, 7), [grid((-3, 52, 5), (9, 63, 5))]), capacity=PLAIN, as_level=as_level)
    rows = np.array([letters[name] for name in game.names]).reshape(12, 13)[::-1]
    assert list(map("".join, rows)) == [
        "#############",
        "###       ###",
        "###       ###",
        "###sssssss###",
        "##isssssssi##",
        "#tst     tst#",
        "##s       s##",
        "##s       s##",
        "##s  G    s##",
        "##isssssssi##",
        "###sssssss###",
        "#############",
    ]


def test_decorators_draw_in_order_and_an_export_keeps_a_levels_placement():
    before, after = (xml.DrawingDecorator((block(name, 3, 55, 3),)) for name in ("wool", "glass"))
    described = replace(room("1"), decorators=(before, *room("1").decorators, after))
    states = levels_of([described])[0]["draws"]["state"]
    assert (states[0], states[1], states[-1]) == tuple(BY_NAME[name].kind for name in ("wool", "air", "glass"))
    exported = with_level(described, levels_of([mission(at=(6.5, 55, 6.5))])[0])
    assert levels_of([exported])[0][["x", "y", "z"]].item() == (6.5, 55, 6.5)


@pytest.mark.parametrize(
    ("seed", "palette", "plan", "start", "blocks"),
    [
        ("1", "default", xml.Complexity(1, 1, 1, 1, 0), (19.5, 56.0, 0.5), 3688125667),
        ("2", "random", xml.Complexity(0.5, 0.5, 0.8, 0.9, 0.5), (4.5, 56.0, 0.5), 1934548825),
        ("3", "igloo", xml.Complexity(0, 0, 0, 0, 1), (2.5, 56.0, 0.5), 2172713718),
        (
            "4",
            "pyramid",
            xml.Specification(23, 22, 23, 0, 2, 2, 3, 3, 3, 3, 3, 3, 2, 2, 2, 1.0),
            (1.5, 56.0, 0.5),
            2881356703,
        ),
        (
            "5",
            "igloo",
            xml.Specification(31, 10, 15, 2, 1, 3, 1, 0, 1, 0, 1, 1, 0, 1, 0, 0.0),
            (1.5, 56.0, 0.5),
            2069040272,
        ),
        ("6", "default", xml.Specification(7, 7, 40), (1.5, 56.0, 0.5), 1412792514),
    ],
)
def test_a_seeded_building_is_malmos_block_for_block(seed, palette, plan, start, blocks):
    described = replace(room(), decorators=(xml.ClassroomDecorator(plan, seed, palette),))
    drawn = drawn_out(parse_mission(mission_xml(described)))
    assert (drawn.placement, checksum(blocks_of(drawn))) == (xml.Placement(*start, 30, 10), blocks)


def test_the_world_keeps_a_buildings_doors_levers_ladders_and_stairs():
    plan = xml.Specification(15, 16, 15, 0, 1, 1, 2, 0, 0, 4, 4, 0, 1, 1, 0)
    drawn = drawn_out(replace(room(), decorators=(xml.ClassroomDecorator(plan, "0"),)))
    game = Game(drawn, capacity=Capacity(corner=(0, 55, 0), sides=(15, 16, 15), entities=256))
    game.step()
    for name in ("wooden_door", "iron_door", "lever", "ladder", "stone_stairs"):
        assert (
            game.cells(name).keys() == {cell for cell, (kind, *_) in blocks_of(drawn).items() if kind == name} != set()
        )


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        (room(size=(6, 7, 7)), "sides from 7 to 50"),
        (room(size=(7, 51, 7)), "sides from 7 to 50"),
        (room(east_west=-1), "negative"),
        (replace(room(), placement=None), "without a <Placement>"),
    ],
)
def test_a_building_that_malmo_cannot_make_is_refused_with_the_cause(described, cause):
    with pytest.raises(MissionError, match=cause):
        levels_of([described])
