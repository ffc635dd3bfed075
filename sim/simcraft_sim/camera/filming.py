"""A camera on each of a batch's worlds, and the kernels that it takes to make a frame."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from simcraft_sim.camera.aiming import aim
from simcraft_sim.camera.lanes import LANES
from simcraft_sim.camera.marching import glance, march
from simcraft_sim.camera.models import FACES, SIDES_OF_MODELS
from simcraft_sim.camera.painting import paint
from simcraft_sim.camera.palette import palette
from simcraft_sim.camera.shading import find_range, shade
from simcraft_sim.camera.state import SIDES, Camera, Scene
from simcraft_sim.compiled.kernels import Device, Launch, in_turn
from simcraft_sim.compiled.records import Table
from simcraft_sim.mission.video import Lens

MOST_FACES = 1 << 16


class Cameras:
    """With `late`, entities are where a lagging client has them. `recolour` is how far each episode's colours stray."""

    def __init__(
        self,
        device: Device,
        lens: Lens,
        worlds: Table,
        terrain: Table,
        faces: int,
        *,
        late: bool,
        recolour: float = 0.0,
    ) -> None:
        self._device, self._lens = device, lens
        self._paints = device.eager and lens.width >= LANES
        low, high = lens.depth_range or (0, 1)
        self._settings = Table.of(
            Camera,
            **{name: getattr(lens, name) for name in ("width", "height", "viewpoint", "channels")},
            **{"autoscale": lens.depth_range is None, "low": low, "high": high, "late": late, "recolour": recolour},
            **{"faces": FACES, "sides": SIDES_OF_MODELS, "palette": palette().view(np.int32).ravel()},
        ).to(device)
        faces = min(faces + terrain.lengths["chunks"] // 2, MOST_FACES) * self._paints
        bodies = 1 + worlds.lengths.get("entities", 0)
        lengths = {"sides": SIDES, "colours": lens.width * bool(lens.channels), "bodies": bodies, "faces": faces}
        self.scenes = Table(Scene, len(worlds), **lengths).to(device)

    def shooter(self, worlds: Table, terrain: Table, agents: Table, senses: Table, chosen: Any) -> Launch:
        """A launch that puts a frame in the senses of the chosen worlds."""
        bind, own = self._device.bind, tuple(table.records for table in (self.scenes, self._settings, senses))
        seen = worlds.records, terrain.records, *own
        first = bind(paint if self._paints else aim, *seen, agents.records, chosen)
        marcher: Callable[[], Launch] = functools.cache(
            lambda: in_turn(bind(glance, *seen, crewed=True), bind(march, *seen, crewed=True))
        )
        finishing = [bind(find_range, *own)] if self._lens.channels == 4 else []
        finishing += [bind(shade, *own, crewed=True)] if self._lens.channels else []
        if not self._paints:
            marcher()

        def shoot(start: int, stop: int) -> bool:
            if first(start, stop) or not self._paints:
                marcher()(start, stop)
            for launch in finishing:
                launch(start, stop)
            return False

        return shoot
