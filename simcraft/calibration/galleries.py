"""Missions that show every texture to the camera, many to a frame."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from simcraft.calibration.probe import CLEAR_UP, CONTINUOUS, FEET, NO_LOOT, Probe, Step, filmed, probe_mission
from simcraft_sim.blocks import (
    AIR,
    BURNS,
    BY_KIND,
    CUBE,
    FIRE,
    KIND,
    LIQUID,
    NETHERRACK,
    TRAITS,
    Form,
    attributes_of,
    kinds_like,
    state_of,
)
from simcraft_sim.colour_map import STATES, textures_of
from simcraft_sim.entity_kinds import ANIMALS, OWN_LOOKS
from simcraft_sim.minecraft.redstone import LIT_LAMP
from simcraft_sim.minecraft.support import HANGS, NEEDS, OFFERS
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
_HOLDERS = kinds_like("stone dirt sand farmland soul_sand ice log")


def _exhibits() -> list[int]:
    """A state for each texture. Cubes go first, so that planks are not shown by a fence, and those of most textures."""
    shown, states = textures_of(AIR), []
    drawable = [state for state in STATES if _drawn_as(state) == state]
    for state in sorted(drawable, key=lambda state: (not _has(state, CUBE), -len(textures_of(state)))):
        if not textures_of(state) <= shown:
            shown |= textures_of(state)
            states.append(state)
    return states


def _drawn_as(state: int) -> int:
    attributes = dict(attributes_of(state))
    return state_of(attributes.pop("type"), **attributes)


def _is_bulky(state: int) -> bool:
    """Whether it would hide what stands behind it."""
    return bool(HANGS[state & KIND]) or BY_KIND[state & KIND].form in (Form.DOOR, Form.TALL_PLANT)


def _has(state: int, trait: int) -> bool:
    return bool(TRAITS[state & KIND] & trait)


def _places(columns: int, spacing: int) -> Iterator[tuple[int, int]]:
    """Rows of x and z, the nearest first."""
    for z in itertools.count(STAGE_Z - 7, -spacing):
        yield from ((spacing * (column - columns // 2), z) for column in range(columns))


def _block(x: int, y: int, z: int, state: int) -> xml.DrawBlock:
    attributes: Any = attributes_of(state)
    return xml.DrawBlock(x, y, z, **attributes)


def _cubes(states: Iterable[int]) -> Iterator[xml.DrawBlock]:
    for state, (x, z) in zip(states, _places(11, 2), strict=False):
        if state == LIT_LAMP:
            yield xml.DrawBlock(x, FEET - 1, z, type="redstone_block")
        yield _block(x, FEET, z, state)


def _oddities(states: Iterable[int]) -> Iterator[xml.DrawBlock]:
    """Blocks that are no cubes, each facing the camera and with what holds it."""
    for state, (x, z) in zip(states, _places(7, 2), strict=False):
        block = BY_KIND[state & KIND]
        holder = next(kind for kind in _HOLDERS if OFFERS[kind] & NEEDS[block.kind] or not NEEDS[block.kind])
        state = state_of(block.name, face="SOUTH") if HANGS[block.kind] else state
        # A holder that showed only as a rim could be taken for what stands on it.
        yield from (_block(x, FEET - 1, z + nearer, holder) for nearer in range(2))
        if HANGS[block.kind] or block.name == "cocoa":
            yield _block(x, FEET, z - 1, holder)
        yield _block(x, FEET, z, state)
        if block.form in (Form.DOOR, Form.TALL_PLANT):
            yield xml.DrawBlock(x, FEET + 1, z, type=block.name, variant="upper")


def _liquids(states: Sequence[int]) -> Iterator[xml.DrawBlock]:
    """Still and flowing, and overhead, what has an underside of its own."""
    places = _places(5, 3)
    for name in ("water", "lava"):
        for length, (x, z) in zip((1, 2), places, strict=False):
            yield from (xml.DrawBlock(x + along, FEET - 1, z, type="air") for along in range(length))
            yield xml.DrawBlock(x, FEET - 1, z, type=f"flowing_{name}")
    for _, (x, z) in zip(range(FIRES), places, strict=False):
        yield from (_block(x, FEET - 1, z, NETHERRACK), _block(x, FEET, z, FIRE))
    hung = [state for state in states if any(name.endswith(" bottom") for name in textures_of(state))]
    for state, (x, z) in zip(hung, _places(len(hung), 3), strict=False):
        yield _block(x, FEET + 7, z - 3, state)


def _pages(name: str, states: Sequence[int], each: int) -> Iterator[tuple[str, Sequence[int]]]:
    for number, start in enumerate(range(0, len(states), each), 1):
        yield f"{name} {number}", states[start : start + each]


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
_MOBS = [
    f"{OWN_LOOKS[kind].id} {1.4 * place - 5.1:.1f} {FEET} -8.5 {{NoAI:1b}}"
    for place, kind in enumerate(kind for kind in OWN_LOOKS if kind > max(ANIMALS))
]
_SHADE = xml.DrawCuboid(-6, FEET + 2, -10, 6, FEET + 2, -8, type="stone")  # or the undead burn
_DROPS = [xml.DrawItem(x, FEET, -3, type=name) for x, name in enumerate(("apple", "log", "diamond"), -1)]
_NORTH = xml.Placement(0.5, FEET, 0.5, 180)
_STATES = _exhibits()
_CUBES = [state for state in _STATES if _has(state, CUBE)]
_SHAPES = sorted((state for state in _STATES if not _has(state, CUBE | LIQUID | BURNS)), key=_is_bulky)
_LOADING = Step(ticks=LOADING_TICKS)

GALLERIES = (
    *(_gallery(name, _cubes(states), 11, 45, LOADING_TICKS) for name, states in _pages("cubes", _CUBES, 110)),
    *(_gallery(name, _oddities(states), 7, 40, LOADING_TICKS) for name, states in _pages("shapes", _SHAPES, 42)),
    _gallery("liquids and fire", _liquids(_STATES), 3, 12, FLOWING_TICKS),
    _filmed(
        "entities",
        probe_mission("entities", _DROPS, start=_NORTH),
        [_LOADING, *(Step(f"chat /summon {words}") for words in _SUMMONS), Step(ticks=4), NO_LOOT, CLEAR_UP],
    ),
    _filmed(
        "mobs",
        probe_mission("mobs", [_SHADE], start=_NORTH),
        [Step(f"chat /summon {words}") for words in _MOBS] + [_LOADING, NO_LOOT, CLEAR_UP],
    ),
    # Cracks are drawn over a block as it is dug, in ten stages. By hand, a log lasts 61 ticks.
    _filmed(
        "cracks",
        probe_mission("cracks", [xml.DrawBlock(0, FEET + 1, -2, type="log")], CONTINUOUS, start=_NORTH),
        [_LOADING, Step("attack 1"), *[Step(ticks=4)] * 14],
        (160, 120),
    ),
)
