import json
from datetime import datetime, timedelta

import numpy as np
import pytest

import simcraft
from simcraft.demos.sources import demonstrations
from simcraft.tasks import make_task
from simcraft.transfer import measuring
from simcraft_bridge.messages import MissionEnded
from simcraft_bridge.recording import Line, Recording
from simcraft_sim.errors import InputError

MISSION = """<Mission xmlns="http://ProjectMalmo.microsoft.com"><About><Summary/></About>
<ServerSection><ServerHandlers><FlatWorldGenerator/></ServerHandlers></ServerSection>
<AgentSection><Name>Ann</Name><AgentStart><Placement x="0.5" y="4" z="0.5"/></AgentStart><AgentHandlers>
<ObservationFromFullStats/>{}<RewardForSendingCommand reward="-1"/>
<AgentQuitFromTouchingBlockType><Block type="gold_block" description="gold"/></AgentQuitFromTouchingBlockType>
</AgentHandlers></AgentSection></Mission>"""
STRIDES, WALKS = (MISSION.format(f"<{kind}MovementCommands/>") for kind in ("Discrete", "Continuous"))
PITCH = 5  # its place in a mission's observation


def transferred(out, monkeypatch, name, **options):
    """What the game's side of a transfer played."""
    task, random, games = make_task(name, **options), np.random.default_rng(0), []
    play = measuring.play_episode

    def keeping(batch, policy, seed):
        played = play(batch, policy, seed)
        games.extend([(played, seed)] * hasattr(batch, "games"))
        return played

    monkeypatch.setattr(measuring, "play_episode", keeping)
    simcraft.measure_transfer(lambda _: task.random_actions(random), task, malmo="stand-in", episodes=2, out=out)
    return task, games


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fire-maze", {}),
        ("lava-corridor", {"length": 20, "observation": "pixels"}),
        ("catch-the-mob", {"seconds": 5}),
        ("ghast-tennis", {"actions": "continuous", "seconds": 5}),
        ("wood-harvest", {"seconds": 2}),
        ("mission", {"xml": WALKS, "max_steps": 20}),
    ],
)
def test_a_transfers_recordings_give_what_was_played(name, options, tmp_path, monkeypatch, caplog):
    task, games = transferred(tmp_path / "t", monkeypatch, name, **options)
    found, by = demonstrations(str(tmp_path / "t"), task)
    assert (by, len(found)) == ("recording", 2)
    for episode, (game, seed) in zip(found, games, strict=True):
        sent = game.actions.copy()
        if task.continuous:
            keys = [line.split()[0] in ("attack", "jump") for line in task.actions[0].splitlines()]
            sent[:, keys] = sent[:, keys] > 0
        expected = game.observations, sent, game.rewards, game.success, game.timeout, game.figures, seed
        np.testing.assert_equal(tuple(episode), expected)
    assert "2 recordings are of SimCraft's stand-in" in caplog.text
    assert "left out" not in caplog.text
    assert "nearest" not in caplog.text


def test_a_transfer_serves_another_size_and_no_other_senses(tmp_path, monkeypatch):
    _, games = transferred(tmp_path, monkeypatch, "fire-maze", size=9)
    path = tmp_path / "recordings/00001.tgz"
    (found,), _ = demonstrations(str(path), make_task("fire-maze"))
    np.testing.assert_equal(found.observations, games[1][0].observations)
    with pytest.raises(InputError, match="holds no frames"):
        demonstrations(str(path), make_task("fire-maze", observation="pixels"))
    with pytest.raises(InputError, match="no <ContinuousMovementCommands>"):
        demonstrations(str(path), make_task("find-the-goal"))
    with pytest.raises(InputError, match="grid 'maze' has 242 blocks, not 162"):
        demonstrations(str(path.rename(tmp_path / "alone.tgz")), make_task("fire-maze"))


def recorded(path, mission, ticks, commands, rewards=(), ending=b""):
    """Observation n has a pitch of n. Commands and rewards come just after the observation that they name."""

    def lines(pairs, after):
        return [Line(datetime(2020, 1, 1) + timedelta(milliseconds=50 * tick + after), text) for tick, text in pairs]

    stats = [(tick, json.dumps({"XPos": 0.5, "Pitch": tick, "Life": 20, "TotalTime": tick})) for tick in range(ticks)]
    logs = lines(commands, 2), lines([(-1, "{}"), *stats], 0), lines(rewards, 1)
    path.write_bytes(Recording(mission.encode(), *logs, ending=ending).archive("a"))
    return str(path)


