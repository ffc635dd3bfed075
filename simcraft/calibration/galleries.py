"""Missions that show every texture to the camera, many to a frame."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from simcraft.calibration.probe import CLEAR_UP, CONTINUOUS, FEET, NO_LOOT, Probe, Step, filmed, probe_mission
from simcraft_sim.blocks import AIR, BY_KIND, FIRE, FRAGILE, KIND, LIQUID, TRAITS, attributes_of, state_of
from simcraft_sim.colour_map import STATES, textures_of
from simcraft_sim.mission import elements as xml

STAGE_Z = -24  # the camera faces north from here, away from the other probes
STAGE = (
    xml.DrawCuboid(-13, FEET, STAGE_Z - 34, 13, FEET + 12, STAGE_Z, type="air"),
    xml.DrawCuboid(-13, FEET - 1, STAGE_Z - 34, 13, FEET - 1, STAGE_Z, type="stone"),
)
SIZE = 480, 360
FIRES = 3  # a fire's faces each take one of two textures, by its place
LOADING_TICKS = 20  # for the game to draw the chunks
FLOWING_TICKS = 40


def _exhibits() -> list[int]:
    """A state for each texture. Cubes go first, so that planks are not shown by a fence, and those of most textures."""
    shown, states = textures_of(AIR), []
    for state in sorted(STATES, key=lambda state: (_has(state, FRAGILE), -len(textures_of(state)))):
        if not textures_of(state) <= shown:
            shown |= textures_of(state)
            states.append(state)
    return states


def _has(state: int, trait: int) -> bool:
    return bool(TRAITS[state & KIND] & trait)


def _places(columns: int, spacing: int) -> Iterator[tuple[int, int]]:
    """Rows of x and z, the nearest first."""
    for z in itertools.count(STAGE_Z - 7, -spacing):
        yield from ((spacing * (column - columns // 2), z) for column in range(columns))


def _block(x: int, y: int, z: int, state: int) -> xml.DrawBlock:
    attributes: Any = attributes_of(state)
    return xml.DrawBlock(x, y, z, **attributes)


def _cubes(states: Iterable[int]) -> list[xml.DrawBlock]:
    return [_block(x, FEET, z, state) for state, (x, z) in zip(states, _places(11, 2), strict=False)]


def _oddities(states: Sequence[int]) -> Iterator[xml.DrawBlock]:
    """Liquids still and flowing, what needs a support, and overhead, what has an underside of its own."""
    places = _places(5, 3)
    for name in ("water", "lava"):
        for length, (x, z) in zip((1, 2), places, strict=False):
            yield from (xml.DrawBlock(x + along, FEET - 1, z, type="air") for along in range(length))
            yield xml.DrawBlock(x, FEET - 1, z, type=f"flowing_{name}")
    fragile = [state for state in states if _has(state, FRAGILE)] + [FIRE] * (FIRES - 1)
    for state, (x, z) in zip(fragile, places, strict=False):
        yield xml.DrawBlock(x, FEET - 1, z, type="netherrack" if state == FIRE else "dirt")
        if (block := BY_KIND[state & KIND]).attribute == "face":
            yield xml.DrawBlock(x, FEET, z - 1, type="stone")
        yield _block(x, FEET, z, state_of(block.name, face="SOUTH") if block.attribute == "face" else state)
    hung = [state for state in states if any(name.endswith(" bottom") for name in textures_of(state))]
    for state, (x, z) in zip(hung, _places(len(hung), 3), strict=False):
        yield _block(x, FEET + 7, z - 3, state)


def _gallery(name: str, draws: Iterable[xml.Drawing], height: int, pitch: float, ticks: int) -> Probe:
    stand = xml.DrawBlock(0, FEET + height - 1, STAGE_Z, type="stone")
    start = xml.Placement(0.5, FEET + height, STAGE_Z + 0.1, 180, pitch)
    return _filmed(name, probe_mission(name, (*STAGE, stand, *draws), start=start), [Step(ticks=ticks)])


def _filmed(name: str, mission: xml.Mission, script: Sequence[Step], size: tuple[int, int] = SIZE) -> Probe:
    return Probe(name, filmed(mission, *size), script, lambda _: {})


_SUMMONS = (
    f"pig -2.5 {FEET} -4.5",
    f"cow 3.5 {FEET} -4.5",
    f"chicken -0.5 {FEET} -4.5",
    f"minecart 1.5 {FEET} -4.5",
    f"arrow 1.3 {FEET + 2.2} -1.0 {{NoGravity:1b,Rotation:[90f,0f]}}",
    f"fireball -2.5 {FEET + 2.5} -4.5 {{direction:[0.0,0.0,0.0]}}",
    f"ghast 0.5 {FEET + 2} -15.5",  # last, since it soon shoots
)
_DROPS = [xml.DrawItem(x, FEET, -3, type=name) for x, name in enumerate(("apple", "log", "diamond"), -1)]
_NORTH = xml.Placement(0.5, FEET, 0.5, 180)
_STATES = _exhibits()
_LOADING = Step(ticks=LOADING_TICKS)

GALLERIES = (
    _gallery("blocks", _cubes(s for s in _STATES if not _has(s, FRAGILE | LIQUID)), 11, 45, LOADING_TICKS),
    _gallery("liquids and plants", _oddities(_STATES), 3, 12, FLOWING_TICKS),
    _filmed(
        "entities",
        probe_mission("entities", _DROPS, start=_NORTH),
        [_LOADING, *(Step(f"chat /summon {words}") for words in _SUMMONS), Step(ticks=4), NO_LOOT, CLEAR_UP],
    ),
    # Cracks are drawn over a block as it is dug, in ten stages. By hand, a log lasts 61 ticks.
    _filmed(
        "cracks",
        probe_mission("cracks", [xml.DrawBlock(0, FEET + 1, -2, type="log")], CONTINUOUS, start=_NORTH),
        [_LOADING, Step("attack 1"), *[Step(ticks=4)] * 14],
        (160, 120),
    ),
)
