from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcraft.batch import Batch
from simcraft.evaluation import evaluate, first_seed, level_in
from simcraft.tasks import make_task
from simcraft_sim.blocks import AIR, BY_NAME, CARPET, FIRE, NETHERRACK
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.writer import mission_xml
from tests.game import block, cuboid

EMERALD, LANTERN = BY_NAME["emerald_block"].kind, BY_NAME["sea_lantern"].kind
NORTH, SOUTH, WEST, EAST = range(4)


def started(count, seed=0, **options):
    batch = Batch(make_task("fire-maze", **options), count)
    batch.reset(seed)
    return batch


def feet(batch):
    return batch.backend.senses["grid"].reshape(batch.count, 2, batch.task.side, -1)[:, 0]


def has_way_out(maze, start):
    reached, frontier = {start}, [start]
    for z, x in frontier:
        for cell in {(z - 1, x), (z + 1, x), (z, x - 1), (z, x + 1)} - reached:
            reached.add(cell)
            frontier += [cell] * int(maze[cell] in (AIR, CARPET))
    return any(maze[cell] == EMERALD for cell in reached)


@given(st.integers(5, 31), st.integers(1, 6), st.floats(0, 1), st.floats(0, 1), st.floats(0, 1), st.integers(0, 2**63))
def test_every_maze_has_its_exits_its_fires_and_a_way_out_past_them(size, exits, blaze, loops, netherrack, seed):
    fires = round(blaze * size)
    batch = started(16, seed, size=size, exits=exits, fires=fires, loops=loops, netherrack=netherrack)
    for maze, senses in zip(feet(batch), batch.backend.senses.records, strict=True):
        assert ((maze == EMERALD).sum(), (maze == FIRE).sum()) == (exits, fires)
        assert has_way_out(maze, (int(senses["z"]), int(senses["x"])))


@pytest.mark.parametrize("size", [5, 12])
def test_the_worst_blaze_overflows_no_buffer(size):
    batch = started(500, size=size, fires=size, loops=1, netherrack=1, step_ticks=200)
    for _ in range(15):
        batch.step()
    assert (batch.terminated | batch.truncated).all()


def test_mazes_vary():
    batch = started(1000)
    mazes = feet(batch)
    assert len({maze.tobytes() for maze in mazes}) > 990
    in_wall = mazes[np.arange(1000), 1, batch.backend.senses["x"].astype(int)] == LANTERN
    assert 0.1 < in_wall.mean() < 0.7
    assert (mazes[:, 2:7:2, 1:8] != LANTERN).all(axis=2).any()


@pytest.mark.parametrize("share", [0.2, 0.8])
def test_the_share_of_netherrack(share):
    floor, maze = started(300, netherrack=share).levels["pattern"].reshape(300, 2, -1).transpose(1, 0, 2)
    assert np.mean(floor[maze == CARPET] == NETHERRACK) == pytest.approx(share, abs=0.02)


def test_fixed_levels_hold_for_training_and_not_for_evaluation():
    def layouts(batch):
        return {maze.tobytes() for maze in feet(batch)}

    training = started(200, levels=5)
    training.reset()
    assert layouts(training) == layouts(started(5))
    assert len(layouts(started(200, first_seed(0), levels=5))) > 190


def corridor(*extra, **options):
    """Carpet from the start at (3, 1) south to (3, 3), and then an exit."""
    task = make_task("fire-maze", **{"step_ticks": 10, "timing": "ideal", **options})
    draws = cuboid("carpet", 3, 227, 1, 3, 227, 3), cuboid("emerald_block", 3, 227, 4, 3, 229, 4), *extra
    level = replace(
        task.mission, decorators=(xml.DrawingDecorator(draws),), placement=xml.Placement(3.5, 227.0625, 1.5)
    )
    batch = Batch(task, 1, levels=levels_of([level]))
    batch.reset(0)
    return batch


def play(batch, *actions):
    rewards = []
    for action in actions:
        batch.actions[0] = action
        batch.step()
        rewards.append(batch.rewards.item())
    return rewards


def test_the_observation_by_hand():
    batch = corridor(block("fire", 3, 228, 3))
    play(batch, SOUTH, WEST)
    walls, exits, visits, fires = batch.observations[0, :196].reshape(4, 7, 7)
    assert np.argwhere(walls == 0).tolist() == [[2, 3], [3, 3], [4, 3], [5, 3]]
    assert (np.argwhere(exits).tolist(), np.argwhere(fires).tolist()) == ([[5, 3]], [[4, 3]])
    assert (visits[2, 3], visits[3, 3], visits.sum()) == (1, 2, 3)
    assert batch.observations[0, 196:].tolist() == [0, 0, 0, 1, 2, 2] + [0] * 18 + [20]


