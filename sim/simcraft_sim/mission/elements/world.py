"""World generators and decorators."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from simcraft_sim.mission.elements.fields import attribute, nested, text, verbatim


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
class DrawSphere(Drawn):
    x: int
    y: int
    z: int
    radius: int


@dataclass(frozen=True)
class DrawSign(Drawn):
    x: int
    y: int
    z: int
    line1: str | None = None
    line2: str | None = None
    line3: str | None = None
    line4: str | None = None
    rotation: int | None = None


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
    type: str
    yaw: float = 0.0
    pitch: float = 0.0
    x_vel: float = 0.0
    y_vel: float = 0.0
    z_vel: float = 0.0


@dataclass(frozen=True)
class Object:
    type: str
    quantity: int = 1
    variant: str | None = None
    colour: str | None = None


@dataclass(frozen=True)
class DrawContainer:
    x: int
    y: int
    z: int
    type: str
    face: str | None = None
    objects: tuple[Object, ...] = nested(default=())
    variant: str | None = None
    colour: str | None = None


Drawing = DrawBlock | DrawCuboid | DrawLine | DrawSphere | DrawSign | DrawItem | DrawEntity | DrawContainer


@dataclass(frozen=True)
class DrawingDecorator:
    draws: tuple[Drawing, ...] = nested()


@dataclass(frozen=True)
class Specification:
    """The counts of divisions and obstacles are weights, which fall by one at each pick."""

    TAG: ClassVar = "specification"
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
class Complexity:
    TAG: ClassVar = "complexity"
    building: float = text("building")
    path: float = text("path")
    division: float = text("division")
    obstacle: float = text("obstacle")
    hint: float = text("hint")


@dataclass(frozen=True)
class ClassroomDecorator:
    plan: Specification | Complexity = nested()
    seed: str | None = verbatim(default=None)
    palette: Literal["default", "random", "dungeon", "pyramid", "igloo"] = "default"


@dataclass(frozen=True)
class Material:
    """Each field is a list of words, of which the maze picks one."""

    type: str = ""
    variant: str = ""
    colour: str = ""


@dataclass(frozen=True)
class MazeBlock(Material):
    height: int = 1
    height_variance: int = 0


@dataclass(frozen=True)
class MazeTerminus(MazeBlock):
    fixed_to_edge: bool = False


@dataclass(frozen=True)
class WaypointBlock(MazeBlock):
    pass


@dataclass(frozen=True)
class WaypointItem(Material):
    type: str = attribute("", "type")
    amount: int = 1
    """Malmo ignores it."""


@dataclass(frozen=True)
class Waypoints:
    quantity: int
    mark: WaypointBlock | WaypointItem = nested()


@dataclass(frozen=True)
class SizeAndPosition:
    width: int = 10
    length: int = 10
    height: int = 100
    scale: int = 1
    x_origin: int = 0
    y_origin: int = 55
    z_origin: int = 0


@dataclass(frozen=True)
class AddQuitProducer:
    description: str = ""


@dataclass(frozen=True)
class AddNavigationObservations:
    pass


@dataclass(frozen=True, kw_only=True)
class MazeDecorator:
    seed: str = text("Seed")
    material_seed: str | None = text("MaterialSeed", default=None)
    diagonals: bool = text("AllowDiagonalMovement", default=False)
    site: SizeAndPosition = nested()
    start: MazeTerminus = nested(tag="StartBlock")
    end: MazeTerminus = nested(tag="EndBlock")
    path: MazeBlock = nested(tag="PathBlock")
    floor: MazeBlock = nested(tag="FloorBlock")
    gap: MazeBlock = nested(tag="GapBlock")
    optimal_path: MazeBlock | None = nested(tag="OptimalPathBlock", default=None)
    subgoal: MazeBlock | None = nested(tag="SubgoalBlock", default=None)
    waypoints: Waypoints | None = nested(default=None)
    gap_probability: float = text("GapProbability")
    gap_variance: float = attribute("GapProbability", "variance", default=0.0)
    quit: AddQuitProducer | None = nested(default=None)
    navigation: AddNavigationObservations | None = nested(default=None)


Decorator = DrawingDecorator | ClassroomDecorator | MazeDecorator
