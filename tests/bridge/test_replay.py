"""`replay` on recordings that are made here, under the simulator's own lag, and then spoilt in known ways."""

import dataclasses
import json
from collections import defaultdict
from datetime import datetime, timedelta

import numpy as np
import pytest

from simcraft.cli import main
from simcraft.games import as_malmo, connect
from simcraft_bridge.observations import RECENT_COMMANDS, STAND_IN, ObservationFormat
from simcraft_bridge.recording import Line, Recording
from simcraft_bridge.replay import replay
from simcraft_bridge.staging import SET_UP, Staging
from simcraft_sim.backend import command_table
from simcraft_sim.errors import InputError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import SET_UP as LEVEL_SET_UP
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.writer import mission_xml
from simcraft_sim.profile import Profile
from simcraft_sim.simulator import Simulator
from tests.game import CONTINUOUS, DISCRETE, block, cuboid, mission
from tests.sim.mission.test_maze import maze

PAYING = xml.RewardForSendingCommand(-1)
WALK = {2: "move 1", 10: "turn 0.5", 25: "jump 1", 40: "jump 0\nturn 0", 55: "move 0"}
STEPS = {0: SET_UP[0], 5: "movesouth 1", 30: "moveeast 1", 55: "movewest 1"}
BURNING = mission(
    [cuboid("carpet", -2, 4, -2, 2, 4, 2), block("fire", 1, 4, 0), block("fire", -1, 4, 1), block("fire", 0, 4, 2)],
    *(DISCRETE, xml.ChatCommands(), xml.ObservationFromRecentCommands(), PAYING),
    xml.RewardForMissionEnd((xml.Reward("escaped", 1),), -10),
    at=(0.5, 4.0625, 0.5),
)
NEARBY = xml.ObservationFromNearbyEntities((xml.Range("near", 40, 40, 40),))
CHATTING = xml.ChatCommands(), xml.ObservationFromRecentCommands()
GHAST = "chat /summon minecart 0.5 5 16.5 {NoGravity:1b,Passengers:[{id:ghast,Rotation:[180f,0f]}]}"


def record(described, script, ticks=80, seed=0, stand_in=False, delay=1, **constants):
    """The script gives the commands that answer each tick's observation."""
    profile = Profile(command_delay=delay, slow_commands=0.0, **constants)
    game = Simulator(dataclasses.replace(described, decorators=()), profile=profile, wait_for_moves=False)
    game.resetter(levels_of([described]), np.zeros(1, np.int32), np.array([seed], np.uint64))(0, 1)
    form = ObservationFormat(described)
    body = mission_xml(described).partition("?>")[2]
    recording = Recording(f"<MissionInit>{body}<ExperimentUID>simcraft-{seed}</ExperimentUID></MissionInit>".encode())
    for tick in range(ticks):
        now, senses = datetime(2020, 1, 1) + timedelta(milliseconds=50 * tick), game.senses[0]
        if senses["reward"]:
            recording.rewards.append(Line(now, f"0:{senses['reward']}"))
        if senses["ending"]:
            break
        text = form.write(senses, defaultdict(int), script.get(tick - 1 - delay, "").splitlines())
        recording.observations.append(Line(now, text if stand_in else text.replace(STAND_IN, "Other")))
        recording.commands += [
            Line(now + timedelta(milliseconds=1), line) for line in script.get(tick, "").splitlines()
        ]
        game.stepper(command_table([script.get(tick, "")]), np.ones(1, bool))(0, 1)
    game.check()
    return recording


def with_xml(recording, old, new):
    assert old.encode() in recording.mission_init
    return dataclasses.replace(recording, mission_init=recording.mission_init.replace(old.encode(), new.encode()))


def with_handler(recording, handler):
    return with_xml(recording, "</AgentHandlers>", f"{handler}</AgentHandlers>")


def with_command(recording, text):
    return dataclasses.replace(recording, commands=[*recording.commands, recording.commands[1]._replace(text=text)])


def with_stat(recording, start, key, change):
    def edited(line):
        stats = json.loads(line.text)
        return line._replace(text=json.dumps(stats | {key: stats[key] + change}))

    lines = recording.observations
    return dataclasses.replace(recording, observations=[*lines[:start], *map(edited, lines[start:])])


@pytest.fixture(scope="module")
def walk():
    return record(mission([], CONTINUOUS, PAYING), WALK)


@pytest.mark.parametrize("seed", range(6))
def test_a_walk_agrees_under_any_lag(seed):
    verdict = replay(record(mission([cuboid("stone", -9, 4, 5, 9, 6, 5)], CONTINUOUS, PAYING), WALK, seed=seed))
    assert (verdict.agrees, verdict.stand_in, verdict.unplayed) == (True, False, 0)
    assert verdict.errors["position"] < 0.02


