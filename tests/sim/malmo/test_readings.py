import pytest

from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission import elements as xml
from tests.game import CHAT, DISCRETE, Game, mission

DISTANCE = xml.ObservationFromDistance((xml.NamedPoint(3.5, 8, 0.5, "Top"), xml.NamedPoint(0.5, 4, 0.5, "Start")))


def subgoals(*places):
    return xml.ObservationFromSubgoalPositionList(tuple(xml.MarkerQuit(x, 99, z) for x, z in places))


def test_readings_are_named_and_a_cell_is_rounded():
    described = mission([], xml.ObservationFromDiscreteCell(), subgoals((5.5, 0.5)), DISTANCE)
    names = ["distanceFromTop", "distanceFromStart", "yawDelta", "nextSubgoal", "cellX", "cellZ"]
    assert HandlerTable(described).readings == names
    assert Game(described).senses["readings"].tolist() == pytest.approx([5, 0, -0.5, 0, 1, 1])


@pytest.mark.parametrize(("yaw", "delta"), [(0, 0.25), (-170, -145 / 180), (350, 55 / 180)])
def test_yaw_delta_is_the_shorter_turn(yaw, delta):
    game = Game(mission([], subgoals((-2.5, 3.5)), at=(0.5, 4, 0.5, yaw)))
    assert game.senses["readings"][0] == pytest.approx(delta, abs=1e-6)


def test_subgoals_are_passed_in_order_even_between_observations():
    game = Game(mission([], DISCRETE, subgoals((0.5, 2.5), (0.5, 1.5))), ticks=5)
    assert [game.step(f"move{way} 1")["readings"][1] for way in ("south", "south", "north")] == [0, 1, -1]
    game.reset()
    assert game.senses["readings"][1] == 0


@pytest.mark.parametrize(
    ("density", "rewards"), [("PER_TICK", [-6, -4]), ("PER_TICK_ACCUMULATED", [18, 2]), ("MISSION_END", [0, 0])]
)
def test_time_is_paid_for_from_tick_0_to_the_last(density, rewards):
    wage = xml.RewardForTimeTaken(10, -2, density)
    game = Game(mission([], wage, xml.AgentQuitFromTimeUp(250)), ticks=2)
    last = {"PER_TICK": -2, "PER_TICK_ACCUMULATED": -2, "MISSION_END": 10 - 2 * 6}[density]
    assert game.trace("reward", 4) == [*rewards, last, 0]


@pytest.mark.parametrize(
    ("distribution", "paid"), [("", 8), ("Agent:0.5 me:1", 4), ("Other:1 me:0.25", 2), ("Other:1", 0), ("me:1:2", 8)]
)
def test_a_lone_agent_takes_its_share(distribution, paid):
    assert Game(mission([], DISCRETE, xml.RewardForSendingCommand(8, distribution))).step("turn 1")["reward"] == paid


def test_chat_is_paid_for_each_pattern_that_it_matches_whole():
    matches = (xml.ChatMatch("", "sheep|pig", 1), xml.ChatMatch("", "sh.*", 10))
    game = Game(mission([], CHAT, xml.RewardForSendingMatchingChatMessage(matches)), 2)
    assert [game.step(f"chat {words}")["reward"] for words in ("SHEEP", "pig", "a pig")] == [11, 1, 0]


def test_a_range_is_listed_only_when_due():
    ranges = xml.Range("slow", 9, 9, 9, 3), xml.Range("fast", 9, 9, 9)
    assert Game(mission([], xml.ObservationFromNearbyEntities(ranges))).trace("entity_count", 5) == [1, 2, 1, 1, 2]
