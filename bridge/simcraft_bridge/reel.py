"""The last few frames of each of a mission's streams, and the latest moment that they all show."""

from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from simcraft_bridge.frames import Moment
from simcraft_bridge.host.world_state import FRAME_TYPES

KEPT_FRAMES = 8


class _Shot(NamedTuple):
    number: int
    """Its place in its stream, from 1."""
    pose: tuple[float, ...]
    frame: Any


class Reel:
    """It takes frames from our client or Microsoft's, and leaves their pixels alone until they are asked for."""

    def __init__(self, streams: Iterable[str]) -> None:
        self._names = {int(FRAME_TYPES[name]): name for name in streams}
        self._shots = {name: deque[_Shot](maxlen=KEPT_FRAMES) for name in self._names.values()}
        self._paired: list[_Shot] = []

    def __bool__(self) -> bool:
        return bool(self._shots)

    def add(self, frames: Iterable[Any]) -> None:
        for frame in frames:
            shots = self._shots[self._names[int(frame.frametype)]]
            number = getattr(frame, "number", shots[-1].number + 1 if shots else 1)
            shots.append(_Shot(number, (frame.xPos, frame.yPos, frame.zPos, frame.yaw, frame.pitch), frame))

    def has_number(self, number: int) -> bool:
        """Whether the latest moment is at least that many frames into the mission."""
        return self._pair() and all(shot.number >= number for shot in self._paired)

    def has_time(self, time: Any) -> bool:
        """Whether the latest moment arrived no earlier than this."""
        return self._pair() and all(shot.frame.timestamp >= time for shot in self._paired)

    def moment(self) -> Moment:
        self._pair()
        return {
            name: np.frombuffer(frame.pixels, np.uint8).reshape(frame.height, frame.width, frame.channels)
            for name, (_, _, frame) in zip(self._shots, self._paired, strict=False)
        }

    def _pair(self) -> bool:
        """One render gives a frame to each stream, all with one pose. Numbers agree too, until a frame is lost."""
        streams = list(self._shots.values())
        if all(streams):
            for last in reversed(min(streams, key=lambda shots: shots[-1].number)):
                alike = [[shot for shot in shots if shot.pose == last.pose] for shots in streams]
                if all(alike):
                    numbered = ([shot for shot in shots if shot.number == last.number] or shots for shots in alike)
                    self._paired = [shots[-1] for shots in numbered]
                    break
        return bool(self._paired)
