import gymnasium as gym
import numpy as np
import pytest
from scipy import ndimage

from simcraft import InputError
from simcraft.batch import Batch
from simcraft.evaluation import evaluate, evaluate_missions, play
from simcraft.tasks import make_task
from simcraft_sim.blocks import AIR, BY_NAME, FIRE, KIND, LAVA, LEAVES
from tests.shared import for_each

WOOD = "simcraft/WoodHarvest-v0"
LOG = BY_NAME["log"].kind


def task_of(preset=None, **options):
    return make_task("wood-harvest", preset, resolution=(8, 2), **options)


def blocks(batch):
    """By world, y, z and x."""
    width, height, depth = batch.task.capacity.sides
    return (batch.backend.worlds["window"][:, : width * height * depth] & KIND).reshape(-1, height, depth, width)


def started(preset=None, worlds=50, **options):
    batch = Batch(task_of(preset, **options), worlds)
    batch.reset(0)
    return batch


def action(task, text):
    return task.actions.index(text.replace(", ", "\n"))


@pytest.mark.parametrize(("preset", "trees"), [("final", 5), ("classic", 1)])
def test_each_quarter_has_its_trunks_as_published(preset, trees):
    logs = blocks(started(preset)) == LOG
    for z in (slice(2, 11), slice(12, 21)):
        for x in (slice(2, 11), slice(12, 21)):
            assert (logs[:, 2:5, z, x].sum((2, 3)) == trees).all()
    assert (logs.sum((1, 2, 3)) == 12 * trees).all()


def test_the_quarry_has_ten_trunks_and_five_three_and_two_pillars():
    kinds = blocks(started("quarry"))
    counts = [(kinds == BY_NAME[name].kind).sum((1, 2, 3)) for name in ("log", "stone", "iron_ore", "diamond_ore")]
    assert (np.transpose(counts) == [30, 15, 9, 6]).all()


def test_a_forest_has_oaks_hills_and_lava():
    for kinds in blocks(started("forest", 20)):
        trunks = (kinds == LOG).sum(0)
        assert set(trunks[trunks > 0]) <= {4, 5, 6}
        assert np.count_nonzero(trunks) == 16
        for z, x in np.argwhere(trunks):
            top = np.flatnonzero(kinds[:, z, x] == LOG)[-1]
            assert kinds[top + 1, z, x] == kinds[top + 1, z + 1, x] == LEAVES
            assert kinds[top - 1, z + 2, x] != AIR
        assert 4 <= (kinds[1] == LAVA).sum() <= 18
        ground = np.isin(kinds[:, 1:-1, 1:-1], (2, 3)).sum(0)
        dry = ~ndimage.binary_dilation(kinds[1, 1:-1, 1:-1] == LAVA, np.ones((3, 3)))
        assert np.ptp(ground[dry]) >= 1
        assert max(abs(np.diff(ground.astype(int), axis=axis))[np.delete(dry, 0, axis)].max() for axis in (0, 1)) == 1


def test_a_forest_that_is_left_alone_neither_burns_nor_withers():
    batch = started("forest", 64)
    before = blocks(batch)
    batch.actions[:] = action(batch.task, "move 0, jump 0, turn 0, pitch 0, attack 0")
    for _ in range(299):
        batch.step()
    assert FIRE not in blocks(batch)
    assert np.array_equal(blocks(batch), before)


def test_an_episode_is_300_steps_and_the_state_is_pitch_and_logs():
    env = gym.make(WOOD, timing="ideal")
    assert env.reset(seed=0)[0]["state"].tolist() == [128, 0]
    results = [env.step(action(env.task, "move 0, turn 0, pitch 1, attack 0")) for _ in range(300)]
    assert results[0][0]["state"][0] == round((90 + 12) * 255 / 180 + 1e-6)
    assert [truncated for *_, truncated, _ in results] == [False] * 299 + [True]
    assert not results[-1][4]["success"]


@pytest.mark.parametrize("preset", ["final", "quarry"])
def test_reward_is_the_worth_of_what_is_carried(preset):
    batch, paid = Batch(task_of(preset, timing="ideal"), 20), 0
    for step, _ in enumerate(play(batch, "expert", 0)):
        paid += batch.rewards * (step > 0)
        if step == 200:
            break
    counts = batch.observations[:, 8 * 2 * 2 + 1 :]
    assert (counts.sum(0) > 0).all()
    assert np.array_equal(paid, counts @ [1, 1, 2, 3][: counts.shape[1]])


def test_an_axe_gets_nothing_from_ore():
    batch = Batch(task_of("quarry"), 20)
    expert = batch.planner("expert")
    for _ in play(batch, lambda seen: (chosen := expert(seen)) - (chosen % 3 == 2), 0):
        pass
    assert not any(batch.figures()[name].any() for name in ("stone", "iron", "diamonds"))


def test_the_expert_is_a_practised_player_and_chance_is_not():
    expert, random = (evaluate(task_of(), agent, 100) for agent in ("expert", "random"))
    assert expert["mean_logs"] >= 35
    assert expert["success_rate"] >= 0.95
    assert random["mean_logs"] < 2.6  # the published agent's score


def test_collecting_everything_ends_the_episode():
    scores = evaluate(task_of("classic"), "expert", 50)
    assert (scores["mean_logs"], scores["timeout_rate"]) == (12, 0)


@pytest.mark.parametrize(("preset", "trees"), [("final", 1), ("final", 60), ("forest", 20), ("quarry", 1)])
def test_a_player_who_digs_without_pause_fills_no_buffer(preset, trees):
    batch, random = Batch(task_of(preset, seconds=180, trees=trees), 64), np.random.default_rng(0)
    texts = batch.task.actions
    rows = [number for number, row in enumerate(texts) if "move 1" in row and "attack 1" in row and "jump 1" not in row]
    steady = [number for number in rows if "turn 0\npitch 0" in texts[number]][-1]

    def digger(_):
        return np.where(random.random(64) < 0.04, random.choice(rows, 64), steady)

    for _ in play(batch, digger, 0):
        pass
    assert batch.backend.worlds["last_id"].max() > 10  # drops
    assert preset != "quarry" or batch.backend.worlds["chunk_count"].max() > 1  # a pickaxe gets through the wall


def test_a_forest_that_is_cleared_ends_in_success():
    scores = evaluate(task_of("forest", trees=2), "expert", 30)
    assert scores["success_rate"] > 0.5
    assert scores["mean_steps"] < 250


@for_each("missions/published-tasks/survivai_*.xml")
def test_the_authors_levels_are_played(path):
    logs = path.read_text("utf-8").replace("'", '"').count('type="log"') - 2
    assert evaluate_missions(task_of(), "expert", [path], 5)["mean_logs"] >= min(0.9 * logs, 30)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": "state"}, "pixels"),
        ({"recolour": 0.5}, "camera=rgb"),
        ({"terrain": "forest", "trees": 21}, "room for 20"),
        ({"terrain": "quarry", "actions": "continuous"}, "discrete"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        make_task("wood-harvest", **options)