def ticks_of(episode):
    return np.rint(90 * episode.observations[:, PITCH]).tolist()


def test_a_discrete_step_begins_with_each_command(tmp_path, caplog):
    commands = [(1, "movenorth 1"), (3, "chat hello"), (4, "MOVEEAST"), (4, "turn -1"), (7, "movesouth 1")]
    rewards, ending = [(2, "0:-1"), (5, "0:-2,1:7"), (9, "0:5")], MissionEnded("ENDED", "gold").xml_for_agent()
    task = make_task("mission", xml=STRIDES)
    (found,), _ = demonstrations(recorded(tmp_path / "a.tgz", STRIDES, 10, commands, rewards, ending), task)
    assert [task.actions[each] for each in found.actions] == ["movenorth 1", "moveeast 1", "turn -1", "movesouth 1"]
    assert ticks_of(found) == [1, 4, 4, 7, 7]  # an ending brings no observation
    assert (found.rewards.tolist(), found.success, found.timeout, found.seed) == ([-1, 0, -2, 5], True, False, None)
    assert "1 commands 'chat' are in no action" in caplog.text
    assert "1 actions were taken with no new observation" in caplog.text


STEERING = [(-1, "move 1"), (6, "turn -1"), (9, "attack 1"), (9, "attack 0"), (12, "turn 0"), (16, "move 0")]


def test_continuous_commands_last_and_count_by_their_mean(tmp_path, caplog):
    task = make_task("mission", xml=WALKS, continuous=True, actions="move 0; turn 0; attack 0")
    (found,), _ = demonstrations(recorded(tmp_path / "a.tgz", WALKS, 17, STEERING, [(5, "0:3")]), task)
    assert found.actions.tolist() == [[1, 0, 0], [1, -0.5, 0], [1, -1, 1], [1, 0, 0]]
    assert (ticks_of(found), found.rewards.tolist()) == ([0, 4, 8, 12, 16], [0, 3, 0, 0])
    assert (found.success, found.timeout) == (False, True)
    assert "1 commands came after the last observation" in caplog.text
    assert "1 recordings do not say how they ended" in caplog.text


def test_actions_of_one_command_catch_up_with_the_controls(tmp_path, caplog):
    task = make_task("mission", xml=WALKS, max_steps=4)
    commands = [(0, "move 1"), (0, "turn -1"), (12, "move 0")]
    (found,), _ = demonstrations(recorded(tmp_path / "a.tgz", WALKS, 25, commands), task)
    assert [task.actions[each] for each in found.actions] == ["move 1", "turn -1", "turn -1", "move 0"]
    assert "1 steps got the nearest action" in caplog.text
    assert "2 steps came after the task's episode had ended" in caplog.text
    assert "1 recordings hold no rewards" in caplog.text


@pytest.mark.parametrize(
    ("mission", "ticks", "commands", "cause"),
    [
        (WALKS, 9, [], "it has no commands"),
        (WALKS, 9, [(1, "tp 0 4 0")], "no action of the task sends its tp"),
        (WALKS, 1, STEERING, "too short"),
        (WALKS, 0, STEERING, "none of its observations holds all of XPos"),
        (STRIDES, 9, STEERING, "no <ContinuousMovementCommands>"),
        (MISSION.format('<ContinuousMovementCommands turnSpeedDegs="90"/>'), 9, STEERING, "turns at 90 degrees"),
        ("", 9, STEERING, "no missionInit.xml"),
        ("<Mission", 9, STEERING, "malformed"),
    ],
)
def test_a_recording_that_cannot_be_used_is_refused_or_named(mission, ticks, commands, cause, tmp_path, caplog):
    task = make_task("mission", xml=WALKS)
    with pytest.raises(InputError, match=cause):
        demonstrations(recorded(tmp_path / "bad.tgz", mission, ticks, commands), task)
    recorded(tmp_path / "good.tgz", WALKS, 9, STEERING)
    (tmp_path / "._good.tgz").write_text("macOS's")
    assert len(demonstrations(str(tmp_path), task)[0]) == 1
    assert (caplog.text.count("Left out the recording"), cause in caplog.text) == (1, True)


def test_held_out_missions_are_never_learnt_from(tmp_path, monkeypatch):
    task, _ = transferred(tmp_path, monkeypatch, "mission", xml=[WALKS, WALKS], held_out=1, max_steps=3)
    with pytest.raises(InputError, match="kept for evaluation"):
        demonstrations(str(tmp_path), task)
