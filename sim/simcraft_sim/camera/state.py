"""What the camera works with: its settings, which the batch shares, and what it keeps of each world."""

from simcraft_sim.compiled.records import F32, F64, I16, I32, U8, U16, Bool, Record, Span

GRAIN = 64
"""Faces are measured in this many parts of a block."""
SIDES = 6
"""A side is twice its axis, plus 1 if it looks along that axis rather than against it."""


class Face(Record):
    """A rectangle. Its u and v are x and z where it lies level, and otherwise the level axis and y."""

    plane: I16
    u0: I16
    u1: I16
    v0: I16
    v1: I16
    surface: U16


class Side(Record):
    """Where the faces of one side lie in a list."""

    start: I32
    stop: I32


class Pose(Record):
    """The camera, in the space of the faces that it looks at."""

    x: F64
    y: F64
    z: F64
    sine: F64
    cosine: F64
    """Of its yaw."""
    down: F64
    level: F64
    """The sine and cosine of its pitch."""


class Body(Record):
    """An entity in view."""

    pose: Pose
    look: U16
    kind: U8


class Camera(Record, read_only=True):
    width: I32
    height: I32
    viewpoint: U8
    channels: U8
    late: Bool
    autoscale: Bool
    low: F32
    high: F32
    recolour: F32
    faces: Span[Face]
    sides: Span[Side]
    """Those of each entity's model in turn."""
    palette: Span[I32]
    """Red, green and blue bytes for each surface."""


class Scene(Record):
    pose: Pose
    x: I32
    z: I32
    """The origin of `pose` and `faces`."""
    changes: I32
    """The world's count when `faces` were listed."""
    wanted: Bool
    """Whether a frame is being made."""
    painted: Bool
    """Whether `faces` hold all the blocks. If not, rays are marched."""
    unfinished: Bool
    """Whether a glance left any ray to be marched."""
    low: F32
    high: F32
    """The z-buffer's values that the depth byte is stretched between."""
    tint: I32
    body_count: I32
    fresh_count: I32
    """How many faces there were before any was mended."""
    sides: Span[Side]
    colours: Span[I32]
    """Those of the row that is being shaded."""
    bodies: Span[Body]
    faces: Span[Face]
