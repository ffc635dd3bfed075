"""Seeded values are what Malmo's own decorator gave, run by OpenJDK over a map of blocks."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.decorators import drawn_out, is_unseeded, variants_of
from simcraft_sim.mission.level import levels_of, with_level
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from tests.game import DISCRETE, Game, mission
from tests.sim.mission.blueprints import blocks_of, checksum

LETTERS = {"emerald_block": "S", "redstone_block": "E", "stone": ".", "wool": "o", "beacon": "*", "glass": "#"}
MAZE = xml.MazeDecorator(
    seed="12",
    site=xml.SizeAndPosition(9, 7, 5, 1, 0, 3, 0),
    start=xml.MazeTerminus("emerald_block", fixed_to_edge=True),
    end=xml.MazeTerminus("redstone_block", fixed_to_edge=True),
    path=xml.MazeBlock("stone"),
    floor=xml.MazeBlock("dirt"),
    gap=xml.MazeBlock("glass", height=3),
    optimal_path=xml.MazeBlock("wool"),
    subgoal=xml.MazeBlock("beacon"),
    gap_probability=0.45,
)
WIDE = xml.SizeAndPosition(17, 12, 4, 3, -20, 50, 7)
VARIED = xml.MazeBlock("planks wool stone", "birch granite", "RED BLUE LIME", 2, 1)
CASES = [
    {"site": WIDE, "path": VARIED, "floor": VARIED, "gap_variance": 0.3, "optimal_path": None, "subgoal": None},
    {"site": WIDE, "path": VARIED, "gap": VARIED, "material_seed": "5", "diagonals": True},
    {"site": WIDE, "optimal_path": VARIED, "waypoints": xml.Waypoints(9, xml.WaypointBlock("sand clay"))},
    {"gap_probability": 0.85, "start": xml.MazeTerminus("ice", height=3), "end": xml.MazeTerminus("snow")},
    {"gap_probability": 1.0, "gap": xml.MazeBlock(), "seed": str(2**63 - 1)},
    {"site": xml.SizeAndPosition(64, 64, 1), "gap_probability": 0.7},
]


def maze(*handlers, **changes):
    return replace(mission((), *handlers, at=(0, 0, 0, 0, 20)), decorators=(replace(MAZE, **changes),))


def picture(drawn):
    blocks = blocks_of(drawn)
    return ["".join(LETTERS[blocks[x, 4, z][0]] for x in range(9)) for z in range(7)]


def test_a_seeded_maze_is_malmos_whatever_the_episodes_seed():
    described = maze(waypoints=xml.Waypoints(3, xml.WaypointItem("apple")), navigation=xml.AddNavigationObservations())
    drawn = drawn_out(described, 99)
    assert picture(drawn) == [
        "#..#.S*#.",
        "...###o..",
        "###..#o..",
        "##..##o##",
        "...###o##",
        "..###.o#.",
        ".#.#.#*E.",
    ]
    assert drawn.placement == xml.Placement(5.5, 5.0, 0.5, 0, 20)
    assert {(draw.x, draw.y, draw.z) for draw in drawn.draws if draw.type == "apple"} == {
        (6, 5, 2),
        (5, 5, 5),
        (8, 5, 0),
    }
    assert [(point.x, point.y, point.z) for point in drawn.handlers[-1].points] == [
        (5.5, 5.0, 0.5),
        (6.5, 5.0, 0.5),
        (6.5, 5.0, 6.5),
        (7.5, 5.0, 6.5),
    ]
    assert variants_of(described) == [drawn]


@pytest.mark.parametrize(
    ("changes", "expected"),
    list(zip(CASES, [3741658984, 2921915089, 331435886, 926009669, 2910643489, 3060780634], strict=True)),
)
def test_scale_materials_heights_diagonals_and_waypoints_are_malmos(changes, expected):
    described = parse_mission(mission_xml(maze(**changes)))
    assert checksum(blocks_of(drawn_out(described))) == expected


def test_like_cells_are_drawn_together():
    open_field = maze(site=xml.SizeAndPosition(64, 64), gap_probability=0.0, optimal_path=None, subgoal=None)
    assert len(drawn_out(open_field).draws) < 12


@given(st.integers(-(2**64), 2**64), st.floats(0, 1), st.booleans())
def test_an_unseeded_maze_has_a_path_and_the_gaps_that_it_asks_for(seed, share, diagonals):
    rows = picture(drawn_out(maze(seed="random", gap_probability=share, diagonals=diagonals), seed))
    assert "".join(rows).count("#") == pytest.approx(min(63 * share, 63 - 7), abs=1)
    reached = [(rows[0].index("S"), 0)]
    for x, z in reached:
        near = [(x + dx, z + dz) for dx in (-1, 0, 1) for dz in (-1, 0, 1) if diagonals or not (dx and dz)]
        reached += [
            (x, z) for x, z in near if 0 <= x < 9 and 0 <= z < 7 and rows[z][x] in "o*E" and (x, z) not in reached
        ]
    assert (rows[6].index("E"), 6) in reached


def test_neighbouring_seeds_give_the_whole_range_of_gaps():
    variants = variants_of(maze(seed="random", gap_probability=0.4, gap_variance=0.3))
    shares = ["".join(picture(each)).count("#") / 63 for each in variants]
    assert min(shares) < 0.2
    assert max(shares) > 0.6


def test_random_materials_leave_the_layout_alone():
    assert not is_unseeded(maze(material_seed="random"))
    variants = variants_of(maze(material_seed="random", optimal_path=xml.MazeBlock("wool", colour="RED BLUE")))
    assert len({tuple(picture(each)) for each in variants}) == 1
    assert {draw.colour for each in variants for draw in each.draws} == {None, "RED", "BLUE"}


def test_the_quit_producer_joins_the_missions_own_and_ends_it_beside_the_end():
    elsewhere = xml.AgentQuitFromReachingPosition((xml.MarkerQuit(99.0, 5.0, 99.0),))
    corridor = xml.SizeAndPosition(1, 5, 5, 1, 0, 3, 0)
    described = maze(DISCRETE, elsewhere, site=corridor, gap_probability=0.0, quit=xml.AddQuitProducer("out"))
    drawn = drawn_out(described)
    assert drawn.handlers[-1].markers == (*elsewhere.markers, xml.MarkerQuit(0.5, 5, 4.5, 1, "out"))
    assert with_level(described, levels_of([mission()])[0]).handlers == drawn.handlers
    game = Game(drawn, ticks=4)
    assert [bool(game.step("movesouth 1")["ending"]) for _ in range(3)] == [False, False, True]
    assert game.descriptions == ["out"]


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        (maze(site=xml.SizeAndPosition(0, 5)), "at least 1"),
        (maze(site=xml.SizeAndPosition(2**31 - 1, 2**31 - 1)), "cells, over the limit"),
        (maze(site=xml.SizeAndPosition(scale=10**6)), "blocks, over the limit"),
        (maze(seed="9" * 5000), "63 bits"),
        (maze(path=xml.MazeBlock(height_variance=-1)), "heightVariance"),
        (maze(site=xml.SizeAndPosition(1, 1), seed="random"), "fails in Malmo with this seed"),
        (replace(maze(), placement=None), "without a <Placement>"),
        (replace(maze(), decorators=(MAZE,) * 65), "65 mazes"),
    ],
)
def test_a_maze_that_cannot_be_made_is_refused_with_the_cause(described, cause):
    with pytest.raises(MissionError, match=cause):
        levels_of([described])
