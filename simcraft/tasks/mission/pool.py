"""Missions as the levels of one batch: what all of them draw first is shared, and so is done once."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcraft.tasks.mission.actions import unnamed
from simcraft.tasks.mission.sources import parsed
from simcraft_sim.blocks import BY_NAME
from simcraft_sim.compiled.records import Table
from simcraft_sim.entity_kinds import ENTITY_KINDS
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.item_kinds import ITEM_KIND, ITEM_NAMES
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.approximations import UNUSABLE, name_approximations, unusable
from simcraft_sim.mission.decorators import drawn_out, is_unseeded
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.level import ITEM, SET_UP, levels_of
from simcraft_sim.mission.orders import GIVE, REPLACE_ITEM, SUMMON

MOST_DRAWS = 1 << 23


class Pool(NamedTuple):
    variants: tuple[xml.Mission, ...]
    """The shared drawing, under each of the different sets of handlers."""
    shared: Table
    """That drawing, as one level."""
    levels: Table
    held_out: int

    @property
    def draws(self) -> NDArray[np.void]:
        """Of the shared drawing and of every level."""
        rows = (self.shared[0], *self.levels[:])
        return np.concatenate([level["draws"][: level["count"]] for level in rows])

    @property
    def has_blocks_to_carry(self) -> bool:
        """Or anything else that could be placed, without digging for it."""
        carried = any(each.inventory and each.inventory.things for each in self.variants)
        return carried or bool(self.given) or not BY_NAME.keys().isdisjoint(self.lying)

    @property
    def lying(self) -> list[str]:
        """The items that are drawn."""
        draws = self.draws
        return _item_names(draws["state"][draws["shape"] == ITEM])

    @property
    def given(self) -> list[str]:
        """The items that set-up commands give."""
        orders = self.orders
        return _item_names(orders["item"][np.isin(orders["what"], (GIVE, REPLACE_ITEM))])

    @property
    def summoned(self) -> list[str]:
        orders = self.orders
        return [ENTITY_KINDS[kind].name for kind in np.unique(orders["kind"][orders["what"] == SUMMON]).tolist()]

    @property
    def unusable(self) -> list[str]:
        """The things in it on which the use key is not simulated."""
        named = (name for variant in self.variants for _, name in unusable(variant))
        return sorted({*named, *UNUSABLE.intersection((*self.lying, *self.given, *self.summoned))})

    @property
    def orders(self) -> NDArray[np.void]:
        rows = (self.shared[0], *self.levels[:])
        return np.concatenate([level["orders"][: level["order_count"]] for level in rows])


@functools.lru_cache(4)
def pool_of(texts: tuple[str, ...], size: int, held_out: int, set_up: tuple[str, ...]) -> Pool:
    """Where a decorator leaves a mission to chance, `size` levels are drawn in all, beside those held out."""
    sources = [parsed(text) for text in texts]
    for source in sources:
        name_approximations(source)
    count = max(size + held_out, len(sources)) if any(map(is_unseeded, sources)) else len(sources)
    if held_out >= count:
        raise InputError(f"held_out={held_out} leaves none of the {count} missions to train on; lower it")
    missions, drawn = [], 0
    for seed, source in zip(range(count), itertools.cycle(sources)):
        missions.append(drawn_out(source, seed))
        if (drawn := max(drawn, len(missions[-1].draws))) * count > MOST_DRAWS:
            raise MissionError(f"{count:,} levels of {drawn:,} draws are over the limit of {MOST_DRAWS:,}; lower pool")
    _check_ground(missions)

    drawings = [mission.draws for mission in missions]
    shared = tuple(first for first, *_ in itertools.takewhile(_are_alike, zip(*drawings, strict=False)))
    own = [_with_set_up(_drawing(each, each.draws[len(shared) :]), set_up) for each in missions]
    levels, rows = levels_of(own, set_up=True), dict[xml.Mission, int]()
    common: Any = {"decorators": (), "placement": None, "description": None}
    common |= {name: getattr(missions[0], name) for name in ("summary", "world")}
    levels["handlers"][:] = [rows.setdefault(dataclasses.replace(each, **common), len(rows)) for each in missions]
    variants = tuple(_drawing(variant, shared) for variant in rows)
    return Pool(variants, levels_of(variants[:1]), levels, held_out)


def _item_names(items: NDArray[np.uint16]) -> list[str]:
    return [ITEM_NAMES[kind] for kind in np.unique(items & ITEM_KIND).tolist() if kind]


def _are_alike(draws: Sequence[xml.Drawing]) -> bool:
    return draws.count(draws[0]) == len(draws)


def _drawing(mission: xml.Mission, draws: tuple[xml.Drawing, ...]) -> xml.Mission:
    return dataclasses.replace(mission, decorators=(xml.DrawingDecorator(draws),) if draws else ())


def _with_set_up(mission: xml.Mission, commands: tuple[str, ...]) -> xml.Mission:
    own = (mission.description or "").partition(SET_UP)[2].splitlines()
    lines = (f"chat {line.strip().removeprefix('chat ')}" for line in (*own, *commands) if line.strip())
    return dataclasses.replace(mission, description="\n".join([SET_UP, *unnamed(lines, mission.name)]))


def _check_ground(missions: Sequence[xml.Mission]) -> None:
    first, *others = dict.fromkeys(mission.world.generator_string for mission in missions)
    for other in others:
        if flat_world(other).layers != flat_world(first).layers:
            raise MissionError(f"the missions of a pool must stand on the same ground, not {first!r} and {other!r}")
