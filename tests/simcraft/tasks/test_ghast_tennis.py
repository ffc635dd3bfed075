import math
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from simcraft.batch import Batch
from simcraft.cli import main
from simcraft.evaluation import evaluate, level_in
from simcraft.tasks import make_task
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import SET_UP, set_up_of
from simcraft_sim.mission.writer import mission_xml

WAIT, ATTACK, TURN_LEFT, TURN_RIGHT = range(4)
GHAST, FIREBALL = 6, 16  # where each starts in the observation


def facing(tmp_path, *ghasts, **options):
    """The player looks north, from eyes at (0.5, 4.12, 0.5)."""
    task = make_task("ghast-tennis", timing="ideal", **options)
    summons = [f"chat /summon minecart {x} {y} {z} {{NoGravity:1,Passengers:[{{id:ghast}}]}}" for x, y, z in ghasts]
    description = "\n".join([SET_UP, "chat /effect @p resistance 100 4", *summons])
    (path := tmp_path / "court.xml").write_text(
        mission_xml(replace(task.mission, description=description, placement=xml.Placement(0.5, 2.5, 0.5, 180)))
    )
    task, level = level_in(path, task)
    batch = Batch(task, 1, levels=level)
    batch.reset(0)
    return batch


def step(batch, action):
    batch.actions[0] = action
    batch.step()
    return batch.observations[0]


def test_ghasts_start_10_to_20_blocks_away_on_any_bearing():
    batch = Batch(make_task("ghast-tennis"), 2000)
    batch.reset(0)
    summons = batch.levels["orders"][:, -1]
    distances = np.hypot(summons["x"] - 0.5, summons["z"] - 0.5)
    assert 10 <= distances.min() < 10.1
    assert 19.9 < distances.max() <= 20
    assert np.histogram(np.arctan2(summons["x"] - 0.5, summons["z"] - 0.5), 8)[0].min() > 200
    assert (summons["y"].min().round(), summons["y"].max().round()) == (3, 8)


def test_a_narrow_arc_lies_straight_ahead():
    batch = Batch(make_task("ghast-tennis", arc=60), 500)
    batch.reset(0)
    summons = batch.levels["orders"][:, -1]
    right = np.degrees(np.arctan2(summons["x"] - 0.5, 0.5 - summons["z"]))
    assert (right.min(), right.max()) == pytest.approx((-30, 30), abs=1)


def test_the_set_up_is_the_authors():
    batch = Batch(make_task("ghast-tennis", "classic"), 200)
    batch.reset(0)
    *clean_up, summons = set_up_of(batch.levels[0])
    assert clean_up == [
        'chat /entitydata @e[type=ghast] {DeathLootTable:"minecraft:empty"}',
        "chat /kill @e[type=!player]",
        "chat /effect @p resistance 10000 4 true",
    ]
    assert summons.endswith(
        " 3.0 -19.5 {NoGravity:1b,Passengers:[{id:ghast,PersistenceRequired:1b,Rotation:[0.0f,0.0f]}]}"
    )
    assert set(batch.levels["orders"]["x"][:, -1]) == {x + 0.5 for x in range(-10, 11)}
    assert {line.split()[0] for row in batch.task.actions for line in row.splitlines()} == {"turn", "attack"}


def test_a_ghast_is_told_as_the_player_sees_it(tmp_path):
    batch = facing(tmp_path, (10.5, 6.12, -9.5))  # its middle is 10 right, 10 ahead and 4 up
    distance, pitch = math.sqrt(216), -math.degrees(math.atan2(4, math.sqrt(200)))
    expected = [1, 45 / 180, 1, pitch / 60, -1, distance / 40, 4 / distance, 0, 0, 0]
    assert batch.observations[0, GHAST:FIREBALL] == pytest.approx(expected, abs=1e-3)
    assert not batch.observations[0, FIREBALL:].any()
    observation = step(batch, TURN_RIGHT)
    assert observation[[1, GHAST + 1]] == pytest.approx([1, 27 / 180], abs=1e-3)
    assert batch.rewards[0] == pytest.approx(
        0.5 * (math.hypot(45, pitch) - math.hypot(27, pitch)) / 180 - 0.002, abs=1e-4
    )


