"""Environments in games: pacing, endings and settings."""

import copy
import time

import gymnasium as gym
import numpy as np
import pytest

import simcraft
from simcraft.games import addresses_in, as_malmo, connect
from simcraft_bridge.backend import MalmoBackend
from simcraft_sim import backend
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.profile import Profile
from tests.game import CONTINUOUS, DISCRETE, Game, block, cuboid, grid, mission
from tests.games import MAZE, free_ports, quick, serving

ENDINGS = {
    backend.TOUCHED: ([block("glass", 0, 4, 3)], xml.AgentQuitFromTouchingBlockType((xml.BlockQuit(type="glass"),))),
    backend.REACHED: ([], xml.AgentQuitFromReachingPosition((xml.MarkerQuit(0.5, 4, 2.5, description="there"),))),
    backend.QUOTA: ([], xml.AgentQuitFromReachingCommandQuota(3)),
    backend.TIME_UP: ([], xml.AgentQuitFromTimeUp(600)),
    backend.DIED: ([cuboid("lava", 0, 3, 2, 0, 3, 30)], xml.RewardForMissionEnd((xml.Reward("there", 1),), -7.0)),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("moving", [DISCRETE, CONTINUOUS])
def test_every_ending_gives_the_simulators_senses_in_a_reused_world(ending, moving):
    draws, handler = ENDINGS[ending]
    described = mission(draws, moving, handler, xml.RewardForSendingCommand(-1.0), grid((-1, -1, -1), (1, 1, 1), False))
    games = MalmoBackend(described, connect(as_malmo("stand-in"), "ideal"), step_ticks=(5, 5))
    reset = games.resetter(levels_of([mission()]), np.zeros(1, np.int32), np.zeros(1, np.uint64))
    step = games.stepper(backend.command_table(["move 1"]), np.ones(1, bool))
    for _ in range(2):
        simulated = Game(described, ticks=5)
        reset(0, 1)
        while not simulated.senses["ending"]:
            assert games.senses[0] == simulated.senses
            simulated.step("move 1")
            step(0, 1)
        assert games.senses[0] == simulated.senses
        assert simulated.senses["ending"] == ending


@pytest.mark.parametrize("options", [{"rewards": "published"}, {"step_ticks": 1}, {"step_ticks": 400, "fires": 0}])
def test_other_fire_mazes_are_exact_too(options):
    simulated, played = (gym.make(MAZE, timing="ideal", malmo=malmo, **options) for malmo in (None, "stand-in"))
    endings, over = 0, True
    for action in np.random.default_rng(0).integers(4, size=400):
        if over:
            assert (simulated.reset(seed=endings)[0] == played.reset(seed=endings)[0]).all()
        (observation, *outcome, _), there = simulated.step(action), played.step(action)
        assert (observation.tolist(), *outcome) == (there[0].tolist(), *there[1:4])
        assert there[4]["ticks"] == simulated.batch.backend.senses["ticks"][0]
        endings += (over := any(outcome[1:]))
    assert endings >= 3


@pytest.mark.parametrize("delay", [1, 12])
def test_a_step_waits_until_its_move_shows_and_says_how_long_it_took(delay):
    malmo = simcraft.Malmo("stand-in", stand_in_profile=Profile(command_delay=delay, repeats=0.4))
    simulated, played = (gym.make(MAZE, fires=0, step_ticks=1, malmo=where) for where in (None, malmo))
    simulated.reset(seed=2), played.reset(seed=2)
    for action in [0, 2, 3] * 12:
        there = played.step(action)
        assert (simulated.step(action)[0] == there[0]).all()
        assert there[4]["ticks"] >= delay + 2


def test_the_game_does_not_pause_and_what_it_paid_meanwhile_is_not_lost():
    described = mission([], xml.RewardForTouchingBlockType((xml.BlockReward(1.0, "constant", type="stone"),)))
    with serving() as game:
        games = MalmoBackend(described, connect(as_malmo(str(game.address))), step_ticks=(5, 5), ms_per_tick=2)
        games.resetter(levels_of([described]), np.zeros(1, np.int32), np.zeros(1, np.uint64))(0, 1)
        time.sleep(0.3)
        games.stepper(backend.command_table([""]), np.ones(1, bool))(0, 1)
        games.close()
    assert games.senses["ticks"][0] > 50
    assert games.senses["reward"][0] == pytest.approx(games.senses["ticks"][0], abs=3)


@pytest.mark.parametrize("observed", [(), (grid((0, 0, 0), (9, 9, 9)),)])
def test_sleeping_through_a_step_does_not_make_the_mod_hold_observations_back(observed):
    """Held back for an acknowledgement, they would come 40 ms late and four at a time."""
    described = mission([], *observed)
    with serving() as game:
        games = MalmoBackend(described, connect(as_malmo(str(game.address))), step_ticks=(13, 13), ms_per_tick=10)
        games.resetter(levels_of([described]), np.zeros(1, np.int32), np.zeros(1, np.uint64))(0, 1)
        step = games.stepper(backend.command_table([""]), np.ones(1, bool))
        ticks = [step(0, 1) or games.senses["ticks"][0] for _ in range(16)]
        games.close()
    assert ticks.count(13) >= 11


def test_clients_that_do_not_pause_step_at_the_same_time_on_pinned_ports():
    with serving() as first, serving() as second:
        malmo = quick(first.address, second.address, ms_per_tick=20, pin_ports=free_ports(16))
        envs = gym.make_vec(MAZE, 2, malmo=malmo, fires=0, step_ticks=(5, 40))
        assert envs.reset(seed=0)[1]["stand_in"].all()
        ticks = np.array([envs.step([0, 0])[4]["ticks"] for _ in range(6)])
        envs.close()
    assert np.median(abs(ticks[:, 0] - ticks[:, 1])) <= 1
    assert ticks.sum(0).max() <= 6 * 40


@pytest.mark.parametrize(
    ("clients", "addresses"),
    [
        ("localhost", [("localhost", 10000)]),
        (" a:1, b:2 ", [("a", 1), ("b", 2)]),
        (["a:7-8", "b:7"], [("a", 7), ("a", 8), ("b", 7)]),
        ("stand-in:2", [("stand-in", 10000), ("stand-in", 10001)]),
    ],
)
def test_addresses(clients, addresses):
    assert addresses_in(as_malmo(clients)) == addresses


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"malmo": "10000"}, "write HOST:PORT"),
        ({"malmo": "http://localhost:10000"}, "write HOST:PORT"),
        ({"malmo": 10000}, "clients"),
        ({"malmo": []}, "from 1 to 128 clients"),
        ({"malmo": "localhost:1-60000"}, "from 1 to 128 clients"),
        ({"malmo": "localhost:70000"}, "1 to 65535"),
        ({"malmo": "localhost:1 localhost:1"}, "twice"),
        ({"malmo": "stand-in localhost:1"}, "cannot be given with"),
        ({"malmo": "stand-in:3"}, "2 worlds have 3 clients"),
        ({"malmo": "stand-in", "device": "cuda"}, "leave out the device"),
        ({"malmo": simcraft.Malmo("stand-in", ms_per_tick=0)}, "ms_per_tick"),
        ({"malmo": simcraft.Malmo("localhost:1", module="no_such_module")}, "cannot import"),
        ({"malmo": simcraft.Malmo("localhost:1", pin_ports=65530)}, "choose a lower one"),
    ],
)
def test_bad_settings_are_named_before_anything_is_dialled(keywords, message):
    with pytest.raises(simcraft.InputError, match=message):
        gym.make_vec(MAZE, 2, **keywords)


def test_a_game_cannot_be_copied():
    env = gym.make(MAZE, malmo="stand-in")
    env.reset()
    with pytest.raises(simcraft.InputError, match="cannot be copied"):
        copy.deepcopy(env)
