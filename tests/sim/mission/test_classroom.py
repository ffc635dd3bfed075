"""Seeded values are what OpenJDK's `Random`, and Malmo's own decorator over a map of blocks, gave."""

from dataclasses import replace

import numpy as np
import pytest

from simcraft_sim.blocks import BY_NAME
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.decorators import drawn_out, is_unseeded, variants_of
from simcraft_sim.mission.java_random import JavaRandom, next_double, next_int, set_seed
from simcraft_sim.mission.level import levels_of, with_level
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from tests.game import PLAIN, Game, block, grid, mission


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
    ("described", "cause"),
    [
        (room(size=(7, 7, 15)), "<southNorth> division.*<length> of at most 14"),  # Malmo tries one unasked
        (room(size=(15, 7, 7), east_west=1), "<eastWest> division.*<width> of at most 14"),
        (room(size=(7, 10, 7), above_below=1), "<aboveBelow> division.*<height> of at most 9"),
        (room(size=(6, 7, 7)), "<width>.*from 7 to 50"),
        (room(size=(7, 51, 7)), "<height>.*from 7 to 50"),
        (room(east_west=-1), "negative"),
        (replace(room(), placement=None), "without a <Placement>"),
    ],
)
def test_more_than_one_room_is_refused_by_name(described, cause):
    with pytest.raises(MissionError, match=cause):
        levels_of([described])


def test_divisions_that_cannot_fit_leave_one_room():
    assert drawn_out(room("3", size=(14, 9, 14), south_north=2, east_west=1, above_below=1)) == drawn_out(
        room("3", size=(14, 9, 14))
    )


def test_complexity_is_refused_by_name():
    with pytest.raises(MissionError, match="<complexity> in <ClassroomDecorator> is not simulated"):
        parse_mission(mission_xml(room()).replace("specification", "complexity"))
