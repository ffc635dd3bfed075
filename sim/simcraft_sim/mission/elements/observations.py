"""The observation handlers."""

from dataclasses import dataclass

from simcraft_sim.mission.elements.fields import attribute, nested
from simcraft_sim.mission.elements.places import MarkerQuit, Pos


@dataclass(frozen=True)
class ObservationFromFullStats:
    pass


@dataclass(frozen=True)
class ObservationFromRecentCommands:
    pass


@dataclass(frozen=True)
class Grid:
    name: str
    min: Pos = nested(tag="min")
    max: Pos = nested(tag="max")
    absolute_coords: bool = False


@dataclass(frozen=True)
class ObservationFromGrid:
    grids: tuple[Grid, ...] = nested()


@dataclass(frozen=True)
class Range:
    name: str
    xrange: float
    yrange: float
    zrange: float
    update_frequency: int = attribute("", "update_frequency", default=1)


@dataclass(frozen=True)
class ObservationFromNearbyEntities:
    ranges: tuple[Range, ...] = nested()


@dataclass(frozen=True)
class ObservationFromRay:
    include_nbt: bool = attribute("", "includeNBT", default=False)


@dataclass(frozen=True)
class ObservationFromSubgoalPositionList:
    points: tuple[MarkerQuit, ...] = nested(tag="Point")


@dataclass(frozen=True)
class NamedPoint(Pos):
    name: str


@dataclass(frozen=True)
class ObservationFromDistance:
    markers: tuple[NamedPoint, ...] = nested(tag="Marker")


@dataclass(frozen=True)
class ObservationFromDiscreteCell:
    pass


@dataclass(frozen=True)
class ObservationFromChat:
    pass


@dataclass(frozen=True)
class ObservationFromSystem:
    pass


@dataclass(frozen=True)
class ObservationFromTurnScheduler:
    """It reports nothing without `TurnBasedCommands`."""


@dataclass(frozen=True)
class ObservationFromHotBar:
    pass


@dataclass(frozen=True)
class ObservationFromFullInventory:
    flat: bool = True
