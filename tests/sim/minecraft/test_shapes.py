"""Expected values are worked by hand from the shapes in the reference, in sixteenths."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from simcraft_sim.block_shapes import COLLISION
from simcraft_sim.blocks import BY_NAME, COLLIDES, CUBE, TRAITS, Form, attributes_of, named
from simcraft_sim.colour_map import STATES
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.errors import MissionError, WorldFaultError
from simcraft_sim.minecraft.boxes import listed_box, shifted
from simcraft_sim.minecraft.cells import cell_at
from simcraft_sim.minecraft.shapes import parts_at
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from tests.filming import filmed
from tests.game import CONTINUOUS, DISCRETE, PLAIN, ROOMY, Game, block, cuboid, grid, mission
from tests.sim.test_properties import plays

RAY = xml.ObservationFromRay()


def height_at(draws, x, z):
    """Where a ray from above meets a block, in sixteenths over the ground."""
    game = Game(mission(draws, RAY, at=(x, 9, z, 0, 90)))
    return round(16 * (game.senses["sight"]["y"][0].item() - 4), 2)


def reach(draws, x=0.5, commands="move 1"):
    """How far into the cell at z=2 a walking player's front gets, in sixteenths."""
    game = Game(mission(draws, CONTINUOUS, at=(x, 4, 0.5)), ticks=25)
    game.step(commands)
    return round(16 * (game.position[2] + 0.3 - 2), 2)


def stairs(x, z, face, **words):
    return block("oak_stairs", x, 4, z, face=face, **words)


@pytest.mark.parametrize(
    ("others", "quarters"),
    [
        ([], (8, 8, 16, 16)),
        ([stairs(0, 1, "EAST")], (8, 8, 8, 16)),  # an outer corner
        ([stairs(0, -1, "WEST")], (16, 8, 16, 16)),  # an inner one
        ([stairs(0, 1, "EAST"), stairs(-1, 0, "SOUTH")], (8, 8, 16, 16)),  # a row goes on straight
        ([stairs(0, 1, "EAST", variant="top")], (8, 8, 16, 16)),
    ],
)
def test_stairs_turn_corners(others, quarters):
    draws = [stairs(0, 0, "SOUTH"), *others]
    assert tuple(height_at(draws, x, z) for z in (0.25, 0.75) for x in (0.25, 0.75)) == quarters


def test_stairs_are_climbed_from_the_front_only():
    flight = [block("stone_stairs", 0, 4 + step, 2 + step, face="SOUTH") for step in range(3)]
    game = Game(mission(flight, CONTINUOUS))
    assert sorted(set(game.trace("y", 22, "move 1"))) == [4, 4.5, 5, 5.5, 6, 6.5, 7]
    assert reach([stairs(0, 2, "NORTH")]) == reach([stairs(0, 2, "SOUTH", variant="top")]) == 0


@pytest.mark.parametrize(
    ("draw", "front"),
    [
        (cuboid("iron_bars", -2, 4, 2, 2, 4, 2), 7),
        (cuboid("cobblestone_wall", -2, 4, 2, 2, 4, 2), 5),
        (block("cobblestone_wall", 0, 4, 2), 4),
        (block("fence_gate", 0, 4, 2), 6),
        (block("wooden_door", 0, 4, 2), 13),
        (block("wooden_door", 0, 4, 2, face="SOUTH"), 0),
        (block("chest", 0, 4, 2), 1),
        (block("barrier", 0, 4, 2), 0),
    ],
)
def test_where_a_walk_stops(draw, front):
    assert reach([draw]) == front


def test_a_wall_cannot_be_jumped_and_a_pane_joins_glass():
    assert reach([cuboid("cobblestone_wall", -2, 4, 2, 2, 4, 2)], commands="move 1\njump 1") == 5
    pane = block("glass_pane", 0, 4, 0)
    assert [height_at([pane, block(name, 1, 4, 0)], 0.8, 0.5) for name in ("glass", "fence")] == [16, 0]


@pytest.mark.parametrize(
    ("name", "stands", "seen"),
    [
        ("farmland", 15, 15),
        ("bed", 9, 9),
        ("cake", 8, 8),
        ("trapdoor", 3, 3),
        ("cauldron", 5, 16),
        ("snow_layer", 0, 2),
        ("tallgrass", 0, 12.8),
        ("rail", 0, 2),
    ],
)
def test_what_is_stood_on_and_what_is_seen(name, stands, seen):
    game = Game(mission([block(name, 0, 4, 0)], at=(0.5, 6, 0.5)), ticks=20)
    assert (16 * (game.step()["y"] - 4), height_at([block(name, 0, 4, 0)], 0.5, 0.5)) == (stands, seen)


@pytest.mark.parametrize(
    ("layer", "stands", "seen", "look"),
    [("78:3", 6, 8, "snow"), ("minecraft:fence", 24, 16, "planks"), ("166", 16, 0, "stone"), ("18", 16, 16, "leaves")],
)
def test_layers_of_a_flat_world(layer, stands, seen, look):
    ground = f"3;4*1,{layer};1;"
    game = filmed(at=(0.5, 7, 0.5, 0, 90), ground=ground, settings={"ticks": 20})
    assert (16 * (game.step()["y"] - 4), game.seen[12, 16]) == (stands, look)
    assert game.depths[12, 16] + 0.05 == pytest.approx((stands - seen) / 16 + 1.62, abs=0.01)


