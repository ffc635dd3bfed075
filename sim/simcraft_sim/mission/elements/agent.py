"""The agent's inventory and handlers, and the server's endings."""

from dataclasses import dataclass
from typing import Literal

from simcraft_sim.mission.elements.fields import attribute, nested, text, verbatim
from simcraft_sim.mission.elements.places import MarkerQuit, Pos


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
class AbsoluteMovementCommands(CommandHandler):
    pass


@dataclass(frozen=True)
class SimpleCraftCommands(CommandHandler):
    view_to_craft: bool | None = text("ViewToCraft", default=None)
    """Malmo never reads it."""


@dataclass(frozen=True)
class NearbyCraftCommands(CommandHandler):
    view_to_craft: bool | None = text("ViewToCraft", default=None)


@dataclass(frozen=True)
class NearbySmeltCommands(CommandHandler):
    view_to_smelt: bool | None = text("ViewToSmelt", default=None)


@dataclass(frozen=True)
class PlaceCommands(CommandHandler):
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
class LuminanceProducer(Producer):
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
    distribution: str = ""


@dataclass(frozen=True, kw_only=True)
class RewardHandler:
    dimension: Literal[0] = 0


@dataclass(frozen=True)
class RewardForTouchingBlockType(RewardHandler):
    blocks: tuple[BlockReward, ...] = nested(tag="Block")


@dataclass(frozen=True)
class ItemReward(BlockSpec):
    reward: float
    distribution: str = ""


@dataclass(frozen=True)
class RewardForCollectingItem(RewardHandler):
    items: tuple[ItemReward, ...] = nested(tag="Item")


@dataclass(frozen=True)
class RewardForDiscardingItem(RewardHandler):
    items: tuple[ItemReward, ...] = nested(tag="Item")


@dataclass(frozen=True)
class AmountRewardHandler(RewardHandler):
    """Pays on reaching an item's `amount`, or unless `sparse` for each item up to it."""

    items: tuple[ItemReward, ...] = nested(tag="Item")
    sparse: bool = attribute("", "Sparse", default=True)


@dataclass(frozen=True)
class RewardForCollectingItemQuantity(AmountRewardHandler):
    pass


@dataclass(frozen=True)
class RewardForPossessingItem(AmountRewardHandler):
    pass


@dataclass(frozen=True)
class RewardForCraftingItem(AmountRewardHandler):
    pass


@dataclass(frozen=True)
class RewardForSmeltingItem(AmountRewardHandler):
    pass


@dataclass(frozen=True)
class RewardForTimeTaken(RewardHandler):
    initial_reward: float
    delta: float
    density: Literal["PER_TICK", "PER_TICK_ACCUMULATED", "MISSION_END"]
    reward_distribution: str = ""


@dataclass(frozen=True)
class ChatMatch:
    description: str
    regex: str = verbatim()
    reward: float = attribute("", "reward")
    distribution: str = ""


@dataclass(frozen=True)
class RewardForSendingMatchingChatMessage(RewardHandler):
    matches: tuple[ChatMatch, ...] = nested()


@dataclass(frozen=True)
class Mob:
    type: str
    reward: float
    distribution: str = ""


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
    distribution: str = ""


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
    distribution: str = ""


@dataclass(frozen=True)
class RewardForReachingPosition(RewardHandler):
    markers: tuple[MarkerReward, ...] = nested(tag="Marker")


@dataclass(frozen=True)
class RewardForSendingCommand(RewardHandler):
    reward: float = -1.0
    distribution: str = ""


@dataclass(frozen=True)
class Reward:
    description: str
    reward: float
    distribution: str = ""


@dataclass(frozen=True)
class RewardForMissionEnd(RewardHandler):
    rewards: tuple[Reward, ...] = nested()
    reward_for_death: float = 0.0
    reward_for_death_distribution: str = ""


@dataclass(frozen=True)
class BlockQuit(BlockSpec):
    description: str = ""


@dataclass(frozen=True)
class AgentQuitFromTouchingBlockType:
    blocks: tuple[BlockQuit, ...] = nested(tag="Block")


@dataclass(frozen=True)
class ItemQuit(BlockSpec):
    description: str = ""


@dataclass(frozen=True)
class ItemQuitHandler:
    items: tuple[ItemQuit, ...] = nested(tag="Item")


@dataclass(frozen=True)
class AgentQuitFromCollectingItem(ItemQuitHandler):
    pass


@dataclass(frozen=True)
class AgentQuitFromCollectingItemQuantity(ItemQuitHandler):
    pass


@dataclass(frozen=True)
class AgentQuitFromPossessingItem(ItemQuitHandler):
    pass


@dataclass(frozen=True)
class AgentQuitFromCraftingItem(ItemQuitHandler):
    pass


@dataclass(frozen=True)
class AgentQuitFromSmeltingItem(ItemQuitHandler):
    pass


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
    | AbsoluteMovementCommands
    | SimpleCraftCommands
    | NearbyCraftCommands
    | NearbySmeltCommands
    | PlaceCommands
    | ObservationFromFullStats
    | ObservationFromRecentCommands
    | ObservationFromGrid
    | ObservationFromNearbyEntities
    | ObservationFromRay
    | ObservationFromSubgoalPositionList
    | ObservationFromDistance
    | ObservationFromDiscreteCell
    | ObservationFromChat
    | ObservationFromSystem
    | ObservationFromTurnScheduler
    | ObservationFromHotBar
    | ObservationFromFullInventory
    | VideoProducer
    | DepthProducer
    | LuminanceProducer
    | ColourMapProducer
    | RewardForCatchingMob
    | RewardForCollectingItem
    | RewardForCollectingItemQuantity
    | RewardForDiscardingItem
    | RewardForPossessingItem
    | RewardForCraftingItem
    | RewardForSmeltingItem
    | RewardForTimeTaken
    | RewardForSendingMatchingChatMessage
    | RewardForDamagingEntity
    | RewardForTouchingBlockType
    | RewardForReachingPosition
    | RewardForSendingCommand
    | RewardForMissionEnd
    | AgentQuitFromTouchingBlockType
    | AgentQuitFromReachingPosition
    | AgentQuitFromReachingCommandQuota
    | AgentQuitFromCatchingMob
    | AgentQuitFromCollectingItem
    | AgentQuitFromCollectingItemQuantity
    | AgentQuitFromPossessingItem
    | AgentQuitFromCraftingItem
    | AgentQuitFromSmeltingItem
    | AgentQuitFromTimeUp
)
