import pytest

from simcraft_sim.backend import DIED, QUOTA, TIME_UP, TOUCHED
from simcraft_sim.mission import elements as xml
from tests.game import DISCRETE, Game, block, cuboid, grid, mission, row

GOLD = [cuboid("gold_block", 0, 3, 1, 0, 3, 2)]


def touching(name, reward=1, behaviour="oncePerBlock", **more):
    return xml.RewardForTouchingBlockType((xml.BlockReward(reward, behaviour, type=name, **more),))


def ending(**rewards):
    return xml.RewardForMissionEnd(tuple(xml.Reward(*pair) for pair in rewards.items()), reward_for_death=-10)


@pytest.mark.parametrize(
    ("behaviour", "expected"),
    [
        ("onceOnly", [1, 0, 0, 0]),
        ("oncePerBlock", [1, 1, 0, 0]),
        ("constant", [10, 10, 10, 0]),
        ("oncePerTimeSpan", [2, 1, 2, 0]),
    ],
)
def test_touch_behaviours(behaviour, expected):
    # A cooldown of 300 ms has passed after 7 ticks: payments fall on ticks 1, 8, 15, 22 and 29.
    game = Game(mission(GOLD, DISCRETE, touching("gold_block", 1, behaviour, cooldown_in_ms=300)), ticks=10)
    assert [game.step(f"move {sign}")["reward"] for sign in (1, 1, -1, -1)] == expected


def test_touches_match_colours_and_both_lavas():
    wool = [block("wool", 0, 3, 1, colour="RED"), block("wool", 0, 3, 2, colour="BLUE"), block("flowing_lava", 0, 3, 3)]
    blocks = (xml.BlockReward(1, type="wool", colour="BLUE LIME"), xml.BlockReward(5, type="lava"))
    game = Game(mission(wool, DISCRETE, xml.RewardForTouchingBlockType(blocks)))
    assert [game.step("move 1")["reward"] for _ in range(3)] == [0, 1, 5]


@pytest.mark.parametrize("timing", ["ideal", "malmo"])
@pytest.mark.parametrize("ticks", [1, 2, 7, 30])
def test_every_reward_is_paid_exactly_once(timing, ticks):
    column = [*GOLD, cuboid("emerald_block", 0, 4, 3, 0, 6, 3)]
    touches = (xml.BlockReward(1000, type="gold_block"), xml.BlockReward(100, type="emerald_block"))
    quits = xml.AgentQuitFromTouchingBlockType((xml.BlockQuit("Found_Goal", type="emerald_block"),))
    handlers = (
        DISCRETE,
        xml.RewardForTouchingBlockType(touches),
        xml.RewardForSendingCommand(-1),
        quits,
        ending(found_goal=10_000),
    )
    game = Game(mission(column, *handlers), 200, timing=timing, ticks=ticks)
    total = 0
    for _ in range(8):  # five of these come after the ending
        game.step("move 1")
        total += game.all("reward")
    assert (total == 2 * 1000 + 2 * 100 - 3 + 10_000).all()
    assert (game.all("ending") == TOUCHED).all()


def test_time_runs_out_on_the_tick_and_pays_by_its_description():
    limits = (xml.ServerQuitFromTimeUp(1010, "late"), xml.ServerQuitFromTimeUp(5000, "later"))
    game = Game(mission([], ending(late=-5, later=-50), server_quits=limits), ticks=15)
    assert game.trace("ticks", 3) == [15, 6, 0]
    game.reset()
    assert game.trace("reward", 2) == [0, -5]
    assert (game.senses["ending"], game.descriptions) == (TIME_UP, ["late"])


def test_a_time_limit_without_a_description_pays_nothing():
    game = Game(mission([], xml.AgentQuitFromTimeUp(100), ending(**{"": -5})), ticks=5)
    assert (game.step()["ending"], game.senses["reward"]) == (TIME_UP, 0)


def test_death_pays_its_reward():
    game = Game(mission([block("lava", 0, 4, 0)], ending(other=1)), ticks=100)
    assert (game.step()["ending"], game.senses["reward"]) == (DIED, -10)


@pytest.mark.parametrize(("commands", "why"), [(["turn 1", "move 1", "turn 1"], "dizzy"), (["move 1"] * 4, "tired")])
def test_quotas_end_the_mission_and_the_last_command_is_never_observed(commands, why):
    quota = xml.AgentQuitFromReachingCommandQuota(4, "tired", (xml.Quota("turn look", 2, "dizzy"),))
    game = Game(mission([], DISCRETE, quota), ticks=3)
    seen = [game.step(command) for command in commands]
    assert [senses["ending"] for senses in seen] == [0] * (len(commands) - 1) + [QUOTA]
    assert game.descriptions == [why]
    assert (seen[-1]["z"], seen[-1]["yaw"]) == (seen[-2]["z"], seen[-2]["yaw"])


def test_a_grid_runs_x_then_z_then_y_from_the_feet():
    draws = [*row(" E"), block("glass", 1, 4, 0), block("gold_block", 1, 3, 1)]
    game = Game(mission(draws, DISCRETE, grid((0, -1, 0), (1, 0, 1), absolute=False), at=(0.5, 4, 0.5, 90)))
    assert game.names == ["stone", "stone", "stone", "gold_block", "air", "glass", "emerald_block", "air"]
    game.step("movewest 1")
    assert game.names == ["stone"] * 4 + ["air", "air", "air", "emerald_block"]


def test_full_stats():
    game = Game(mission([], DISCRETE, start_time=6000), ticks=10)
    game.step("move 1")
    senses = game.step("move 1")
    expected = {"distance_travelled": 200, "time_alive": 20, "world_time": 6020, "life": 20, "food": 20, "air": 300}
    assert {name: senses[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("ground", "draws", "height"),
    [
        ("3;7,220*1,5*3,2;3;,biome_1", [], 227),
        ("3;3*minecraft:stone_slab;2;", [], 2.5),
        ("3;7,2*3,2;1;village", [cuboid("stone", 0, 4, 0, 0, 9, 0)], 10),
    ],
)
def test_a_mission_with_no_placement_starts_on_the_surface(ground, draws, height):
    game = Game(mission(draws, at=None, ground=ground))
    assert game.position == (0.5, height, 0.5)
    assert game.trace("y", 10) == [height] * 10
    assert game.senses["life"] == 20


@pytest.mark.parametrize(
    ("named", "floor", "paid"), [("log", "log2", 1), ("snow_layer", "snow", 1), ("log", "planks", 0)]
)
def test_blocks_with_one_display_name_are_one_type(named, floor, paid):
    touch = xml.RewardForTouchingBlockType((xml.BlockReward(1, type=named),))
    assert Game(mission([block(floor, 0, 3, 0)], touch)).step()["reward"] == paid
