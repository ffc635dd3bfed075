"""Missions in a world that the stand-in reuses, as Malmo does."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from simcraft.games import as_malmo, connect
from simcraft_bridge.replay.scope import scope_of
from simcraft_bridge.staging import Area, Staging
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.writer import mission_xml
from tests.bridge.test_stand_in import Agent
from tests.game import CONTINUOUS, DISCRETE, NEARBY, carrying, cuboid, grid, mission

ROOM = xml.ClassroomDecorator(xml.Specification(7, 7, 7), "4711")
BARE = levels_of([mission()])[0]


def leftovers(staging, level, script):
    """An episode's first and last observations, and the first of the next episode in the same world."""
    (client,) = connect(as_malmo("stand-in"), "ideal")
    first = client.start(staging, level, 0).latest
    for commands, ticks in script:
        client.step(commands.splitlines(), client.episode.tick + ticks)
    last = client.episode.latest
    again = client.start(staging, level, 1).latest
    client.close()
    assert again["TotalTime"] > 0
    return first, last, again


def test_holes_and_items_far_from_the_drawing_are_swept():
    arena = [cuboid("planks", -2, 4, 2, 2, 6, 2)]
    described = mission(
        arena, CONTINUOUS, NEARBY, grid((-3, 0, 0), (3, 7, 90)), inventory=carrying((0, "diamond_pickaxe"))
    )
    # Round the wall and far away, to dig there. It comes back, so its last place says nothing of the hole.
    script = [("strafe 1", 14), ("strafe 0\nmove 1", 200), ("strafe -1", 20), ("strafe 0\nmove 0\npitch 1", 3)]
    script += [("pitch 0\nattack 1", 100), ("attack 0\nmove -1", 150)]

    first, last, again = leftovers(Staging(described, 50), BARE, script)
    assert last["grid"].count("stone") < first["grid"].count("stone")
    assert len(last["near"]) > 1
    assert (again["grid"], len(again["near"])) == (first["grid"], 1)


def test_a_buried_room_and_a_tunnel_out_of_it_are_put_back():
    described = mission((), DISCRETE, NEARBY, grid((-3, 50, -3), (9, 70, 30)), ground="3;100*1;1;")
    level = levels_of([mission(at=(4.5, 55, 6.5, 0, 45))])[0]
    script = [(command, 2) for command in ("attack 1", "look -1", "attack 1", "look 1", "move 1")] * 15

    first, last, again = leftovers(Staging(replace(described, decorators=(ROOM,)), 50), level, script)
    assert (first["ZPos"], first["grid"].count("torch")) == (6.5, 24)
    assert last["ZPos"] > 20
    assert (again["grid"], len(again["near"])) == (first["grid"], 1)


WALKING = xml.ContinuousMovementCommands(modifiers=xml.ModifierList(("move", "turn"), "allow-list"))


@pytest.mark.parametrize(
    ("handler", "mode", "digs"),
    [
        (CONTINUOUS, "Survival", True),
        (DISCRETE, "Adventure", True),
        (CONTINUOUS, "Adventure", False),
        (WALKING, "Survival", False),
    ],
)
def test_only_a_player_who_can_dig_costs_a_wider_sweep_and_a_new_world_at_first(handler, mode, digs):
    staging = Staging(mission([cuboid("glass", 0, 3, 0, 1, 3, 1)], handler, mode=mode), 50)
    area = staging.area(BARE)
    texts = ['{"XPos":-1.0E-5,"YPos":-70.0,"ZPos":1.0E2}', '{"XPos":NaN,"YPos":4,"ZPos":1e999}', "{}"]
    areas = [staging.widened(area, [SimpleNamespace(text=text)]) for text in texts]
    assert areas == [Area((-10, 0, -2), (8, 10, 109)) if digs else area, area, area]
    assert ("forceReset" in staging.xml_for(BARE, [area, None])) == digs
    assert "forceReset" not in staging.xml_for(BARE, [area, areas[0]])


@pytest.mark.parametrize("seed", ["4711", " 4711 "])
def test_the_stand_in_draws_an_unseeded_room_anew_for_each_episode(seed):
    handlers = grid((0, 55, 5), (6, 55, 5)), xml.MissionQuitCommands()
    agent, seen = Agent(), set()
    described = replace(mission((), *handlers, ground="3;100*1;1;"), decorators=(replace(ROOM, seed=seed),))
    for _ in range(10):  # all alike by chance once in 15 ** 9
        first = agent.start(described)
        agent.play(3, "quit")
        assert first["grid"].count("gold_block") == 1
        seen.add((first["XPos"], first["grid"].index("gold_block")))
    assert seen == {(0.5, 2)} if seed == "4711" else len(seen) > 1


def test_only_a_seeded_room_can_be_replayed():
    recorded = mission_xml(replace(mission(), decorators=(ROOM,))).encode()
    assert scope_of(recorded).mission.placement == xml.Placement(0.5, 56, 0.5)
    with pytest.raises(MissionError, match="give that a seed"):
        scope_of(recorded.replace(b"4711", b"random"))
