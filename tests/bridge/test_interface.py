"""The parts of `MalmoPython` that need no game. tests/golden holds them to Microsoft's client and to the schemas."""

import copy
import pickle

import pytest

from simcraft_bridge import host
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.reader import parse_mission


def described(spec):
    return parse_mission(spec.getAsXML(False))


def test_the_default_mission_is_ten_seconds_on_grass_at_227():
    mission = described(host.MissionSpec())
    assert mission.world.generator_string == "3;7,220*1,5*3,2;3;,biome_1"
    assert mission.server_quits == (xml.ServerQuitFromTimeUp(10_000), xml.ServerQuitWhenAnyAgentFinishes())
    assert mission.handlers == (xml.ObservationFromFullStats(), xml.ContinuousMovementCommands())


def test_settings_replace_each_other_and_drawings_add_up():
    spec = host.MissionSpec()
    for number in (1, 2):
        spec.timeLimitInSeconds(number / 4)
        spec.startAtWithPitchAndYaw(number, 227, 0.5, 10, 20)
        spec.requestVideoWithDepth(4 * number, 2)
        spec.drawBlock(number, 0, 0, "stone")
        spec.endAt(number, 0, 0, 0.1)
    spec.startAt(7, 8, 9)
    mission = described(pickle.loads(pickle.dumps(copy.deepcopy(spec))))
    assert (mission.server_quits[0].time_limit_ms, mission.placement) == (500, xml.Placement(7, 8, 9, yaw=20, pitch=10))
    assert [draw.x for draw in mission.draws] == [marker.x for marker in mission.handlers[-1].markers] == [1, 2]
    assert (spec.getVideoWidth(0), spec.getVideoHeight(0), spec.getVideoChannels(0)) == (8, 2, 4)


def test_allowed_commands_follow_the_modifier_list():
    spec = host.MissionSpec()
    for verb in ("turn", "move", "turn"):
        spec.allowContinuousMovementCommand(verb)
    spec.allowAllContinuousMovementCommands()
    assert spec.getAllowedCommands(0, "ContinuousMovement") == ["turn", "move"]
    denying = host.MissionSpec(spec.getAsXML(True).replace("allow-list", "deny-list"), True)
    assert denying.getAllowedCommands(0, "ContinuousMovement") == ["jump", "pitch", "strafe", "crouch", "attack", "use"]
    with pytest.raises(RuntimeError, match="deny-list"):
        denying.allowContinuousMovementCommand("move")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: host.MissionSpec("<Mission>", True), "malformed"),
        (lambda: host.MissionSpec("<Mission/>", True), "xmlns"),
        (lambda: host.MissionSpec().getVideoWidth(0), "not been requested"),
        (lambda: host.MissionSpec().isVideoRequested(1), "No such role"),
        (lambda: host.MissionRecordSpec("no/such/folder.tgz"), "no/such"),
        (lambda: host.AgentHost().parse(["script", "--nope"]), "--nope"),
        (lambda: host.AgentHost().getIntArgument("speed"), "speed"),
        (lambda: host.ParameterSet().getInt("a.b"), "a.b"),
        (lambda: host.TimestampedReward(0, {1: 2}).getValue(), "dimension 0"),
    ],
)
def test_errors_are_those_that_scripts_catch(call, cause):
    with pytest.raises(RuntimeError, match=cause):
        call()


@pytest.mark.parametrize("words", ["--speed -3", "--speed=-3", "-s -3", "--spe -3", "stray -s-3"])
def test_an_option_may_be_written_in_any_of_boosts_ways(words):
    agent = host.AgentHost()
    agent.addOptionalIntArgument("speed,s", "100% of it", 50)
    agent.addOptionalFloatArgument("wait", "how long", 1)
    assert not agent.receivedArgument("wait")
    agent.parse(["--help", *words.split(), "--test"])
    assert (agent.getIntArgument("speed"), agent.getFloatArgument("wait")) == (-3, 1.0)
    assert [agent.receivedArgument(name) for name in ("wait", "test", "help", "other")] == [True, True, False, False]
    assert "100% of it (=50)" in agent.getUsage()
    with pytest.raises(RuntimeError, match="fast"):
        agent.parse(["script", "--speed", "fast"])


def test_parameters_are_text_in_a_tree():
    parameters = host.ParameterSet('{"rate": 0.5}')
    parameters.setInt("agent.steps", 3)
    parameters.setBool("agent.greedy", True)
    assert parameters.toJson() == '{"rate":"0.5","agent":{"steps":"3","greedy":"true"}}\n'
    again = host.ParameterSet(parameters.toJson())
    assert (again.getDouble("rate"), again.getInt("agent.steps"), again.getBool("agent.greedy")) == (0.5, 3, True)


def test_the_log_keeps_what_is_severe_enough(tmp_path):
    levels = host.LoggingSeverityLevel
    host.setLogging(str(tmp_path / "log"), levels.LOG_WARNINGS)
    host.appendToLog(levels.LOG_ERRORS, "kept")
    host.appendToLog(levels.LOG_INFO, "dropped")
    host.setLogging("", levels.LOG_OFF)
    assert [line.split()[-1] for line in (tmp_path / "log").read_text().splitlines()] == ["kept"]


def test_what_arrives_prints_as_in_malmo():
    frame = host.TimestampedVideoFrame(1.5, host.FrameType.DEPTH_MAP, 4, 2, 4, 0.5, 4, 1, 90, 0, 1, bytearray())
    assert str(frame).endswith(": 1970-Jan-01 00:00:01.500000, type depth, 4 x 2 x 4, (0.5,4,1 - yaw:90, pitch:0)")
    assert str(host.TimestampedReward(0.25, {0: -1.0})) == "TimestampedReward: 1970-Jan-01 00:00:00.250000, 0:-1"
    assert str(host.WorldState(True)) == "WorldState (ended): 0 obs, 0 rewards, 0 frames since last state."
    assert f"{frame.frametype}" == "DEPTH_MAP"
