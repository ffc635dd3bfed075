"""What a mission's observation holds, and where: it follows from the handlers, and from what the levels draw."""

import itertools
from collections.abc import Collection, Iterator
from typing import Any, Literal, get_args

import numpy as np

from simcraft.tasks.mission.pool import Pool
from simcraft.tasks.mission.room import blocks_of, bounds_of
from simcraft.tasks.mission.senses import ENTITY_NUMBERS, RAY_NUMBERS, STATS
from simcraft_sim.blocks import AIR, BY_KIND, BY_NAME, KIND
from simcraft_sim.camera.looks import entity_look, kinds_of
from simcraft_sim.entity_kinds import ENTITY_NAMED, UNKNOWN_ENTITY
from simcraft_sim.entity_kinds import ITEM as ITEM_ENTITY
from simcraft_sim.item_kinds import HOTBAR_SLOTS, ITEM_KINDS, KINDS
from simcraft_sim.malmo.handlers import HandlerTable, grid_cells
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.orders import FILL

Part = Literal["stats", "readings", "grids", "entities", "ray", "inventory"]
PARTS: tuple[Part, ...] = get_args(Part)
HANDLERS: dict[Part, Any] = {
    "grids": xml.ObservationFromGrid,
    "entities": xml.ObservationFromNearbyEntities,
    "ray": xml.ObservationFromRay,
    "inventory": xml.ObservationFromFullInventory | xml.ObservationFromHotBar,
}
OTHER = "other"
MOST_SIGHTS = 7


class Layout:
    def __init__(self, pool: Pool, handlers: HandlerTable, wanted: Collection[Part], nearest: int) -> None:
        mission, orders = pool.variants[0], pool.orders
        self._pool, self._readings = pool, handlers.readings
        self._named = list(dict.fromkeys(name for variant in pool.variants for name in _types_named(variant)))
        ground = [state & KIND for state in flat_world(mission.world.generator_string).layers if state != AIR][-1:]
        drawn = np.unique(np.r_[blocks_of(pool)["state"], orders["state"][orders["what"] == FILL]] & KIND).tolist()
        names = [*filter(BY_NAME.__contains__, self._named), *(BY_KIND[kind].name for kind in (*drawn, *ground))]
        self.blocks = [OTHER, *dict.fromkeys(name.removeprefix("flowing_") for name in names if name != "air")]
        """What each cell's ones and zeros stand for. Air is all zeros."""

        carried = (thing.type for each in pool.variants for thing in (each.inventory or xml.Inventory()).things)
        paid_for = (name for name in self._named if name in ITEM_KINDS or name in ENTITY_NAMED)
        self.things = [OTHER, *dict.fromkeys(itertools.chain(pool.summoned, pool.lying, carried, pool.given, paid_for))]
        """Likewise for entities and items."""

        def found(part: Part) -> list[Any]:
            return [each for each in mission.handlers if isinstance(each, HANDLERS[part])]

        ranges = [each.xrange * each.zrange for handler in found("entities") for each in handler.ranges]
        self._vicinity = int(np.argmax(ranges or [0]))
        sizes = {
            "stats": STATS,
            "readings": len(handlers.readings),
            "grids": len(self.blocks) * sum(grid_cells(grid) for each in found("grids") for grid in each.grids),
            "entities": nearest * (ENTITY_NUMBERS + len(self.things)) * bool(ranges),
            "ray": (RAY_NUMBERS + len(self.blocks) + len(self.things)) * bool(found("ray")),
            "inventory": (HOTBAR_SLOTS + len(self.things)) * bool(found("inventory")),
        }
        self._starts = [0, *itertools.accumulate(sizes[part] * (part in wanted) for part in PARTS)]
        self.width = self._starts[-1]
        spans = zip(PARTS, itertools.pairwise(self._starts), strict=True)
        self.parts = {part: slice(start, stop) for part, (start, stop) in spans if start < stop}

    def settings(self) -> dict[str, Any]:
        low, high = bounds_of(self._pool)
        middle, scales = (low + high + 1) / 2, 2 / (high + 1 - low)
        block_sort, thing_sort = np.zeros(KIND + 1), np.zeros(KINDS + UNKNOWN_ENTITY + 1)
        for kind, block in BY_KIND.items():
            name = block.name.removeprefix("flowing_")
            block_sort[kind] = -1 if kind == AIR else self.blocks.index(name) if name in self.blocks else 0
        for sort, name in enumerate(self.things[1:], 1):
            thing_sort[ITEM_KINDS[name] if name in ITEM_KINDS else KINDS + ENTITY_NAMED[name]] = sort
        return {
            **dict(zip(("x", "y", "z", "x_scale", "y_scale", "z_scale"), (*middle, *scales), strict=True)),
            **{f"{part}_at": start for part, start in zip(PARTS[1:], self._starts[1:], strict=False)},
            **{"width": self.width, "block_sorts": len(self.blocks), "thing_sorts": len(self.things)},
            **{"vicinity": self._vicinity, "block_sort": block_sort, "thing_sort": thing_sort},
            "reading_scales": [1 if name == "yawDelta" else 1 / np.linalg.norm(high - low) for name in self._readings],
        }

    def sights(self) -> tuple[tuple[int, ...], ...]:
        """Items, mobs, and then the blocks that handlers name, before the others."""
        mobs = {int(entity_look(ENTITY_NAMED[name])) for name in self.things if name in ENTITY_NAMED}
        lying = [(int(entity_look(ITEM_ENTITY)),)] * bool(self._pool.lying)
        groups = [*lying, *[tuple(sorted(mobs))] * bool(mobs), *(kinds_of(name) for name in self.blocks[1:])]
        return tuple(dict.fromkeys(groups))[:MOST_SIGHTS] or ((AIR,),)


def _types_named(mission: xml.Mission) -> Iterator[str]:
    for handler in mission.handlers:
        for specs in (getattr(handler, field, ()) for field in ("blocks", "items", "mobs")):
            yield from (name for spec in specs for name in spec.type.split())