@pytest.mark.parametrize(
    ("key", "change", "field"), [("YPos", 1e-4, "position"), ("XPos", 0.3, "position"), ("Life", -1, "life")]
)
def test_a_changed_stat_is_found_where_it_starts(walk, key, change, field):
    verdict = replay(with_stat(walk, 46, key, change))
    assert (verdict.agrees, verdict.parts.field) == (False, field)
    assert verdict.parts.observation == pytest.approx(46, abs=1)
    assert verdict.errors[field] >= 0.9 * abs(change)


def test_turning_by_the_wrong_amount_disagrees(walk):
    slower = with_xml(walk, "<ContinuousMovementCommands", '<ContinuousMovementCommands turnSpeedDegs="90"')
    assert replay(slower).agrees is False


def test_a_wrong_reward_disagrees(walk):
    verdict = replay(dataclasses.replace(walk, rewards=walk.rewards[:-1]))
    assert (verdict.agrees, verdict.parts.field, verdict.errors["reward"]) == (False, "reward", 1)


def test_rewards_at_the_wrong_time_disagree(walk):
    early = [line._replace(time=walk.rewards[0].time) for line in walk.rewards]
    assert replay(dataclasses.replace(walk, rewards=early)).parts.field == "reward"


def test_a_mission_that_should_have_ended_disagrees(walk):
    quota = '<AgentQuitFromReachingCommandQuota total="3"/>'
    assert replay(with_handler(walk, quota)).parts.field == "ending"


def test_the_reward_for_running_out_of_time_is_reproduced():
    late = xml.RewardForMissionEnd((xml.Reward("late", -7),))
    recording = record(mission([], CONTINUOUS, late, xml.AgentQuitFromTimeUp(3500, "late")), WALK)
    assert [line.text for line in recording.rewards] == ["0:-7.0"]
    assert replay(recording).errors["reward"] == 0


def test_an_unplaced_agent_starts_where_it_is_first_seen():
    recording = record(mission([], CONTINUOUS, at=(-300.5, 4, 77.5)), WALK)
    start, stop = (recording.mission_init.decode().index(mark) for mark in ("<Placement", "</AgentStart>"))
    verdict = replay(with_xml(recording, recording.mission_init.decode()[start:stop], ""))
    assert verdict.agrees is True
    assert any("first observation" in assumption for assumption in verdict.assumed)


def test_listed_commands_run_when_the_game_says_however_late():
    described = mission([], DISCRETE, xml.ChatCommands(), xml.ObservationFromRecentCommands())
    recording = record(described, STEPS, delay=15)
    assert replay(recording).agrees is True
    unlisted = [line._replace(text=line.text.replace(RECENT_COMMANDS, "Other")) for line in recording.observations]
    assert replay(dataclasses.replace(recording, observations=unlisted)).agrees is False


def test_a_listed_command_that_was_never_sent_disagrees():
    recording = record(BURNING, STEPS, ticks=20)
    verdict = replay(dataclasses.replace(recording, commands=recording.commands[1:]))
    assert (verdict.parts.field, verdict.parts.recorded) == ("command", SET_UP[0])


@pytest.mark.parametrize("seed", range(3))
def test_fire_is_exact_on_the_stand_in_and_chance_in_the_game(seed):
    stand_in, game = (record(BURNING, STEPS, 600, seed, stand_in) for stand_in in (True, False))
    assert json.loads(game.observations[-1].text)["Life"] < 20
    verdict = replay(stand_in)
    assert (verdict.agrees, verdict.stand_in, verdict.chance) == (True, True, None)

    assert replay(with_xml(stand_in, "simcraft-", "simcraft-10")).agrees is False
    verdict = replay(with_xml(game, "simcraft-", "simcraft-10"))
    assert verdict.agrees is True
    assert verdict.chance.field in ("life", "position")


def test_fire_excuses_neither_a_wrong_path_nor_more_damage_than_it_does():
    recording = record(BURNING, STEPS, ticks=70)
    assert replay(with_stat(recording, 45, "ZPos", 1)).parts.field == "position"
    assert replay(with_stat(recording, 20, "Life", -19)).parts.field == "life"


def last(recording, key):
    return json.loads(recording.observations[-1].text)[key]


def without(recording, start):
    """As if the agent had sent other commands than these, in a mission that lists none."""
    return dataclasses.replace(
        recording, commands=[line for line in recording.commands if not line.text.startswith(start)]
    )


def test_items_are_collected_and_paid_for():
    paying = xml.RewardForCollectingItem((xml.ItemReward(5, type="apple"),))
    recording = record(mission([xml.DrawItem(0, 4, 4, type="apple")], CONTINUOUS, paying), {2: "move 1"}, 40)
    assert [line.text for line in recording.rewards] == ["0:5.0"]
    verdict = replay(recording)
    assert (verdict.agrees, verdict.left_out, verdict.errors["reward"]) == (True, [], 0)
    assert replay(with_xml(recording, 'z="4"', 'z="40"')).parts.field == "reward"


