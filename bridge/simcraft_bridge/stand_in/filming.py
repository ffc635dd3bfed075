"""Frames that cost nothing until they are looked at.

Play is noted as *takes*: a copy of the world, and the commands of the ticks that followed. A seed fixes all else, so
a second world can play a take again up to any tick, and is photographed there.
"""

import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from simcraft_bridge.frames import FrameFormat
from simcraft_bridge.stand_in.stage import KEPT_STAGES, ROOM, Stage, new_stages
from simcraft_bridge.wire import POSE
from simcraft_sim.backend import Said, Senses
from simcraft_sim.camera.filming import Cameras
from simcraft_sim.compiled.records import Table
from simcraft_sim.minecraft.cells import CHUNK_CELLS
from simcraft_sim.mission.video import Lens
from simcraft_sim.profile import Profile

TAKE_TICKS = 1200  # bounds the commands that are kept, and the ticks that are played again for one frame


class Take:
    def __init__(self, stage: Stage, darkroom: "Darkroom") -> None:
        self.rules, self.darkroom, self.ticks = stage.rules, darkroom, list[Sequence[Said]]()
        memory = stage.simulator.worlds.memory[0]
        self._world = [(part, memory[part].copy()) for part in _parts_in_use(stage.world)]
        self._agent = stage.simulator.agents.memory.copy()

    def restore(self, stage: Stage) -> None:
        for part, data in self._world:
            stage.simulator.worlds.memory[0, part] = data
        stage.simulator.agents.memory[:] = self._agent


def _parts_in_use(world: Any) -> list[slice]:
    """Of a world's bytes. Nearly all of them are room to grow."""
    used = {
        "chunks": world["chunk_count"] * CHUNK_CELLS,
        "updates": world["first_update"] + world["update_count"],
        "entities": world["entity_count"],
    }
    edges = [0, world.itemsize]
    for name, count in used.items():
        offset = world.dtype.fields[name][1]
        edges += [offset + int(count) * world[name].itemsize, offset + world[name].nbytes]
    edges.sort()
    return list(map(slice, edges[::2], edges[1::2]))


class Darkroom:
    """The second world."""

    def __init__(self, profile: Profile) -> None:
        self._profile, self._stages, self._lock = profile, new_stages(profile), threading.Lock()
        self._cameras = functools.lru_cache(KEPT_STAGES)(self._camera)
        self._take: Take | None = None
        self._tick = 0
        self._shot_at: dict[Lens, int] = {}

    def develop(self, take: Take, tick: int, lens: Lens, read: Callable[[Any], Any]) -> bytearray:
        """What `read` makes of senses that hold the frame after this many of the take's ticks."""
        with self._lock:
            if take is not self._take or tick < self._tick:
                self._stage, self._take, self._tick, self._shot_at = self._stages(take.rules), take, 0, {}
                take.restore(self._stage)
            for all_said in take.ticks[self._tick : tick]:
                self._stage.tick(all_said)
            self._tick, (senses, shoot) = tick, self._cameras(self._stage, lens)
            if self._shot_at.get(lens) != tick:
                senses["ticks"] = lens in self._shot_at  # with none, the camera forgets the blocks that it knew
                shoot(0, 1)
                self._shot_at[lens] = tick
            return bytearray(read(senses))

    def _camera(self, stage: Stage, lens: Lens) -> tuple[Any, Callable[[int, int], bool]]:
        simulator, senses = stage.simulator, Table(Senses, 1, **lens.lengths)
        seen = simulator.worlds, simulator.terrain
        cameras = Cameras(simulator.device, lens, *seen, ROOM.faces, late=self._profile.late_stats)
        return senses[0], cameras.shooter(*seen, simulator.agents, senses, np.ones(1, bool))


class Shot(NamedTuple):
    """One tick's frames."""

    take: Take
    tick: int
    format: Callable[[], FrameFormat]
    body: tuple[float, ...]

    def pose(self) -> bytes:
        """The client's own, which stats may lag behind."""
        x0, x1, y, z0, z1, yaw, pitch = self.body
        return POSE.pack((x0 + x1) / 2, y, (z0 + z1) / 2, yaw, pitch)

    def pixels(self, stream: str) -> bytearray:
        frames = self.format()
        return self.take.darkroom.develop(self.take, self.tick, frames.lens, functools.partial(frames.pixels, stream))


BODY = ["x0", "x1", "y0", "z0", "z1", "yaw", "pitch"]
"""The fields of the player that a shot holds."""
