"""The simulator against recordings of the real game."""

import itertools
import math
import statistics

import numpy as np
import pytest
from lxml import etree

from simcraft_bridge.observations import STATS, ObservationFormat, parse_observation
from simcraft_bridge.recording import read_recording
from simcraft_bridge.wire import read_rewards
from simcraft_sim.blocks import BY_KIND, BY_NAME, UNKNOWN
from simcraft_sim.capacity import Capacity
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission.reader import parse_mission
from tests.game import CONTINUOUS, Game, carrying, cuboid, item, mission
from tests.shared import SHARED, for_each

RECORDINGS = SHARED / "golden/malmo-recordings"
GROUND = "3;7,220*1,5*3,2;3;,biome_1"


def texts(lines):
    return [line.text for line in lines]


def observations(folder):
    return [stats for stats in map(parse_observation, texts(read_recording(folder).observations)) if "XPos" in stats]


def distinct(values):
    return [value for value, _ in itertools.groupby(values)]


def ticks_passing(recorded, simulated):
    """The tick at which the simulator is at each recorded height in turn. Observations skip ticks, and repeat."""
    remaining, ticks = enumerate(simulated), []
    for height in distinct(recorded):
        ticks.append(next((tick for tick, ours in remaining if abs(ours - height) < 1e-5), None))
        assert ticks[-1] is not None, f"the simulator misses {height}, the recording's height number {len(ticks)}"
    return ticks


def changes(ticks, lives):
    """Each new life, with the ticks since the first change."""
    pairs = itertools.pairwise(zip(ticks, lives, strict=True))
    found = [(tick, life) for (_, old), (tick, life) in pairs if life != old]
    return [(tick - found[0][0], life) for tick, life in found]


def observing(mission_init):
    """A mission with only the recorded one's stats and grids."""
    holder = etree.fromstring(mission_init).find(".//{*}AgentHandlers") if mission_init else None
    kept = [] if holder is None else holder.iterchildren("{*}ObservationFromFullStats", "{*}ObservationFromGrid")
    return with_handlers("".join(etree.tostring(node).decode() for node in kept) or "<ObservationFromFullStats/>")


def with_handlers(handlers):
    return parse_mission(
        '<Mission xmlns="http://ProjectMalmo.microsoft.com"><About><Summary/></About>'
        "<ServerSection><ServerHandlers><FlatWorldGenerator/></ServerHandlers></ServerSection>"
        f"<AgentSection><Name/><AgentStart/><AgentHandlers>{handlers}</AgentHandlers></AgentSection></Mission>"
    )


@for_each("golden/malmo-recordings/*/*/observations.txt.gz")
def test_every_observation_parses_into_senses(path):
    recording = read_recording(path.parent)
    described = observing(recording.mission_init)
    form, senses = ObservationFormat(described), HandlerTable(described).blank_senses(1)[0]
    whole = [each for each in map(parse_observation, texts(recording.observations)) if form.is_whole(each)]
    assert len(whole) > 0.8 * len(recording.observations)
    for observation in whole:
        form.read(observation, whole[0], senses)
        for field, key in STATS.items():
            assert senses[field] == pytest.approx(observation.get(key, 0), rel=1e-7, abs=1e-30)
        assert senses["total_time"] == observation.get("TotalTime", 0) - whole[0].get("TotalTime", 0)
        recorded = [name if name in BY_NAME else None for grid, _ in form.grids for name in observation[grid]]
        assert [None if kind == UNKNOWN else BY_KIND[kind].name for kind in senses["grid"].tolist()] == recorded


