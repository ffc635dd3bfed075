"""The probes of liquids, hands, entities, the camera and rooms, against the figures that Minecraft's rules give."""

import dataclasses
import json
import math

import pytest

from simcraft.calibration import animals, blocks, camera, entities, rooms
from simcraft.calibration.calibrating import compared, record, simulated_figures
from simcraft.calibration.probe import FEET, Probe, Step, observations_of, probe_mission
from simcraft.calibration.probes import FIGURES
from simcraft.games import STAND_IN, Malmo, connect
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.classroom import classroom
from simcraft_sim.profile import Profile

PROBES = blocks.LAVA, blocks.DIGGING, entities.PICKUP, entities.GHAST
PROBES += entities.DEFLECTION, entities.BLAST, entities.DISPENSERS
PROBES += camera.CAMERA, blocks.CHOPPING, blocks.QUARRYING, rooms.CLASSROOM
PROBES += animals.FENCE, animals.WALKING, animals.PANIC, animals.CATCHING
DRAWS, START = classroom(*rooms.CLASSROOM.decorators, 0)
(GOAL,) = (draw for draw in DRAWS if draw.type == "gold_block")
EXPECTED = {
    "lava_ticks": 30,
    "lava_reach": 3,
    "attack_yield": 1,
    "dig_ticks": 12 + 6,
    "pickup_distance": pytest.approx(0.3 + 1 + 0.125, abs=0.033),  # half a stride
    "ghast_period": 60,
    "fireball_thrust": pytest.approx(0.1, abs=1e-6),
    "fireball_flight": pytest.approx(10, abs=0.01),
    "deflection_speed": 1,
    "deflection_angle": pytest.approx(0, abs=0.01),
    "deflection_lag": 1,
    "blast_damage": 6,
    "dispenser_delay": 4,
    "arrow_speed": pytest.approx(1.085, abs=0.09),  # a tick after leaving at 1.1; three deviations of a mean of three
    "field_of_view": pytest.approx(70, abs=0.02),
    "eye_height": pytest.approx(1.62, abs=0.002),
    "wall_depth": pytest.approx(2.5 / (math.tan(math.radians(35)) * 159 / 120), abs=0.002),
    "sky_depth": pytest.approx(96 * math.sqrt(2), abs=0.01),
    "axe_ticks": 8 + 6,
    "logs_collected": 3,
    "held_slot": 1,
    "pickaxe_ticks": 6 + 6,
    "fence_height": 1.5,
    "animal_speed": pytest.approx(2.16 * 0.25**2, abs=0.005),
    "panic_speed": pytest.approx(2.16 * (0.25 * 1.25) ** 2, abs=0.015),
    "catch_reward": 1,
    "escape_reward": 0,
    "classroom_goal": GOAL.x,
    "classroom_start": START[0],
}
AFTERWARDS = Probe(
    "afterwards",
    probe_mission(
        "afterwards",
        (),
        xml.ObservationFromNearbyEntities((xml.Range("entities", 200, 200, 200),)),
        xml.ObservationFromGrid((xml.Grid("all", xml.Pos(-12, FEET, -25), xml.Pos(12, FEET + 1, 12), True),)),
        xml.ObservationFromFullInventory(flat=False),
    ),
    [Step(ticks=2)],
    lambda _: {},
)


@pytest.fixture(scope="module")
def client():
    return connect(Malmo(STAND_IN, stand_in_profile=Profile(repeats=0.0)))[0]


@pytest.fixture(scope="module")
def recordings(client):
    return {probe.name: record(client, probe, 50, 0) for probe in PROBES}


def test_each_figure_is_what_the_games_rules_give(recordings):
    figures = {name: value for probe in PROBES for name, (value, _) in probe.figures(recordings[probe.name]).items()}
    assert figures == EXPECTED


@pytest.mark.parametrize(
    "probe",
    [*PROBES, entities.GHAST._replace(name="cut short", script=entities.GHAST.script[:3])],
    ids=lambda p: p.name,
)
def test_a_probe_leaves_nothing_for_the_next(client, probe):
    record(client, probe, 50, 0)
    first = observations_of(record(client, AFTERWARDS, 50, 0))[0]
    assert (set(first["all"]), len(first["entities"]), first["inventory"]) == ({"air"}, 1, [])


def each(change):
    return lambda observations: [observation | change(observation) for observation in observations]


def each_entity(change):
    return each(lambda observation: {"entities": [entity | change(entity) for entity in observation["entities"]]})


