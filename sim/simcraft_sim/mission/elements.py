"""A typed description of Malmo's mission XML. A class is an element; a field is an attribute unless it says not."""

from dataclasses import dataclass, field
from typing import Any, Literal


def text(path: str, **default: Any) -> Any:
    """A field held as the text of the element at this path, or of each such element."""
    return field(metadata={"text": path}, **default)


def attribute(path: str, name: str, **default: Any) -> Any:
    """A field held as an attribute of the element at this path."""
    return field(metadata={"on": path, "name": name}, **default)


def verbatim(**default: Any) -> Any:
    """An attribute in which white space matters."""
    return field(metadata={"verbatim": True}, **default)


def nested(path: str = "", tag: str = "", **default: Any) -> Any:
    """A field held as child elements of the element at this path, named after their class unless `tag` is given."""
    return field(metadata={"under": path, "tag": tag}, **default)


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
class InventoryObject:
    slot: int
    type: str
    quantity: int = 1
    variant: str | None = None
    colour: str | None = None


@dataclass(frozen=True)
class InventoryItem(InventoryObject):
    pass


@dataclass(frozen=True)
class InventoryBlock(InventoryObject):
    pass


@dataclass(frozen=True)
class Inventory:
    """It replaces whatever an earlier mission left."""

    things: tuple[InventoryObject | InventoryItem | InventoryBlock, ...] = nested(default=())


@dataclass(frozen=True)
class ModifierList:
    commands: tuple[str, ...] = text("command", default=())
    type: Literal["deny-list", "allow-list"] = "deny-list"


@dataclass(frozen=True, kw_only=True)
class CommandHandler:
    modifiers: ModifierList | None = nested(default=None)


@dataclass(frozen=True)
class DiscreteMovementCommands(CommandHandler):
    auto_fall: bool = False
    auto_jump: bool = False


@dataclass(frozen=True)
class ContinuousMovementCommands(CommandHandler):
    turn_speed_degs: float = 180.0


@dataclass(frozen=True)
class MissionQuitCommands(CommandHandler):
    quit_description: str = ""


@dataclass(frozen=True)
class ChatCommands(CommandHandler):
    pass


@dataclass(frozen=True)
class InventoryCommands(CommandHandler):
    pass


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
    update_frequency: Literal[1] = attribute("", "update_frequency", default=1)


@dataclass(frozen=True)
class ObservationFromNearbyEntities:
    ranges: tuple[Range, ...] = nested()


@dataclass(frozen=True)
class ObservationFromRay:
    include_nbt: bool = attribute("", "includeNBT", default=False)


@dataclass(frozen=True)
class ObservationFromHotBar:
    pass


@dataclass(frozen=True)
class ObservationFromFullInventory:
    flat: bool = True


@dataclass(frozen=True)
class Producer:
    width: int = text("Width")
    height: int = text("Height")


@dataclass(frozen=True)
class DepthScaling:
    min: float = 0.0
    max: float = 1.0
    autoscale: bool = True


@dataclass(frozen=True)
class VideoProducer(Producer):
    want_depth: bool = attribute("", "want_depth", default=False)
    viewpoint: Literal[0, 1, 2] = 0
    depth_scaling: DepthScaling | None = nested(default=None)


@dataclass(frozen=True)
class DepthProducer(Producer):
    pass


@dataclass(frozen=True)
class ColourSpec:
    type: str
    colour: str


@dataclass(frozen=True)
class ColourMapProducer(Producer):
    specs: tuple[ColourSpec, ...] = nested(default=())
    sky_colour: str = "fbceb1"


@dataclass(frozen=True, kw_only=True)
class BlockSpec:
    """Blocks to match. Each field is a list of words, separated by spaces."""

    type: str
    variant: str = ""
    colour: str = ""
    amount: int = 1


@dataclass(frozen=True)
class BlockReward(BlockSpec):
    reward: float
    behaviour: Literal["onceOnly", "oncePerBlock", "oncePerTimeSpan", "constant"] = "oncePerBlock"
    cooldown_in_ms: float = 1000.0
    distribution: Literal[""] = ""


@dataclass(frozen=True, kw_only=True)
class RewardHandler:
    dimension: Literal[0] = 0


@dataclass(frozen=True)
class RewardForTouchingBlockType(RewardHandler):
    blocks: tuple[BlockReward, ...] = nested(tag="Block")


@dataclass(frozen=True)
class ItemReward(BlockSpec):
    reward: float
    distribution: Literal[""] = ""


@dataclass(frozen=True)
class RewardForCollectingItem(RewardHandler):
    items: tuple[ItemReward, ...] = nested(tag="Item")


@dataclass(frozen=True)
class Mob:
    type: str
    reward: float
    distribution: Literal[""] = ""


@dataclass(frozen=True)
class RewardForDamagingEntity(RewardHandler):
    mobs: tuple[Mob, ...] = nested()


@dataclass(frozen=True, kw_only=True)
class MobQuit:
    type: str
    description: str = ""
    anywhere: bool = attribute("", "global", default=False)


@dataclass(frozen=True)
class MobReward(MobQuit):
    reward: float
    oneshot: bool = True
    distribution: Literal[""] = ""


@dataclass(frozen=True)
class RewardForCatchingMob(RewardHandler):
    mobs: tuple[MobReward, ...] = nested(tag="Mob")