def test_of_several_ghasts_the_two_nearest_the_crosshair_are_told(tmp_path):
    batch = facing(tmp_path, (0.5, 2.5, 12.5), (-11.5, 2.5, 0.5), (10.5, 2.5, -9.5))
    assert batch.observations[0, [GHAST + 1, GHAST + 21]] == pytest.approx([45 / 180, -90 / 180], abs=1e-3)


def test_a_returned_fireball_kills_and_ends_the_episode(tmp_path):
    batch, paid = facing(tmp_path, (0.5, 2.5, -14.5)), 0
    while not batch.terminated[0]:
        observation = batch.observations[0]
        step(batch, ATTACK if observation[FIREBALL] and 30 * (1 - observation[FIREBALL + 1]) < 4.4 else WAIT)
        paid += batch.rewards[0]
    memory, ticks = batch.memories[0], batch.backend.senses["total_time"][0]
    assert (batch.success[0], memory["shots"], memory["kills"]) == (True, 1, 1)
    assert paid == pytest.approx(1 + 0.3 - 0.001 * ticks, abs=0.03)


def test_a_player_who_waits_is_shot_at_ten_times_and_never_hurt():
    score = evaluate(make_task("ghast-tennis"), lambda seen: np.zeros(len(seen)), 50)
    assert (score["timeout_rate"], score["mean_shots"], score["mean_kills"]) == (1, 10, 0)


def test_continuous_actions_are_the_controls_themselves(tmp_path):
    batch = facing(tmp_path, (0.5, 2.5, -14.5), actions="continuous")
    observation = step(batch, [0.5, -0.25, 0, 0, -1])
    assert observation[:3] == pytest.approx([-4.5 / 90, 0.5, -0.25])
    assert evaluate(make_task("ghast-tennis", actions="continuous"), "expert", 100)["success_rate"] >= 0.95


@pytest.mark.parametrize("flying", [False, True])
def test_the_busiest_court_overflows_no_buffer(flying):
    envs = gym.make_vec("simcraft/GhastTennis-v0", 64, ghasts=6, flying=flying, seconds=100)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for turn in range(900):
        envs.step(envs.action_space.sample() if turn % 2 else np.full(64, ATTACK))
    assert envs.unwrapped.batch.memories["shots"].max() > 60


@pytest.mark.parametrize("preset", ["classic", "moving", "doubles"])
def test_knowing_the_blocks_height_and_traits_changes_nothing(preset):
    def played(**bounds):
        batch = Batch(make_task("ghast-tennis", preset), 64)
        for name, value in bounds.items():
            batch.backend.terrain["heights"][name] = value
        batch.reset(0)
        seen = []
        for actions in batch.task.random_actions(np.random.default_rng(0), 200, 64):
            batch.actions[:] = actions
            batch.step()
            seen.append(batch.observations.copy())
        return np.array(seen)

    the_long_way = played(surface=256, level=False, traits=0xFFFF)
    assert np.array_equal(played(), the_long_way)
    assert not np.array_equal(played(surface=2), the_long_way)


def test_an_exported_level_tells_its_set_up(capsys):
    assert main(["export", "ghast-tennis"]) == 0
    assert "chat /summon minecart" in capsys.readouterr().out


def test_a_drawn_ghast_counts_unless_the_set_up_kills_it():
    task = make_task("ghast-tennis")
    drawn = replace(task.mission, decorators=(xml.DrawingDecorator((xml.DrawEntity(0, 5, 15, "Ghast"),) * 2),))
    assert task.fitted_to(drawn).options.ghasts == 2
    culled = replace(drawn, description=f"{SET_UP}\nchat /kill @e[type=!player]\nchat /summon ghast 0 5 15")
    assert task.fitted_to(culled).options.ghasts == 1


def test_a_file_with_no_ghast_is_refused():
    task = make_task("ghast-tennis")
    with pytest.raises(MissionError, match="needs 1 to 6 ghasts"):
        task.fitted_to(task.mission)


@pytest.mark.parametrize("options", [{"ghasts": 0}, {"ghasts": 7}, {"caged": True, "flying": True}], ids=str)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        make_task("ghast-tennis", **options)