def entities_late(observations):
    return [now | {"entities": observations[max(tick - 3, 0)]["entities"]} for tick, now in enumerate(observations)]


SLOWER = each(lambda observation: {"TotalTime": observation["TotalTime"] * 6 // 5})
FASTER = each_entity(lambda entity: {f"motion{axis}": entity[f"motion{axis}"] * 1.3 for axis in "XYZ"})
FURTHER = each_entity(lambda entity: {axis: entity[axis] * 1.3 for axis in "xyz"})
WRONG = {
    "lava_ticks": (blocks.LAVA, SLOWER),
    "lava_reach": (blocks.LAVA, each(lambda observation: {"row": ["lava", *observation["row"][1:]]})),
    "attack_yield": (blocks.LAVA, each(lambda _: {"inventory": []})),
    "dig_ticks": (blocks.DIGGING, SLOWER),
    "pickup_distance": (entities.PICKUP, each(lambda observation: {"ZPos": observation["ZPos"] + 0.3})),
    "ghast_period": (entities.GHAST, lambda observations: observations[:60] + observations[70:]),
    "fireball_thrust": (entities.GHAST, FASTER),
    "fireball_flight": (entities.GHAST, lambda observations: observations[::2]),
    "deflection_speed": (entities.DEFLECTION, FURTHER),
    "deflection_angle": (entities.DEFLECTION, each_entity(lambda entity: {"y": 0})),
    "deflection_lag": (entities.DEFLECTION, entities_late),
    "blast_damage": (entities.BLAST, each(lambda observation: {"DamageTaken": observation["DamageTaken"] * 1.5})),
    "dispenser_delay": (entities.DISPENSERS, entities_late),
    "arrow_speed": (entities.DISPENSERS, FASTER),
    "axe_ticks": (blocks.CHOPPING, SLOWER),
    "logs_collected": (blocks.CHOPPING, each(lambda _: {"inventory": []})),
    "held_slot": (blocks.QUARRYING, each(lambda _: {"currentItemIndex": 0})),
    "pickaxe_ticks": (blocks.QUARRYING, SLOWER),
    "fence_height": (animals.FENCE, each(lambda _: {"YPos": FEET + 1})),
    "animal_speed": (animals.WALKING, FURTHER),
    "panic_speed": (animals.PANIC, FURTHER),
    "classroom_goal": (rooms.CLASSROOM, each(lambda observation: {"row": observation["row"][::-1]})),
    "classroom_start": (rooms.CLASSROOM, each(lambda observation: {"XPos": observation["XPos"] + 1})),
}


def agrees(name, probe, recording, spoil):
    pairs = zip(recording.observations, spoil(observations_of(recording)), strict=False)
    spoilt = dataclasses.replace(recording, observations=[line._replace(text=json.dumps(new)) for line, new in pairs])
    return compared(FIGURES[name], probe.figures(spoilt).get(name), simulated_figures()[name])["agrees"]


@pytest.mark.parametrize("name", WRONG)
def test_a_game_that_behaves_otherwise_differs(recordings, name):
    probe, spoil = WRONG[name]
    assert agrees(name, probe, recordings[probe.name], list)
    assert not agrees(name, probe, recordings[probe.name], spoil)


def test_a_narrower_view_is_measured_and_differs(recordings):
    zoomed = recordings["camera"].moments[-1]["Depth"][30:90].repeat(2, axis=0)
    figure = camera.CAMERA.figures(dataclasses.replace(recordings["camera"], moments=[{"Depth": zoomed}]))[
        "field_of_view"
    ]
    assert figure.value == pytest.approx(2 * math.degrees(math.atan(math.tan(math.radians(35)) / 2)), abs=0.1)
    assert not compared(FIGURES["field_of_view"], figure, simulated_figures()["field_of_view"])["agrees"]


def test_the_game_is_left_to_build_the_classroom(recordings):
    assert b"<ClassroomDecorator" in recordings["classroom"].mission_init
    assert b"gold_block" not in recordings["classroom"].mission_init


@pytest.mark.parametrize("probe", [entities.GHAST, entities.DEFLECTION, entities.DISPENSERS], ids=lambda p: p.name)
def test_what_never_appears_is_not_seen(recordings, probe):
    recording = recordings[probe.name]
    lines = [line._replace(text=line.text.replace('"entities"', '"other"')) for line in recording.observations]
    assert probe.figures(dataclasses.replace(recording, observations=lines)) == {}