@for_each("golden/malmo-recordings/cliff-discrete/*")
@pytest.mark.parametrize("timing", ["ideal", "malmo"])
def test_cliff_walks_have_the_recorded_cells_and_rewards(path, timing):
    recorded = etree.parse(path / "missionInit.xml").find("{*}Mission")
    etree.strip_elements(recorded, "{*}VideoProducer")
    game = Game(parse_mission(etree.tostring(recorded)), timing=timing, ticks=5, capacity=Capacity())
    cells, rewards = [game.position], []
    for command in texts(read_recording(path).commands):
        assert not game.senses["ending"]
        rewards.append(game.step(command)["reward"])
        cells.append(game.position)
    assert game.senses["ending"]
    assert rewards == [read_rewards(text)[0] for text in texts(read_recording(path).rewards)]
    assert distinct(cells) == distinct((o["XPos"], o["YPos"], o["ZPos"]) for o in observations(path))


@pytest.mark.parametrize("name", ["0177b9b5", "6a972aa5", "9d1acf51", "f5d555eb"])
def test_a_straight_start_passes_through_the_recorded_positions(name):
    places = np.array(distinct((o["XPos"], o["ZPos"]) for o in observations(RECORDINGS / "walk-turn" / name)))
    recorded = np.linalg.norm(places[1:9] - places[0], axis=1)
    walked = np.array(Game(mission([], CONTINUOUS), timing="ideal").trace("z", 30, "move 1")) - 0.5
    assert np.abs(recorded[:, None] - walked).min(axis=1).max() < 1e-7
    assert recorded[0] > 0.03  # the first step is never reported alone


def test_most_steps_of_a_walk_follow_from_the_last_step_and_the_recorded_yaw():
    game, misses = Game(mission([], CONTINUOUS)), []
    player = game.player
    for folder in (RECORDINGS / "walk-turn").iterdir():
        seen = observations(folder)
        steps = np.diff([(o["XPos"], o["ZPos"]) for o in seen], axis=0)
        for last, step, after in zip(steps, steps[1:], seen[2:], strict=False):
            if last.any() and step.any():
                game.reset()
                player["vx"], player["vz"] = last
                game.move_alone()  # the last step again, which leaves its momentum
                start = np.array([player["x0"], player["z0"]])
                player["yaw"], player["forward"] = after["Yaw"], 1
                game.move_alone()
                misses.append(math.dist((player["x0"], player["z0"]), start + step))
    assert len(misses) > 2200
    assert round(np.mean(np.array(misses) < 1e-7), 2) >= 0.87  # the rest are ramps, skipped ticks and walls


@for_each("golden/malmo-recordings/jump/*")
def test_jumps_pass_through_the_recorded_heights_in_order(path):
    heights = [o["YPos"] for o in observations(path)]
    takeoff = next(index for index in range(1, len(heights)) if heights[index] > heights[index - 1])
    landing = max(index for index in range(1, len(heights)) if heights[index] != heights[index - 1])
    # An agent that Malmo does not place may sink into the top layer of the ground, and jump out of it.
    base, surface = math.floor(heights[takeoff - 1]), math.floor(min(heights[takeoff + 20 :]))
    game = Game(mission([], CONTINUOUS, at=(0.5, base, 0.5), ground=f"3;{surface}*1;1;"))
    ticks = ticks_passing(heights[takeoff:], game.trace("y", len(heights) + 12, "jump 1"))
    assert len(ticks) > 5
    assert ticks[-1] - ticks[0] == pytest.approx(landing - takeoff, abs=5)  # the age of stats varies


LAVA = [cuboid("air", -2, 46, -2, 2, 50, 2), cuboid("lava", -2, 45, -2, 2, 45, 2)]


