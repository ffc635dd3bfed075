"""Animals, fences, leaves and the hotbar give the simulator's senses through a stand-in that reuses its world."""

import numpy as np

from simcraft.games import as_malmo, connect
from simcraft_bridge.backend import MalmoBackend
from simcraft_sim.backend import CAUGHT, command_table
from simcraft_sim.blocks import LEAVES
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from tests.game import CONTINUOUS, INVENTORY, Game, block, carrying, cuboid, grid, mission


def episodes(described, commands, ticks):
    """The last senses of each of three episodes, which must agree at every step."""
    games = MalmoBackend(described, connect(as_malmo("stand-in"), "ideal"), step_ticks=(ticks, ticks))
    seeds, simulated = np.zeros(1, np.uint64), Game(described, ticks=ticks)
    reset = games.resetter(levels_of([mission(at=(0.5, 4, 0.5))]), np.zeros(1, np.int32), seeds)
    step = games.stepper(command_table([commands]), np.ones(1, bool))
    for seeds[0] in range(3):
        simulated.reset(seeds[0])
        reset(0, 1)
        while not simulated.senses["ending"]:
            simulated.step(commands)
            step(0, 1)
            assert games.senses[0] == simulated.senses
        yield simulated.senses


def test_a_pig_is_caught_at_the_end_of_a_fenced_lane():
    lane = [cuboid("fence", -1, 4, -1, 1, 4, 5), cuboid("air", 0, 4, 0, 0, 4, 4), xml.DrawEntity(0.5, 4, 4.5, "Pig")]
    paid = xml.RewardForCatchingMob((xml.MobReward(5, type="Pig"),))
    quits = xml.AgentQuitFromCatchingMob((xml.MobQuit(type="Pig"),))
    described = mission(lane, CONTINUOUS, paid, quits, xml.AgentQuitFromTimeUp(20_000))
    assert [last[["ending", "reward"]].item() for last in episodes(described, "move 1", 2)] == [(CAUGHT, 5)] * 3


def test_a_tree_is_felled_with_a_chosen_axe_and_its_leaves_decay():
    tree = [cuboid("leaves", -2, 6, 1, 2, 7, 4), block("log", 0, 5, 2)]
    handlers = (
        CONTINUOUS,
        xml.InventoryCommands(),
        INVENTORY,
        grid((-2, 6, 1), (2, 7, 4)),
        xml.AgentQuitFromTimeUp(30_000),
    )
    described = mission(tree, *handlers, inventory=carrying((3, "iron_axe")))
    lasts = list(episodes(described, "hotbar.4 1\nattack 1", 20))
    assert all(last["held_slot"] == 3 and 10 < np.sum(last["grid"] == LEAVES) < 35 for last in lasts)
    assert len({last["grid"].tobytes() for last in lasts}) == 3
