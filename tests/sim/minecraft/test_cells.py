import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcraft_sim.blocks import BY_NAME
from simcraft_sim.capacity import Capacity
from simcraft_sim.errors import WorldFaultError
from simcraft_sim.mission import elements as xml
from tests.game import DISCRETE, Game, block, cuboid, grid, mission

coordinate = st.integers(-9, 9)
cuboids = st.tuples(
    st.sampled_from(["air", "stone", "glass", "wool"]), *[coordinate, st.integers(-2, 12), coordinate] * 2
)
windows = st.builds(
    Capacity,
    corner=st.tuples(coordinate, st.integers(0, 8), coordinate),
    sides=st.tuples(*[st.integers(0, 19)] * 3),
    chunks=st.just(32),
)


@given(st.lists(cuboids, max_size=6), windows, st.booleans())
def test_blocks_read_back_as_drawn_wherever_they_are_stored(drawn, capacity, as_level):
    expected = np.zeros((15, 19, 19), np.uint8)
    expected[2:6] = BY_NAME["stone"].kind
    for name, *corners in drawn:
        (x0, x1), (y0, y1), (z0, z1) = (sorted(corners[axis::3]) for axis in range(3))
        expected[max(y0, 0) + 2 : y1 + 3, z0 + 9 : z1 + 10, x0 + 9 : x1 + 10] = BY_NAME[name].kind
    described = mission([cuboid(*draw) for draw in drawn], grid((-9, -2, -9), (9, 12, 9)))
    game = Game(described, capacity=capacity, as_level=as_level)
    assert np.array_equal(game.senses["grid"], expected.ravel())


@pytest.mark.parametrize("as_level", [False, True])
def test_drawings_can_lie_far_apart(as_level):
    places = list(itertools.product((-29_999_990, 10_000), repeat=2))
    for x, z in places:
        draws = [block("gold_block", x, 4, z + 1) for x, z in places]
        game = Game(
            mission(draws, DISCRETE, grid((0, -1, 0), (0, 0, 1), False), at=(x + 0.5, 4, z + 0.5)), as_level=as_level
        )
        game.step("movesouth 1")
        assert game.position == (x + 0.5, 4, z + 0.5)
        assert game.names == ["stone", "stone", "air", "gold_block"]


@pytest.mark.parametrize(
    ("buffer", "draws"),
    [
        ("chunks", [block("glass", 0, 4, 0), block("glass", 100, 4, 0)]),
        ("updates", [cuboid("fire", 0, 4, 0, 1, 4, 0)]),
        ("entities", [xml.DrawItem(0, 4, z, type="apple") for z in (0, 1)]),
        ("stocks", [xml.DrawContainer(0, 4, z, "dispenser") for z in (1, 2)]),
        ("disturbed", [block("wool", 1, 6, 1), block("fire", 2, 6, 1), block("fire", 0, 6, 1), block("air", 1, 6, 1)]),
    ],
)
def test_a_full_buffer_is_an_error_that_names_it(buffer, draws):
    with pytest.raises(WorldFaultError, match=f"raise Capacity.{buffer}"):
        Game(mission(draws), capacity=Capacity(**{buffer: 1}), as_level=True)


def test_drawing_a_block_deletes_the_items_in_its_cells():
    draws = [
        xml.DrawItem(0, 4, 0, type="apple"),
        xml.DrawItem(0, 4, 3, type="diamond"),
        cuboid("air", 0, 4, 0, 0, 4, 2),
    ]
    world = Game(mission(draws)).simulator.worlds[0]
    assert world["entities"]["stack"]["item"][: world["entity_count"]].tolist() == [264]