@pytest.mark.parametrize(
    ("name", "server_ticks", "ground", "draws", "falling"),
    [
        pytest.param("bf6ccb2f", (1, 11), GROUND, [], True, id="suffocation"),
        pytest.param("ec612334", (10, 70), GROUND, [], True, id="healing, and the void"),
        pytest.param("beaa7604", (0, 100), "3;11*1;1;", [], False, id="a fall of 4, and healing"),
        pytest.param("beaa7604", (520, 590), "3;4*1;1;", [], False, id="a fall of 7, and healing"),
        pytest.param("dcb0ba8b", (0, 60), "3;1;1;", [], False, id="a fall of 45"),
        pytest.param("423ae63a", (178, 195), GROUND, LAVA, False, id="lava"),
    ],
)
@pytest.mark.parametrize("series", ["life", "height"])
def test_damage_follows_the_recorded_sequence(name, server_ticks, ground, draws, falling, series):
    every = observations(RECORDINGS / "damage" / name)
    seen = [o for o in every if server_ticks[0] <= o["TotalTime"] - every[0]["TotalTime"] <= server_ticks[1]]
    ticks, heights, lives = ([o[key] for o in seen] for key in ("TotalTime", "YPos", "Life"))
    game = Game(mission(draws, at=(0.5, heights[0], 0.5), ground=ground))
    if falling:  # it is taken up midway, so the state is the recording's
        game.player["vy"], game.player["health"] = heights[1] - heights[0], lives[0]
        game.player["food_timer"] = sum(o["Life"] < 20 for o in every[: every.index(seen[0]) + 1]) % 10
    ours = [game.step() for _ in range(ticks[-1] - ticks[0] + 2)]
    if series == "height":
        assert len(ticks_passing(heights, [heights[0], *(senses["y"] for senses in ours)])) > 4
    else:
        recorded = changes(ticks, lives)
        simulated = changes(range(len(ours) + 1), [lives[0], *(senses["life"].item() for senses in ours)])
        assert recorded
        assert [change for change in simulated if change[0] <= recorded[-1][0]] == recorded


@pytest.mark.parametrize(
    ("name", "tool"),
    [("log", "axe"), ("planks", "axe"), ("stone", "pickaxe"), ("cobblestone", "pickaxe"), ("glass", "pickaxe")],
)
def test_held_digging_breaks_blocks_at_the_usual_recorded_interval(name, tool):
    seen = [o for o in observations(RECORDINGS / "block-breaking/69912900") if "world" in o]
    pairs = itertools.pairwise(seen)
    recorded = [new["TotalTime"] for old, new in pairs if new["world"].count(name) < old["world"].count(name)]
    game = Game(mission([cuboid(name, 0, 5, 1, 0, 5, 3)], CONTINUOUS, inventory=carrying((0, f"diamond_{tool}"))))
    left = []
    for tick in range(50):
        game.step("" if tick else "attack 1")
        left.append(len(game.cells(name).keys() & {(0, 5, z) for z in (1, 2, 3)}))
    assert left.index(0) - left.index(1) == statistics.mode(np.diff(recorded))


def test_apples_pay_as_recorded_and_two_in_a_tick_pay_as_one_sum():
    folder = RECORDINGS / "item-pickup/6854dea7"
    handler = etree.parse(folder / "missionInit.xml").find(".//{*}RewardForCollectingItem")
    apples = [item("apple", 0, 4, 3), item("apple", -1, 4, 6), item("apple", 1, 4, 6)]
    game = Game(mission(apples, CONTINUOUS, *with_handlers(etree.tostring(handler).decode()).handlers))
    recorded = {read_rewards(text)[0] for text in texts(read_recording(folder).rewards)}
    assert [reward for reward in game.trace("reward", 40, "move 1") if reward] == sorted(recorded)


def test_observations_repeat_and_skip_ticks_as_often_as_recorded():
    folders = [folder for topic in ("walk-turn", "pitch") for folder in (RECORDINGS / topic).iterdir()]
    recorded = np.concatenate([np.diff([o["TotalTime"] for o in observations(folder)]) for folder in folders])
    ours = np.diff(Game(mission(), timing="malmo").trace("total_time", 4000))
    assert np.mean(ours == 0) == pytest.approx(np.mean(recorded == 0), abs=0.03)
    assert np.mean(ours > 1) == pytest.approx(np.mean(recorded > 1), abs=0.03)
