from dataclasses import replace

import numpy as np
import pytest

from simcraft.batch import Batch
from simcraft.evaluation import evaluate
from simcraft.tasks import make_task
from simcraft_sim.entity_kinds import PIG, PLAYER
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from tests.game import block, cuboid

FORWARD = 0
PIG_AHEAD = xml.DrawEntity(3.5, 4, 5.5, "Pig")


def small_pen(*draws, at=(3.5, 4, 1.5)):
    task = make_task("catch-the-mob", size=7, timing="ideal")
    decorators = (*task.mission.decorators, xml.DrawingDecorator(draws))
    return task, replace(task.mission, decorators=decorators, placement=xml.Placement(*at))


def playing(*draws, **start):
    task, described = small_pen(*draws, **start)
    batch = Batch(task.fitted_to(described), 1, levels=levels_of([described]))
    batch.reset(0)
    return batch


@pytest.mark.parametrize("size", [7, 15, 31])
def test_every_free_cell_can_be_reached_and_the_starts_are_free_and_apart(size):
    batch = Batch(make_task("catch-the-mob", size=size, clutter=1), 100)
    batch.reset(0)
    free = batch.backend.senses["grid"].reshape(100, size, size) == 0
    starts = np.array([[batch.levels[axis], batch.levels["orders"][axis][:, 0]] for axis in "zx"])
    reached = np.zeros_like(free)
    reached[np.arange(100), *starts[:, 0].astype(int)] = True
    for _ in range(3 * size):
        wide = np.pad(reached, ((0, 0), (1, 1), (1, 1)))
        reached |= free & (wide[:, 2:, 1:-1] | wide[:, :-2, 1:-1] | wide[:, 1:-1, 2:] | wide[:, 1:-1, :-2])
    assert (reached == free).all()
    assert free[np.arange(100), *starts[:, 1].astype(int)].all()
    assert (np.hypot(*(starts[:, 0] - starts[:, 1])) >= size / 2).all()
    assert len({pen.tobytes() for pen in free}) > 90


def test_the_observation_is_from_where_the_agent_stands():
    """It faces +z, so its right is -x."""
    walls = cuboid("log", 3, 4, 3, 3, 5, 3), cuboid("log", 2, 4, 1, 2, 5, 1)
    (seen,) = playing(*walls, xml.DrawEntity(0.5, 4, 5.5, "Pig")).observations
    assert seen[:6] == pytest.approx([0.8, 0.6, 36.87 / 180, 5 / 10.5, 0, 0], abs=1e-3)
    ahead, left, right, behind = seen[[11, 18, 19, 22]]
    assert [ahead, left, right, behind] == pytest.approx([1 - 1.5 / 4, 1 - 3.5 / 4, 1 - 0.5 / 4, 1 - 1.5 / 4], abs=1e-3)


def test_a_walk_to_the_animal_pays_for_the_headway_and_the_catch():
    batch, rewards = playing(PIG_AHEAD), []
    while not (batch.terminated[0] or batch.truncated[0]):
        batch.actions[:] = FORWARD
        batch.step()
        rewards.append(batch.rewards[0])
    entities = batch.backend.senses[0]["entities"]
    own, pig = (entities[entities["kind"] == kind][0] for kind in (PLAYER, PIG))
    distance = np.hypot(pig["x"] - own["x"], pig["z"] - own["z"])
    assert batch.success[0]
    assert 1.2 - 4 * 0.216 < distance < 1.2
    assert sum(rewards) == pytest.approx(1 + 0.05 * (4 - distance) - 0.01 * len(rewards))


def test_an_animal_behind_a_wall_is_not_caught():
    batch = playing(cuboid("log", 0, 4, 4, 6, 5, 4), xml.DrawEntity(3.5, 4, 5.21, "Chicken"))
    for _ in range(15 * 5):
        assert not batch.terminated[0] | batch.truncated[0]
        batch.actions[:] = FORWARD
        batch.step()
    assert (batch.truncated[0], batch.success[0]) == (True, False)


def test_a_random_agent_mostly_fails():
    assert evaluate(make_task("catch-the-mob"), "random", 500)["success_rate"] < 0.2


@pytest.mark.parametrize(
    ("draws", "at", "cause"),
    [
        ((PIG_AHEAD, block("fence", 9, 4, 0)), (3.5, 4, 1.5), "square of fence"),
        ((), (3.5, 4, 1.5), "one DrawEntity"),
        ((xml.DrawEntity(3.5, 4, 5.5, "Ghast"),), (3.5, 4, 1.5), "one DrawEntity"),
        ((PIG_AHEAD,), (-3.5, 4, 1.5), "inside the pen"),
    ],
)
def test_a_file_that_is_no_pen_is_refused(draws, at, cause):
    task, described = small_pen(*draws, at=at)
    with pytest.raises(MissionError, match=cause):
        task.fitted_to(described)
