"""How much memory each world has."""

import dataclasses
import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from simcraft_sim.blocks import BURNS, FALLS, FUEL, KIND, LEAFY, LIQUID, SPRIG, TRAITS, UNCOMMON
from simcraft_sim.camera.state import Face
from simcraft_sim.compiled.hashing import slots_for
from simcraft_sim.compiled.records import Table
from simcraft_sim.entity_kinds import ANIMALS
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.item_kinds import SLOTS
from simcraft_sim.minecraft.cells import CHUNK_CELLS, CHUNK_SHIFT, LINE, RECENT
from simcraft_sim.minecraft.explosions import BLASTED_WORDS
from simcraft_sim.minecraft.placing import LIVELY
from simcraft_sim.minecraft.state import FullWorld, PlainWorld, World
from simcraft_sim.mission.level import CONTAINER, ITEM
from simcraft_sim.mission.orders import CURE, SUMMON

MAX_BYTES = 16 << 30
MAX_CHUNKS = 1 << 17
MOST_RESTLESS, MOST_DROPS = 1 << 15, 1 << 10
"""The room that is kept, at most, for drawn blocks that could burn, decay or fall, and for plants that could break."""


@dataclass(frozen=True)
class Capacity:
    """A world that fills one of these buffers raises `WorldFaultError`; it never plays on by other rules."""

    corner: tuple[int, int, int] = (0, 0, 0)
    sides: tuple[int, int, int] = (0, 0, 0)
    """The dense window: a box, in x, y and z, whose blocks are the fastest to reach."""
    chunks: int = 32
    """Chunks of 8x8x8 blocks outside the window that may differ from the mission's drawing."""
    updates: int = 1024
    """Cells that may be on fire, or flowing, at once."""
    disturbed: int = 64
    """Broken blocks whose neighbours are yet to be told."""
    entities: int = 64
    """With none, worlds are plain: they compile and run faster, but have no liquids, items or hands."""
    stocks: int = 16
    """Dispensers that hold arrows."""
    touched: int = 1024
    """Payments of `oncePerBlock` rewards in an episode."""
    full: bool = True
    """Whether worlds with entities have every rule, or only those of the built-in tasks, which compile sooner."""

    @classmethod
    def for_levels(cls, levels: Table, like: "Capacity") -> "Capacity":
        """The window of `like`, with room for these levels and for whatever may happen in them."""
        draws = [levels[index]["draws"][: levels[index]["count"]] for index in range(len(levels))]
        liquid, restless, things, stocks = (max(column) for column in zip(*map(_contents, draws), strict=True))
        uncommon = any(_needs_every_rule(levels[index]) for index in range(len(levels)))
        things += 2 * levels.lengths.get("orders", 0)
        lively = like.entities or things or liquid or stocks or uncommon or any(_volume(each, LIVELY) for each in draws)
        things += min(max(_volume(each, SPRIG) for each in draws), MOST_DROPS)
        return dataclasses.replace(
            like,
            chunks=chunks_drawn(levels) * (1 + 2 * (liquid > 0)) + max(like.chunks, cls.chunks // 4),
            updates=max(like.updates, cls.updates) + 4 * liquid + restless,
            disturbed=max(like.disturbed, cls.disturbed),
            entities=things + max(like.entities, cls.entities) if lively else 0,
            full=like.full or uncommon,
            stocks=like.stocks + stocks,
            touched=max(like.touched, cls.touched),
        )

    def at_most(self, count: int, frame_size: int = 0) -> int:
        """This count, halved until the worlds take no more than half of the limit."""
        size = self._size(frame_size)
        while size * count > MAX_BYTES // 2:
            count //= 2
        return count

    def check_room(self, count: int, frame_size: int = 0) -> None:
        if (size := self._size(frame_size) * count) > MAX_BYTES:
            raise InputError(
                f"{count:,} worlds need {size >> 30} GB, over the limit of {MAX_BYTES >> 30} GB; use fewer"
            )

    def _size(self, frame_size: int) -> int:
        """A frame is held twice: as senses, and as observations."""
        camera = 2 * frame_size + self.faces * Face.dtype.itemsize if frame_size else 0
        return int(self.worlds(1).memory.nbytes) + camera

    @property
    def faces(self) -> int:
        """How many the camera lists of a world's own blocks: far more than the tasks need."""
        return 3 * CHUNK_CELLS + math.prod(self.sides) // 2 + 16 * self.chunks

    def worlds(self, count: int) -> Table:
        lines = math.ceil(math.prod(self.sides) / LINE)
        lively = {"inventory": SLOTS, "deeds": self.entities + 1, "entities": self.entities, "stocks": self.stocks}
        return Table(
            PlainWorld if not self.entities else FullWorld if self.full else World,
            count,
            recent=RECENT,
            dirty=math.ceil(lines / 64),
            window=lines * LINE,
            updates=self.updates,
            disturbed=self.disturbed,
            chunk_keys=slots_for(self.chunks),
            chunk_starts=slots_for(self.chunks),
            chunks=self.chunks * CHUNK_CELLS,
            **lively | {"blasted": BLASTED_WORDS} if self.entities else {},
        )


def _contents(draws: Any) -> tuple[int, int, int, int]:
    """How many cells of liquid, other cells that may need updates, entities and dispensers are drawn."""
    restless = _volume(draws, LEAFY | FALLS | (BURNS | FUEL) * bool(_volume(draws, BURNS)))
    things, stocks = int(np.sum(draws["shape"] >= ITEM)), int(np.sum(draws["shape"] == CONTAINER))
    return _volume(draws, LIQUID), min(restless, MOST_RESTLESS), things, stocks


def _volume(draws: Any, traits: int) -> int:
    """Of the draws of blocks that have any of these traits."""
    chosen = draws[(draws["shape"] < ITEM) & (TRAITS[draws["state"] & KIND] & traits != 0)]
    return int(np.sum(math.prod((chosen[f"{axis}1"].astype(int) - chosen[f"{axis}0"] + 1).clip(0) for axis in "xyz")))


def _needs_every_rule(level: Any) -> bool:
    orders = level["orders"][: level["order_count"]]
    blocks = _volume(level["draws"][: level["count"]], UNCOMMON) or (TRAITS[level["pattern"] & KIND] & UNCOMMON).any()
    mobs = (orders["kind"][orders["what"] == SUMMON] > max(ANIMALS)).any()
    return bool(blocks or mobs or (orders["what"] > CURE).any())


def chunks_drawn(levels: Table) -> int:
    """The most chunks that any of these levels draws in."""
    return max(len(_chunks(levels[index])) for index in range(len(levels)))


def _chunks(level: Any) -> set[tuple[int, ...]]:
    chunks: set[tuple[int, ...]] = set()
    for *corners, _, shape, _ in level["draws"][: level["count"]].tolist():
        spans = [range(corners[axis] >> CHUNK_SHIFT, (corners[axis + 3] >> CHUNK_SHIFT) + 1) for axis in range(3)]
        if shape < ITEM:
            chunks.update(itertools.islice(itertools.product(*spans), MAX_CHUNKS + 1))
        if len(chunks) > MAX_CHUNKS:
            raise MissionError(f"the mission's drawing is over the limit of {MAX_CHUNKS:,} chunks of 8x8x8 blocks")
    return chunks
