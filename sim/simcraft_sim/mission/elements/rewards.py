"""The reward handlers."""

from dataclasses import dataclass
from typing import Literal

from simcraft_sim.mission.elements.fields import attribute, nested, verbatim
from simcraft_sim.mission.elements.places import Pos
from simcraft_sim.mission.elements.quits import BlockSpec, MobQuit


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


@dataclass(frozen=True)
class MobReward(MobQuit):
    reward: float
    oneshot: bool = True
    distribution: str = ""


@dataclass(frozen=True)
class RewardForCatchingMob(RewardHandler):
    mobs: tuple[MobReward, ...] = nested(tag="Mob")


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
