"""The simulator against recordings of the real game."""

import gzip
import itertools
import json

import numpy as np
import pytest
from lxml import etree

from simcraft_sim.capacity import Capacity
from simcraft_sim.mission.reader import parse_mission
from tests.game import CONTINUOUS, Game, cuboid, mission
from tests.shared import SHARED, for_each

RECORDINGS = SHARED / "golden/malmo-recordings"


def lines(path):
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()
    return [line.split(" ", 1)[1] for line in text.splitlines()]


def observations(folder):
    return [stats for stats in map(json.loads, lines(folder / "observations.txt.gz")) if "XPos" in stats]


def distinct(values):
    return [value for value, _ in itertools.groupby(values)]


@for_each("golden/malmo-recordings/cliff-discrete/*")
@pytest.mark.parametrize("timing", ["ideal", "malmo"])
def test_cliff_walks_have_the_recorded_cells_and_rewards(path, timing):
    recorded = etree.parse(path / "missionInit.xml").find("{*}Mission")
    etree.strip_elements(recorded, "{*}VideoProducer")
    game = Game(parse_mission(etree.tostring(recorded)), timing=timing, ticks=5, capacity=Capacity())
    cells, rewards = [game.position], []
    for command in lines(path / "commands.txt"):
        assert not game.senses["ending"]
        rewards.append(game.step(command)["reward"])
        cells.append(game.position)
    assert game.senses["ending"]
    assert rewards == [float(line.split(":")[1]) for line in lines(path / "rewards.txt")]
    assert distinct(cells) == distinct((o["XPos"], o["YPos"], o["ZPos"]) for o in observations(path))


@pytest.mark.parametrize("name", ["0177b9b5", "6a972aa5", "9d1acf51", "f5d555eb"])
def test_a_straight_start_passes_through_the_recorded_positions(name):
    places = np.array(distinct((o["XPos"], o["ZPos"]) for o in observations(RECORDINGS / "walk-turn" / name)))
    recorded = np.linalg.norm(places[1:9] - places[0], axis=1)
    walked = np.array(Game(mission([], CONTINUOUS), timing="ideal").trace("z", 30, "move 1")) - 0.5
    assert np.abs(recorded[:, None] - walked).min(axis=1).max() < 1e-6
    assert recorded[0] > 0.03  # the first step is never reported alone


@for_each("golden/malmo-recordings/jump/*")
def test_jumps_pass_through_the_recorded_heights(path):
    jump = Game(mission([], CONTINUOUS)).trace("y", 12, "jump 1")
    off_a_ledge = Game(mission(at=(0.5, 5, 0.5))).trace("y", 4)
    heights = np.array([o["YPos"] for o in observations(path)]) % 1
    after_landing = heights[np.argmax(heights == 0) :]
    assert after_landing.any()
    assert np.abs(after_landing[:, None] - np.array(jump + off_a_ledge) % 1).min(axis=1).max() < 1e-5


def test_falling_into_lava_costs_the_recorded_life():
    recorded = distinct(o["Life"] for o in observations(RECORDINGS / "damage/423ae63a"))
    game = Game(mission([cuboid("lava", -2, 3, -2, 2, 3, 2)]))
    assert distinct([20, *game.trace("life", 12)]) == recorded


def test_observations_repeat_and_skip_ticks_as_often_as_recorded():
    folders = [folder for topic in ("walk-turn", "pitch") for folder in (RECORDINGS / topic).iterdir()]
    recorded = np.concatenate([np.diff([o["TotalTime"] for o in observations(folder)]) for folder in folders])
    ours = np.diff(Game(mission(), timing="malmo").trace("total_time", 4000))
    assert np.mean(ours == 0) == pytest.approx(np.mean(recorded == 0), abs=0.03)
    assert np.mean(ours > 1) == pytest.approx(np.mean(recorded > 1), abs=0.03)
