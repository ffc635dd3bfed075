"""Frames of tiny worlds, and rays worked out from the reference's formula alone."""

import numpy as np

from simcraft_sim.blocks import BY_KIND, KIND
from simcraft_sim.camera.spots import FIRST_ENTITY, depth_of
from simcraft_sim.entity_kinds import OWN_LOOKS
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.video import lens_of
from tests.game import Game, mission

NAMES = np.array([BY_KIND[kind].name if kind in BY_KIND else "" for kind in range(256)], object)
NAMES[FIRST_ENTITY:][: len(OWN_LOOKS)] = [entity.name for entity in OWN_LOOKS.values()]


class Filmed(Game):
    def __init__(self, described, *arguments, **settings):
        super().__init__(described, *arguments, **settings)
        self.lens = lens_of(described)

    def spots(self, world=0):
        return self.all("spots")[world].reshape(self.lens.height, self.lens.width)

    @property
    def depths(self):
        return depth_of(self.spots())

    @property
    def seen(self):
        return NAMES[self.spots() & KIND]

    def video(self, world=0):
        return self.all("video")[world].reshape(self.lens.height, self.lens.width, -1).astype(int)


def filmed(draws=(), *handlers, size=(33, 25), producer=xml.DepthProducer, settings=None, **fields):
    return Filmed(mission(draws, producer(*size), *handlers, **fields), **settings or {})


def rays(width, height, yaw, pitch):
    """Each is one block deep, and they are shaped (height, width, 3)."""
    yaw, pitch = np.radians([yaw, pitch])
    look = np.array([-np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    right = np.array([-np.cos(yaw), 0, -np.sin(yaw)])
    i, j = np.arange(width)[None, :, None], np.arange(height)[:, None, None]
    aside, up = (2 * i + 1 - width) / height * right, (height - 2 * j - 1) / height * np.cross(right, look)
    return look + np.tan(np.radians(35)) * (aside + up), look