@dataclass(frozen=True)
class AgentQuitFromCatchingMob:
    mobs: tuple[MobQuit, ...] = nested(tag="Mob")


@dataclass(frozen=True)
class MarkerReward(Pos):
    reward: float
    tolerance: float
    oneshot: bool = True
    distribution: Literal[""] = ""


@dataclass(frozen=True)
class RewardForReachingPosition(RewardHandler):
    markers: tuple[MarkerReward, ...] = nested(tag="Marker")


@dataclass(frozen=True)
class RewardForSendingCommand(RewardHandler):
    reward: float = -1.0
    distribution: Literal[""] = ""


@dataclass(frozen=True)
class Reward:
    description: str
    reward: float
    distribution: Literal[""] = ""


@dataclass(frozen=True)
class RewardForMissionEnd(RewardHandler):
    rewards: tuple[Reward, ...] = nested()
    reward_for_death: float = 0.0
    reward_for_death_distribution: Literal[""] = ""


@dataclass(frozen=True)
class BlockQuit(BlockSpec):
    description: str = ""


@dataclass(frozen=True)
class AgentQuitFromTouchingBlockType:
    blocks: tuple[BlockQuit, ...] = nested(tag="Block")


@dataclass(frozen=True)
class MarkerQuit(Pos):
    tolerance: float = 0.5
    description: str = ""


@dataclass(frozen=True)
class AgentQuitFromReachingPosition:
    markers: tuple[MarkerQuit, ...] = nested(tag="Marker")


@dataclass(frozen=True)
class Quota:
    commands: str
    quota: int
    description: str = ""


@dataclass(frozen=True)
class AgentQuitFromReachingCommandQuota:
    total: int | None = None
    description: str = ""
    quotas: tuple[Quota, ...] = nested(default=())


@dataclass(frozen=True)
class AgentQuitFromTimeUp:
    time_limit_ms: float
    description: str = ""


@dataclass(frozen=True)
class ServerQuitFromTimeUp:
    time_limit_ms: float
    description: str = ""


@dataclass(frozen=True)
class ServerQuitWhenAnyAgentFinishes:
    description: str = ""


AgentHandler = (
    DiscreteMovementCommands
    | ContinuousMovementCommands
    | MissionQuitCommands
    | ChatCommands
    | InventoryCommands
    | ObservationFromFullStats
    | ObservationFromRecentCommands
    | ObservationFromGrid
    | ObservationFromNearbyEntities
    | ObservationFromRay
    | ObservationFromHotBar
    | ObservationFromFullInventory
    | VideoProducer
    | DepthProducer
    | ColourMapProducer
    | RewardForCatchingMob
    | RewardForCollectingItem
    | RewardForDamagingEntity
    | RewardForTouchingBlockType
    | RewardForReachingPosition
    | RewardForSendingCommand
    | RewardForMissionEnd
    | AgentQuitFromTouchingBlockType
    | AgentQuitFromReachingPosition
    | AgentQuitFromReachingCommandQuota
    | AgentQuitFromCatchingMob
    | AgentQuitFromTimeUp
)

_CONDITIONS = "ServerSection/ServerInitialConditions"
_SERVER = "ServerSection/ServerHandlers"
AGENT_HANDLERS = "AgentSection/AgentHandlers"


@dataclass(frozen=True, kw_only=True)
class Mission:
    """A mission for one agent. The fields are in the order that Malmo's schema wants."""

    schema_version: str | None = attribute("", "SchemaVersion", default=None)
    summary: str = text("About/Summary", default="")
    description: str | None = text("About/Description", default=None)
    ms_per_tick: int = text("ModSettings/MsPerTick", default=50)
    offscreen: bool | None = text("ModSettings/PrioritiseOffscreenRendering", default=None)
    start_time: int | None = text(f"{_CONDITIONS}/Time/StartTime", default=None)
    time_passes: bool = text(f"{_CONDITIONS}/Time/AllowPassageOfTime", default=True)
    weather: Literal["normal", "clear", ""] = text(f"{_CONDITIONS}/Weather", default="normal")
    allow_spawning: bool = text(f"{_CONDITIONS}/AllowSpawning", default=False)
    allowed_mobs: str | None = text(f"{_CONDITIONS}/AllowedMobs", default=None)
    world: FlatWorldGenerator = nested(_SERVER)
    decorators: tuple[DrawingDecorator | ClassroomDecorator, ...] = nested(_SERVER, default=())
    server_quits: tuple[ServerQuitFromTimeUp | ServerQuitWhenAnyAgentFinishes, ...] = nested(_SERVER, default=())
    mode: Literal["Survival", "Adventure"] = attribute("AgentSection", "mode", default="Survival")
    name: str = text("AgentSection/Name", default="Agent")
    placement: Placement | None = nested("AgentSection/AgentStart", default=None)
    inventory: Inventory | None = nested("AgentSection/AgentStart", default=None)
    handlers: tuple[AgentHandler, ...] = nested(AGENT_HANDLERS, default=())

    @property
    def draws(self) -> tuple[Drawing, ...]:
        """Those that are written out. `decorators.drawn_out` adds what the other decorators make up."""
        return tuple(draw for each in self.decorators if isinstance(each, DrawingDecorator) for draw in each.draws)
