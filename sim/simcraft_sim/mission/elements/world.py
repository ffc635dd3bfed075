"""World generators and decorators."""

from dataclasses import dataclass
from typing import Literal

from simcraft_sim.mission.elements.fields import nested, text, verbatim


@dataclass(frozen=True)
class FlatWorldGenerator:
    generator_string: str = "3;7,2*3,2;1;village"
    force_reset: bool = False
    seed: str = ""
    destroy_after_use: bool = True


@dataclass(frozen=True, kw_only=True)
class Drawn:
    type: str
    variant: str | None = None
    colour: str | None = None
    face: str | None = None


@dataclass(frozen=True)
class DrawBlock(Drawn):
    x: int
    y: int
    z: int


@dataclass(frozen=True)
class DrawCuboid(Drawn):
    x1: int
    y1: int
    z1: int
    x2: int
    y2: int
    z2: int


@dataclass(frozen=True)
class DrawLine(Drawn):
    x1: int
    y1: int
    z1: int
    x2: int
    y2: int
    z2: int
    steptype: str | None = None


@dataclass(frozen=True)
class DrawItem(Drawn):
    x: int
    y: int
    z: int


@dataclass(frozen=True)
class DrawEntity:
    x: float
    y: float
    z: float
    type: Literal["Ghast", "MinecartRideable", "Arrow", "Pig", "Cow", "Chicken"]
    yaw: float = 0.0
    pitch: float = 0.0
    x_vel: float = 0.0
    y_vel: float = 0.0
    z_vel: float = 0.0


@dataclass(frozen=True)
class Object:
    type: Literal["arrow"]
    quantity: int = 1


@dataclass(frozen=True)
class DrawContainer:
    x: int
    y: int
    z: int
    type: Literal["dispenser"]
    face: str | None = None
    objects: tuple[Object, ...] = nested(default=())


Drawing = DrawBlock | DrawCuboid | DrawLine | DrawItem | DrawEntity | DrawContainer


@dataclass(frozen=True)
class DrawingDecorator:
    draws: tuple[Drawing, ...] = nested()


@dataclass(frozen=True)
class Specification:
    """A single room has no path, obstacles or hints, so those fields change nothing."""

    width: int = text("width")
    height: int = text("height")
    length: int = text("length")
    path_length: int = text("pathLength", default=0)
    south_north: int = text("divisions/southNorth", default=0)
    east_west: int = text("divisions/eastWest", default=0)
    above_below: int = text("divisions/aboveBelow", default=0)
    gaps: int = text("horizontalObstacles/gap", default=0)
    bridges: int = text("horizontalObstacles/bridge", default=0)
    doors: int = text("horizontalObstacles/door", default=0)
    puzzles: int = text("horizontalObstacles/puzzle", default=0)
    jumps_across: int = text("horizontalObstacles/jump", default=0)
    stairs: int = text("verticalObstacles/stairs", default=0)
    ladders: int = text("verticalObstacles/ladder", default=0)
    jumps_up: int = text("verticalObstacles/jump", default=0)
    hint_likelihood: float = text("hintLikelihood", default=0.0)


@dataclass(frozen=True)
class ClassroomDecorator:
    specification: Specification = nested(tag="specification")
    seed: str | None = verbatim(default=None)
    palette: Literal["default", "random", "dungeon", "pyramid", "igloo"] = "default"