@pytest.mark.parametrize("options", [{"size": 5, "exits": 1, "fires": 5}, {"size": 31, "exits": 6, "fires": 31}])
def test_the_observation_is_the_grid_around_the_player(options):
    batch = started(60, **options)
    visits = np.zeros((60, batch.task.side + 4, batch.task.side + 4), int)
    for actions in np.random.default_rng(0).integers(4, size=(40, 60)):
        for world in np.flatnonzero(~(batch.terminated | batch.truncated)):
            senses = batch.backend.senses[int(world)]
            x, z = int(senses["x"]), int(senses["z"])
            low, high = np.pad(senses["grid"].reshape(2, batch.task.side, -1), ((0,), (2,), (2,)), "edge")
            visits[world, z + 2, x + 2] += 1
            walls = ~np.isin(low, (AIR, CARPET, FIRE, EMERALD))
            planes = np.array([walls, low == EMERALD, visits[world].clip(0, 3), (low == FIRE) | (high == FIRE)])
            offsets = sorted(
                (np.argwhere(low == EMERALD) - (z + 2, x + 2)).tolist(), key=lambda o: (abs(o[0]) + abs(o[1]), o)
            )
            ways = [max(sign * along, 0) for offset in [*offsets, (0, 0)][:2] for along in offset for sign in (-1, 1)]
            bearings = [min(way, scale) for way in ways for scale in (1, 3, 30)]
            expected = [*planes[:, z - 1 : z + 6, x - 1 : x + 6].ravel(), *bearings, int(senses["life"] + 0.5)]
            assert batch.observations[world].tolist() == expected
        batch.actions[:] = actions
        batch.step()


def test_the_default_reward_pays_for_getting_out_soon():
    batch = corridor(step_ticks=20)
    assert play(batch, SOUTH, SOUTH, SOUTH) == pytest.approx([-0.01, -0.01, 0.99])
    assert (batch.terminated[0], batch.success[0]) == (True, True)
    assert sum(play(corridor(step_ticks=20), *[NORTH] * 90)) == pytest.approx(-0.9)


def test_the_published_reward_pays_for_loitering():
    # On carpet each tick pays 1. A bump adds a check against the wall: 1 for the carpet, and -2 for the lantern.
    assert play(corridor(rewards="published"), SOUTH, WEST) == [10 - 1, 10 - 1 + 1 - 2]
    # Two emerald cells, the ending, the command, and the carpet at the bump and at the last check.
    assert play(corridor(rewards="published"), SOUTH, SOUTH, SOUTH)[-1] == 200 + 100 - 1 + 2


@pytest.mark.parametrize("rewards", ["escape", "published"])
def test_a_dead_player_who_walks_to_the_exit_has_not_escaped(rewards):
    batch = corridor(block("netherrack", 3, 226, 3), block("fire", 3, 227, 3), rewards=rewards, step_ticks=25)
    paid = play(batch, SOUTH, SOUTH, SOUTH)
    assert (batch.terminated[0], batch.truncated[0], batch.success[0]) == (True, False, False)
    assert rewards == "published" or sum(paid) < -1


def test_success_is_never_given_to_the_dead_nor_a_time_out():
    batch = started(4000, step_ticks=3)
    for actions in np.random.default_rng(0).integers(4, size=(600, 4000)):
        batch.actions[:] = actions
        batch.step()
    player = batch.backend.worlds["player"]
    dead = player["death_ticks"] > 0  # a hit on the mission's very last tick is never reported
    assert dead.sum() > 500
    assert not (dead & (batch.success | batch.truncated)).any()
    assert ((player["health"] <= 0) & batch.success).mean() < 0.002


