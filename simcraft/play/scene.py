"""What a person is shown of the world. Looking changes nothing in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcraft.batch import Batch
from simcraft.play.actions import NORTH
from simcraft.tasks.looks import CAPTION
from simcraft.tasks.task import Illustrated
from simcraft.views import Picture
from simcraft_sim.backend import Senses
from simcraft_sim.camera.filming import MOST_FACES, Cameras
from simcraft_sim.compiled.records import Table
from simcraft_sim.malmo.handlers import MS_A_TICK
from simcraft_sim.minecraft.state import FOREVER
from simcraft_sim.mission.video import Lens
from simcraft_sim.simulator import Simulator

WIDTH, HEIGHT = 800, 560
_POSE = ["x0", "y0", "z0", "x1", "y1", "z1", "yaw", "pitch"]
YAW, PITCH = _POSE.index("yaw"), _POSE.index("pitch")


class Vitals(NamedTuple):
    life: float
    seconds: float
    time_limit: float | None
    dug: float
    """The share of the block under the crosshair."""


class Scene:
    """Of a batch of one. Steps are long, so between them the camera glides from one pose to the next.

    With `faces_up`, the map turns with the player, unless the task draws its own.
    """

    def __init__(self, batch: Batch, faces_up: bool) -> None:
        simulator = batch.backend
        assert isinstance(simulator, Simulator)
        self._batch, self._simulator, self._world = batch, simulator, simulator.worlds[0]
        # Unlike the simulator's photographer, this camera keeps its list of faces from frame to frame.
        lens, seen = Lens(WIDTH, HEIGHT, 0, 3), (simulator.worlds, simulator.terrain)
        cameras = Cameras(batch.device, lens, *seen, MOST_FACES, late=batch.task.profile.late_stats)
        self._film = Table(Senses, 1, **lens.lengths)
        self._shoot = cameras.shooter(*seen, simulator.agents, self._film, np.ones(1, np.bool_))
        self._faces_up = faces_up and not isinstance(batch.task, Illustrated)
        self._from = self.pose = self._pose()
        self._map: Picture | None = None

    def begin(self) -> None:
        """The world has been reset."""
        self._from = self.pose = self._pose()
        self._map, self._film["ticks"][0] = None, 0

    def advance(self, share: float) -> None:
        """The world has taken a step, when the camera had come this share of its way."""
        self._from, self.pose, self._map = self.between(share), self._pose(), None
        self._from[YAW] += 360 * round((self.pose[YAW] - self._from[YAW]) / 360)

    def between(self, share: float) -> NDArray[np.float64]:
        return self._from + share * (self.pose - self._from)

    def from_the_eyes(self, pose: NDArray[np.float64]) -> Picture:
        """The next call draws over it."""
        self._place(pose)
        self._shoot(0, 1)
        self._place(self.pose)
        self._film["ticks"][0] = 1
        video: Picture = self._film["video"][0]
        return video.reshape(HEIGHT, WIDTH, 3)

    def from_above(self) -> Picture:
        if self._map is None:
            self._map = self._batch.render("rgb_array")[0]
            if self._faces_up:
                self._map = np.rot90(self._map[:-CAPTION], round(self.pose[YAW] / 90) - NORTH)
        return self._map

    def vitals(self) -> Vitals:
        world, start = self._world, self._batch.task.head_start
        handlers = self._simulator.handlers[int(self._simulator.agents["handlers"][0])]
        limit = FOREVER if len(handlers["quotas"]) else int(handlers["time_limit"])  # a quota may run out far sooner
        seconds, most = ((int(tick) - start) * MS_A_TICK / 1000 for tick in (world["tick"], limit))
        dug = world["hand"]["progress"] if "hand" in world.dtype.names and world["hand"]["digging"] else 0
        return Vitals(max(float(world["player"]["health"]), 0), seconds, most if limit < FOREVER else None, float(dug))

    def _pose(self) -> NDArray[np.float64]:
        return np.array([self._world["player"][name] for name in _POSE], np.float64)

    def _place(self, pose: NDArray[np.float64]) -> None:
        for name, value in zip(_POSE, pose, strict=True):
            self._world["player"][name] = value
