"""How much memory each world has."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

from simcraft_sim.compiled.hashing import slots_for
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.minecraft.cells import CHUNK_CELLS, CHUNK_SHIFT, LINE
from simcraft_sim.minecraft.state import World
from simcraft_sim.mission.level import ITEM

MAX_BYTES = 16 << 30
MAX_CHUNKS = 1 << 17


@dataclass(frozen=True)
class Capacity:
    """A world that fills one of these buffers raises `WorldFaultError`; it never plays on by other rules."""

    corner: tuple[int, int, int] = (0, 0, 0)
    sides: tuple[int, int, int] = (0, 0, 0)
    """The dense window: a box, in x, y and z, whose blocks are the fastest to reach."""
    chunks: int = 32
    """Chunks of 8x8x8 blocks outside the window that may differ from the mission's drawing."""
    updates: int = 1024
    """Cells that may be on fire at once."""
    disturbed: int = 64
    """Broken blocks whose neighbours are yet to be told."""
    items: int = 64
    touched: int = 1024
    """Payments of `oncePerBlock` rewards in an episode."""

    @classmethod
    def for_levels(cls, levels: Table, like: "Capacity") -> "Capacity":
        """The window of `like`, with room for these levels and for whatever may happen in them."""
        chunks, drawn = chunks_drawn(levels), levels.lengths["draws"]
        return cls(like.corner, like.sides, chunks + cls.chunks // 4, max(like.updates, cls.updates), items=drawn)

    def check_room(self, count: int) -> None:
        if (size := self.worlds(1).memory.nbytes * count) > MAX_BYTES:
            raise InputError(
                f"{count:,} worlds need {size >> 30} GB, over the limit of {MAX_BYTES >> 30} GB; use fewer"
            )

    def worlds(self, count: int) -> Table:
        lines = math.ceil(math.prod(self.sides) / LINE)
        return Table(
            World,
            count,
            dirty=math.ceil(lines / 64),
            window=lines * LINE,
            updates=self.updates,
            disturbed=self.disturbed,
            chunk_keys=slots_for(self.chunks),
            chunk_starts=slots_for(self.chunks),
            chunks=self.chunks * CHUNK_CELLS,
            items=self.items,
        )


def chunks_drawn(levels: Table) -> int:
    """The most chunks that any of these levels draws in."""
    return max(len(_chunks(levels[index])) for index in range(len(levels)))


def _chunks(level: Any) -> set[tuple[int, ...]]:
    chunks: set[tuple[int, ...]] = set()
    for *corners, _, shape in level["draws"][: level["count"]].tolist():
        spans = [range(corners[axis] >> CHUNK_SHIFT, (corners[axis + 3] >> CHUNK_SHIFT) + 1) for axis in range(3)]
        if shape != ITEM:
            chunks.update(itertools.islice(itertools.product(*spans), MAX_CHUNKS + 1))
        if len(chunks) > MAX_CHUNKS:
            raise MissionError(f"the mission's drawing is over the limit of {MAX_CHUNKS:,} chunks of 8x8x8 blocks")
    return chunks