def test_digging_takes_as_long_as_the_held_tool_needs():
    pickaxe = xml.Inventory((xml.InventoryItem(0, "diamond_pickaxe"),))
    recording = record(
        mission([], CONTINUOUS, at=(0.5, 4, 0.5, 0, 90), inventory=pickaxe), {2: "attack 1", 12: "attack 0"}, 30
    )
    assert last(recording, "YPos") == 3
    assert replay(recording).agrees is True
    assert replay(with_xml(recording, "diamond_pickaxe", "stick")).parts.field == "position"


@pytest.mark.parametrize(("command", "pitch", "height"), [("attack 1", 90, 3), ("jumpuse", 90, 5), ("use 1", 45, 4)])
def test_discrete_building_is_played(command, pitch, height):
    stone = xml.Inventory((xml.InventoryBlock(0, "stone", 3),))
    described = mission([], DISCRETE, at=(0.5, 4, -0.5, 0, pitch), inventory=stone)
    recording = record(
        described, {2: command, 20: "movesouth 1", 25: "movesouth 1"} if pitch == 45 else {2: command, 20: "turn 0"}, 35
    )
    assert last(recording, "YPos") == height
    assert replay(recording).agrees is True
    assert replay(without(recording, command)).agrees is False


def test_armour_and_resistance_lessen_the_damage():
    armour = xml.Inventory((xml.InventoryItem(38, "diamond_chestplate"),))
    described = mission([block("magma", 0, 3, 1)], DISCRETE, *CHATTING, inventory=armour)
    recording = record(described, {0: "chat /effect @p resistance 30 1", 5: "movesouth 1", 25: "movenorth 1"}, 40)
    assert last(recording, "Life") < 20
    verdict = replay(recording)
    assert (verdict.agrees, verdict.errors["life"]) == (True, 0)
    assert replay(with_xml(recording, "diamond_chestplate", "stick")).parts.field == "life"


@pytest.mark.parametrize("late_stats", [True, False])
def test_a_returned_fireball_is_played(late_stats):
    """After 12 ticks it has come 5.3 of its 8.5 blocks, and so is in reach."""
    fireball = "chat /summon fireball 0.5 5.1 9.0 {direction:[0.0,0.0,0.0],power:[0.0,0.0,-0.1]}"
    described = mission([], CONTINUOUS, *CHATTING)
    recording = record(described, {0: fireball, 12: "attack 1\nattack 0"}, 30, stand_in=True, late_stats=late_stats)
    assert last(recording, "DamageTaken") == 0 < last(record(described, {0: fireball}, 30), "DamageTaken")
    assert replay(recording).agrees is True


@pytest.mark.parametrize("listing", [(), (NEARBY,)])
def test_a_ghast_is_exact_on_the_stand_in_and_chance_in_the_game(listing):
    described = mission([], CONTINUOUS, *CHATTING, *listing, ground="3;4*44;1;", at=(0.5, 3.5, 0.5))
    stand_in, game = (record(described, {0: f"{SET_UP[0]}\n{GHAST}"}, 60, 1, each) for each in (True, False))
    assert last(game, "DamageTaken") > 0
    verdict = replay(stand_in)
    assert (verdict.agrees, verdict.chance, verdict.unplayed) == (True, None, 0)
    assert replay(with_xml(stand_in, "simcraft-", "simcraft-10")).agrees is False

    verdict = replay(with_xml(game, "simcraft-", "simcraft-10"))
    assert (verdict.agrees, verdict.parts) == (None, None)
    assert "may have hit the player" in verdict.reason
    assert verdict.chance.observation > 35  # it fires after 20 ticks, from 12 blocks away
    assert replay(with_stat(game, 10, "XPos", 1)).agrees is (False if listing else None)


def test_the_bridges_own_recording_of_a_set_up_level_in_a_reused_world_agrees():
    (client,) = connect(as_malmo("stand-in"))
    client.records, described = True, mission([], CONTINUOUS, PAYING, NEARBY)
    set_up = "\n".join([LEVEL_SET_UP, "/kill @e[type=!player]", "/effect @p resistance 100 4", GHAST])
    level = levels_of([dataclasses.replace(described, description=set_up)], set_up=True)[0]
    for seed in range(2):
        recording = client.start(Staging(described, 50, head_start=10), level, seed).recording
        client.step([], 50)
        client.finish()
    assert max(json.loads(line.text)["YPos"] for line in recording.observations) > 4.5  # it is knocked back
    verdict = replay(recording)
    assert (verdict.agrees, verdict.chance, verdict.not_compared) == (True, None, {})


