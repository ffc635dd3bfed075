import pytest

from simcraft_sim.errors import WorldFaultError
from simcraft_sim.mission import elements as xml
from tests.game import (
    CHAT,
    CONTINUOUS,
    DISCRETE,
    INVENTORY,
    NEARBY,
    PLAIN,
    Game,
    block,
    carrying,
    collecting,
    dispenser,
    item,
    mission,
)

LACKING = "has no rules for .*; raise Capacity.entities"


@pytest.mark.parametrize("as_level", [False, True])
@pytest.mark.parametrize(
    "described",
    [
        mission([block("water", 3, 4, 0)]),
        mission([block("flowing_lava", 3, 4, 0)]),
        mission(ground="3;7,9;1;"),
        mission([item("apple", 3, 4, 0)]),
        mission([xml.DrawEntity(0, 9, 0, "Ghast")]),
        mission([dispenser(1, 4, 1, "WEST", 1)]),
        mission(set_up=["/effect @p resistance"]),
        mission(inventory=carrying((39, "iron_helmet"))),
        mission([], NEARBY),
        mission([], INVENTORY),
        mission([], xml.ObservationFromHotBar()),
        mission([], xml.ObservationFromRay()),
        mission([], collecting(carpet=1)),
    ],
)
def test_a_plain_world_refuses_a_mission_that_needs_more(described, as_level):
    with pytest.raises(WorldFaultError, match=LACKING):
        Game(described, capacity=PLAIN, as_level=as_level)


@pytest.mark.parametrize(
    ("handler", "command"),
    [
        (DISCRETE, "attack 1"),
        (DISCRETE, "use 1"),
        (DISCRETE, "jumpuse 1"),
        (CONTINUOUS, "attack 1"),
        (CHAT, "chat /kill"),
    ],
)
def test_a_plain_world_refuses_a_command_that_needs_more(handler, command):
    game = Game(mission([dispenser(1, 4, 1, "WEST", 0)], handler, collecting(diamond=1)), capacity=PLAIN)
    game.step("chat hello")
    with pytest.raises(WorldFaultError, match=LACKING):
        game.step(command)