@pytest.mark.parametrize(
    ("draws", "changes", "message"),
    [
        ([], {}, "1 to 6 emerald blocks at y=227, not 0"),
        ([cuboid("emerald_block", 1, 227, 7, 7, 227, 7)], {}, "not 7"),
        ([block("emerald_block", 0, 227, 3)], {}, "exits inside it"),
        ([block("air", 3, 227, 0)], {}, "unbroken outer wall"),
        ([block("emerald_block", 1, 227, 7), block("planks", 2, 227, 2)], {}, "must not burn"),
        ([block("glass", 9, 227, 3)], {}, "square"),
        ([], {"placement": xml.Placement(3.5, 227, 8.5)}, "inside its walls"),
        ([], {"world": xml.FlatWorldGenerator("3;7,220*1,5*3,2;21;")}, "generatorString"),
    ],
)
def test_a_file_that_the_task_would_misread_is_refused(tmp_path, draws, changes, message):
    task = make_task("fire-maze")
    fields = {
        "decorators": (xml.DrawingDecorator((*task.mission.draws, *draws)),),
        "placement": xml.Placement(3.5, 227, 1.5),
    }
    (tmp_path / "maze.xml").write_text(mission_xml(replace(task.mission, **fields | changes)))
    with pytest.raises(MissionError, match=f"maze.xml: .*{message}"):
        level_in(tmp_path / "maze.xml", task)


def test_inferno_kills_a_third_of_blind_planners_and_lets_the_expert_out():
    task = make_task("fire-maze", "inferno")
    assert evaluate(task, "blind", 2000)["death_rate"] >= 1 / 3
    assert evaluate(task, "expert", 2000)["success_rate"] >= 0.93


@pytest.mark.parametrize("size", [5, 7, 10, 20, 31])
def test_without_fire_the_time_limit_lets_the_expert_out_of_every_maze(size):
    assert evaluate(make_task("fire-maze", size=size, fires=0, loops=0), "expert", 200)["success_rate"] == 1


def test_one_policy_fits_every_size():
    spaces = [gym.make("simcraft/FireMaze-v0", size=size).observation_space for size in (5, 31)]
    assert spaces[0] == spaces[1]


def test_items_lie_in_passages_and_leave_the_maze_as_it_is():
    plain, salvage = started(200, size=10), started(200, size=10, items=4)
    assert np.array_equal(feet(plain), feet(salvage))
    assert np.array_equal(plain.observations, salvage.observations[:, :221])
    assert (salvage.backend.senses["entity_count"] == 5).all()
    for maze, (_, *diamonds) in zip(feet(salvage), salvage.backend.senses["entities"], strict=True):
        assert {maze[int(diamond["z"]), int(diamond["x"])] for diamond in diamonds} == {CARPET}


def test_an_item_is_seen_and_pays_when_it_is_picked_up():
    task = make_task("fire-maze", items=1, timing="ideal")
    draws = cuboid("carpet", 1, 227, 1, 7, 227, 7), xml.DrawItem(4, 227, 4, type="diamond")
    level = replace(task.mission, decorators=(xml.DrawingDecorator(draws),), placement=xml.Placement(3.5, 227, 1.5))
    batch = Batch(task, 1, levels=levels_of([level]))
    batch.reset(0)
    plane, way = batch.observations[0, 221:270].reshape(7, 7), batch.observations[0, 270:]
    assert np.argwhere(plane).tolist() == [[6, 4]]
    assert way.tolist() == [0, 0, 0, 1, 3, 3, 0, 0, 0, 1, 1, 1]
    rewards = []
    for _ in range(2):
        batch.actions[0] = SOUTH
        batch.step()
        rewards.append(batch.rewards[0])
    assert rewards == pytest.approx([-0.01, 0.24])
    assert (batch.memories["diamonds"][0], batch.observations[0, 221:].sum()) == (1, 0)


def test_the_published_inputs_are_viveres_codes_around_the_player_for_four_steps():
    codes = {"carpet": 0, "sea_lantern": 1, "fire": 4, "emerald_block": 5, "beacon": 6, "air": 7}
    coded = np.vectorize({BY_NAME[name].kind: code for name, code in codes.items()}.get)
    batch, grids = started(1, size=10, inputs="published", step_ticks=3), []
    for action in (SOUTH, EAST, SOUTH, WEST, NORTH):
        x, z = (int(batch.backend.senses[axis][0]) for axis in "xz")
        grids.append(np.pad(coded(feet(batch)[0]), 6, constant_values=7)[z : z + 13, x : x + 13])
        np.testing.assert_equal(batch.observations.reshape(13, 13, 4), np.dstack((grids[:1] * 3 + grids)[-4:]))
        batch.actions[0] = action
        batch.step()
    assert (grids[0] != grids[-1]).any()