def test_the_simulators_own_shots_are_not_held_against_a_game_whose_shots_missed():
    shot = "chat /summon arrow 3.5 5 0.5 {Motion:[1.0,0.0,0.0]}"
    missed = record(mission([], DISCRETE, *CHATTING), {0: shot, 20: "movesouth 1"}, 30)
    commands, observations = (
        [line._replace(text=line.text.replace("[1.0,", "[-1.0,")) for line in lines]
        for lines in (missed.commands, missed.observations)
    )
    verdict = replay(dataclasses.replace(missed, commands=commands, observations=observations))
    assert (verdict.agrees, verdict.reason.endswith("what a shot explains")) == (True, True)
    assert verdict.chance.observation < 20  # before the step


def test_what_cannot_matter_is_left_out_and_named(walk):
    verdict = replay(with_handler(walk, "<ObservationFromRay/><DepthProducer/><ObservationFromCompass/>"))
    assert (verdict.agrees, verdict.not_compared) == (True, {})
    assert verdict.left_out == ["ObservationFromRay", "DepthProducer", "ObservationFromCompass"]


def test_a_teleport_in_a_seeded_maze_is_played():
    described = maze(CONTINUOUS, xml.AbsoluteMovementCommands(), xml.ObservationFromRecentCommands())
    recording = record(described, {2: "move 1", 30: "tp 20.5 4 20.5"}, 50)
    verdict = replay(recording)
    assert (verdict.agrees, verdict.assumed) == (True, [])
    assert "started where" in replay(with_xml(recording, "<Seed>12<", "<Seed>13<")).assumed[0]
    with pytest.raises(InputError, match="give that a seed"):
        replay(with_xml(recording, "<Seed>12<", "<Seed>random<"))


@pytest.mark.parametrize(
    ("spoil", "field", "why"),
    [
        (lambda r: with_handler(r, "<RewardForStructureCopying/>"), "reward", "RewardForStructureCopying"),
        (lambda r: with_command(with_handler(r, "<TurnBasedCommands/>"), "drop 1"), "reward", "drop"),
        (lambda r: dataclasses.replace(r, rewards=[]), "reward", "no rewards"),
    ],
)
def test_what_cannot_be_judged_is_not_compared_and_says_why(walk, spoil, field, why):
    verdict = replay(spoil(walk))
    assert (verdict.agrees, verdict.errors[field]) == (True, None)
    assert why in verdict.not_compared[field]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda r: with_command(with_handler(r, "<HumanLevelCommands/>"), "forward 1"), "forward 1"),
        (lambda r: with_command(with_handler(r, "<ChatCommands/>"), "chat /scoreboard teams list"), "/scoreboard"),
        (lambda r: with_xml(r, "</ServerHandlers>", "<SnakeDecorator/></ServerHandlers>"), "SnakeDecorator"),
        (lambda r: with_xml(r, "</MissionInit>", ""), "malformed"),
        (lambda r: dataclasses.replace(r, mission_init=b"<MissionInit/>"), "no <Mission>"),
        (lambda r: dataclasses.replace(r, mission_init=b""), "no missionInit.xml"),
        (lambda r: dataclasses.replace(r, observations=[r.observations[0]._replace(text="{")]), "not a JSON object"),
        (lambda r: dataclasses.replace(r, rewards=[r.rewards[0]._replace(text="lots")]), "dimension:value"),
        (lambda r: with_stat(r, 0, "XPos", 1e12), "outside the world"),
    ],
)
def test_what_cannot_be_played_is_refused_with_the_cause(walk, spoil, cause):
    with pytest.raises(InputError, match=cause):
        replay(spoil(walk))


def test_the_command_gives_its_verdict_as_the_exit_status(walk, tmp_path, capsys):
    cases = [(walk, True, 0), (with_stat(walk, 46, "Life", -1), False, 1), (Recording(b"<Mission/>"), None, 0)]
    for recording, agrees, status in cases:
        (path := tmp_path / "recording.tgz").write_bytes(recording.archive("recording"))
        assert main(["replay", str(path), "--json"]) == status
        assert json.loads(capsys.readouterr().out)["agrees"] is agrees
        assert main(["replay", str(path)]) == status
        words = capsys.readouterr().out
        assert ("part in life" in words) == (agrees is False)
        assert "stand-in" not in words


@pytest.mark.parametrize("script", [WALK, {}])
def test_a_recording_of_the_stand_in_says_so(script, tmp_path, capsys):
    (path := tmp_path / "a.tgz").write_bytes(record(mission([], CONTINUOUS), script, stand_in=True).archive("a"))
    assert main(["replay", str(path)]) == 0
    assert "stand-in, not Minecraft" in capsys.readouterr().out
