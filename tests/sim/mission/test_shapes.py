import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcraft_sim.blocks import BY_NAME, KIND, META_SHIFT, state_of
from simcraft_sim.entity_kinds import ENTITY_NAMED
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import CONTAINER, CUBOID, levels_of, with_level
from tests.game import block, cuboid, item, mission


def rows(*draws):
    return levels_of([mission(draws)])[0]["draws"].tolist()


def cells(*draws):
    spans = [[range(row[axis], row[axis + 3] + 1) for axis in range(3)] + [[row[6]]] for row in rows(*draws)]
    return sorted(cell for each in spans for cell in itertools.product(*each))


@given(st.integers(-1, 7), st.sampled_from([-9, 0, 3, 100, 253]))
def test_a_sphere_is_each_cell_within_its_radius_once(radius, height):
    around = itertools.product(range(-7, 8), repeat=3)
    inside = [(x - 5, y + height, z + 2) for x, y, z in around if radius >= 0 and x * x + y * y + z * z <= radius**2]
    sphere = xml.DrawSphere(-5, height, 2, radius, type="wool", colour="RED")
    assert cells(sphere) == [(x, y, z, state_of("wool", colour="RED")) for x, y, z in inside if 0 <= y < 256]


def test_a_slanting_line_has_no_diagonal_gaps_and_steps_where_it_rises():
    stone, glass = state_of("stone"), state_of("glass")
    line = xml.DrawLine(0, 4, 0, 4, 5, 2, type="stone", steptype="glass")
    flat = [(0, 4, 0), (1, 4, 0), (1, 4, 1), (3, 5, 1), (3, 5, 2), (4, 5, 2)]  # halves round up
    assert cells(line) == sorted([(*cell, stone) for cell in flat] + [(2, 5, 1, glass)])
    assert cells(xml.DrawLine(0, 4, 0, 0, 5, 0, type="stone", steptype="glass")) == [(0, 4, 0, stone), (0, 5, 0, glass)]


def test_a_straight_line_is_one_cuboid():
    assert rows(xml.DrawLine(9, 4, 0, -99_999, 4, 0, type="stone")) == rows(cuboid("stone", -99_999, 4, 0, 9, 4, 0))


def test_what_lies_above_or_below_the_world_is_not_drawn():
    assert rows(cuboid("stone", 0, 256, 0, 9, 300, 9), block("stone", 0, -1, 0)) == []


def test_signs_and_containers_are_their_blocks():
    stacks = (xml.Object("arrow", 64),) * 9
    standing, wall, chest, dispenser = rows(
        xml.DrawSign(0, 4, 0, "Hello", rotation=11, type="standing_sign"),
        xml.DrawSign(1, 4, 0, rotation=11, type="wall_sign", face="EAST"),
        xml.DrawContainer(2, 4, 0, "chest", "WEST", stacks),
        xml.DrawContainer(3, 4, 0, "dispenser", objects=(xml.Object("egg", 3), *stacks)),
    )
    assert (standing[6] & KIND, standing[6] >> META_SHIFT) == (BY_NAME["standing_sign"].kind, 11)
    assert (wall[6] >> META_SHIFT, chest[6] >> META_SHIFT, chest[7:]) == (5, 4, (CUBOID, 0))
    assert dispenser[7:] == (CONTAINER, 8 * 64)  # the egg takes one of nine slots


def test_any_mob_is_drawn_and_written_back_with_its_yaw_within_a_turn():
    level = levels_of([mission([xml.DrawEntity(1.5, 4, 0.5, "Llama", 450, x_vel=0.25)])])[0]
    assert level["orders"]["kind"].tolist() == [ENTITY_NAMED["Llama"]]
    assert with_level(mission(), level).draws == (xml.DrawEntity(1.5, 4, 0.5, "Llama", 90, x_vel=0.25),)


def test_what_real_missions_draw_is_within_the_limits():
    apples = [item("apple", x, 4, z) for x in range(100) for z in range(100)]
    assert len(rows(cuboid("air", -500, -50, -500, 500, 50, 500), *apples)) == 10_001


@pytest.mark.parametrize(
    ("draws", "cause"),
    [
        ([cuboid("stone", 0, 0, 0, 999, 16, 999)], "17,000,000 blocks, over"),
        ([cuboid("air", 0, 0, 0, 999, 16, 999)] * 4, "68,000,000 blocks of air, over"),
        ([xml.DrawSphere(0, 4, 0, 2**31 - 1, type="stone")], "blocks, over"),
        ([xml.DrawLine(0, 4, 0, 20_000, 4, 9, type="air")] * 1000, "boxes, over"),
        ([xml.DrawEntity(0, 4, 0, "Pig")] * 4097, "4,097 entities"),
        ([item("apple", 0, 4, 0)] * 65_537, "65,537 items"),
        ([xml.DrawEntity(0, 4, 0, "Pig", y_vel=11)], "10 blocks a tick"),
        ([xml.DrawEntity(0, 4, 0, "Boat")], "'Boat' is not simulated"),
        ([block("stone", 0, 4, -30_000_000)], "outside the world"),
        ([xml.DrawSphere(29_999_999, 4, 0, 1, type="stone")], "outside the world"),
    ],
)
def test_a_drawing_past_a_limit_is_refused(draws, cause):
    with pytest.raises(MissionError, match=cause):
        rows(*draws)
