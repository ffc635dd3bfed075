"""The points that elements name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pos:
    x: float
    y: float
    z: float


@dataclass(frozen=True)
class Placement(Pos):
    yaw: float = 0.0
    pitch: float = 0.0


@dataclass(frozen=True)
class MarkerQuit(Pos):
    tolerance: float = 0.5
    description: str = ""