def test_a_layer_of_fire_is_refused():
    with pytest.raises(MissionError, match="layer of fire"):
        Game(mission(ground="3;87,51;1;"))


@pytest.mark.parametrize("described", [mission([block("sand", 2, 4, 2)]), mission(ground="3;1,53;1;")])
def test_a_lean_world_refuses_blocks_whose_rules_it_lacks(described):
    with pytest.raises(WorldFaultError, match="has no rules for"):
        Game(described, capacity=PLAIN)


def test_every_block_that_has_a_shape_is_named_in_a_grid_seen_and_taken():
    off_centre = {"ladder", "lever", "cocoa", "skull", "tripwire_hook", *named("wall_* *_door *_button")}
    names = BY_NAME.keys() - off_centre - {"lit_redstone_lamp"}  # which goes out
    blocks = [BY_NAME[name] for name in sorted(names) if BY_NAME[name].form != Form.SHAPELESS]
    game = Game(mission([], DISCRETE, RAY, grid((0, 4, 0), (0, 4, 0))), len(blocks))
    levels = levels_of([mission([block(each.name, 0, 4, 0)], at=(0.5, 6, 0.5, 0, 90)) for each in blocks])
    game.simulator.resetter(levels, np.arange(game.count, dtype=np.int32), game.seeds)(0, game.count)
    kinds = [each.kind for each in blocks]
    assert (game.all("sight")["state"][:, 0] & 255).tolist() == game.all("grid")[:, 0].tolist() == kinds
    game.step("attack 1")
    game.step()
    assert not game.all("grid").any()


def test_a_web_slows_a_walk_to_a_quarter_of_its_first_step():
    game = Game(mission([cuboid("web", 0, 4, 0, 0, 4, 2)], CONTINUOUS))
    assert np.diff(game.trace("z", 10, "move 1")[6:]) == pytest.approx(0.098 / 4, abs=1e-4)


@pytest.mark.parametrize(("commands", "bounces"), [("", True), ("crouch 1", False)])
def test_slime_throws_back_a_player_who_does_not_sneak(commands, bounces):
    game = Game(mission([block("slime", 0, 3, 0)], CONTINUOUS, at=(0.5, 12, 0.5)))
    heights = game.trace("y", 30, commands)
    assert (max(heights[heights.index(4) :]) > 7, game.senses["life"] == 20) == (bounces, bounces)


@rule
def _list_boxes(index, worlds, terrains, out):
    count = 0
    for place in range(7 * 7 * 7):
        x, y, z = place % 7 - 3, place // 49 + 2, place // 7 % 7 - 3
        cell = cell_at(worlds[index], terrains[0], x, y, z)
        first, stop = parts_at(worlds[index], terrains[0], x, y, z, cell, COLLISION)
        for part in range(first, stop):
            box = shifted(listed_box(part), x, y, z)
            for side in range(6):
                out[6 * count + side] = box[side]
            count += 1
    return False


def boxes_near(game):
    out = np.zeros(6 * 1000)
    Cpu().bind(_list_boxes, game.simulator.worlds.records, game.simulator.terrain.records, out)(0, 1)
    boxes = out.reshape(-1, 6)
    return boxes[boxes[:, 4] > boxes[:, 1]]  # the thinnest snow has no inside


def overlapped(game, boxes):
    own = np.array([game.player[name] for name in ("x0", "y0", "z0", "x1", "y1", "z1")])
    return set(np.flatnonzero(np.minimum(own[3:] - boxes[:, :3], boxes[:, 3:] - own[:3]).min(1) > 1e-9))


_BY_FORM = {}
for _state in STATES:
    if TRAITS[_state & 255] & (COLLIDES | CUBE) == COLLIDES:
        _BY_FORM.setdefault(BY_NAME[attributes_of(_state)["type"]].form, []).append(attributes_of(_state))
_words = st.one_of(*map(st.sampled_from, _BY_FORM.values()))
_side = st.integers(-2, 2)
shaped = st.builds(lambda x, y, z, words: xml.DrawBlock(x, y, z, **words), _side, st.integers(3, 5), _side, _words)


@settings(max_examples=30, phases=[Phase.generate])
@given(st.lists(shaped, min_size=15, max_size=50), plays)
def test_a_move_never_enters_a_box_that_it_did_not_already_overlap(draws, play):
    handler, script = play
    game = Game(mission(draws, handler), capacity=ROOMY)
    boxes, changes = None, -1
    for command in script:
        for tick in range(4):
            if changes != game.simulator.worlds["changes"][0]:
                boxes, changes = boxes_near(game), game.simulator.worlds["changes"][0].item()
            inside = overlapped(game, boxes)
            game.step("" if tick else command)
            assert changes != game.simulator.worlds["changes"][0] or overlapped(game, boxes) <= inside
