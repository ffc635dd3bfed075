"""Every handler that an agent may have."""

from simcraft_sim.mission.elements import commands, observations, producers, quits, rewards

AgentHandler = (
    commands.DiscreteMovementCommands
    | commands.ContinuousMovementCommands
    | commands.MissionQuitCommands
    | commands.ChatCommands
    | commands.InventoryCommands
    | commands.AbsoluteMovementCommands
    | commands.SimpleCraftCommands
    | commands.NearbyCraftCommands
    | commands.NearbySmeltCommands
    | commands.PlaceCommands
    | observations.ObservationFromFullStats
    | observations.ObservationFromRecentCommands
    | observations.ObservationFromGrid
    | observations.ObservationFromNearbyEntities
    | observations.ObservationFromRay
    | observations.ObservationFromSubgoalPositionList
    | observations.ObservationFromDistance
    | observations.ObservationFromDiscreteCell
    | observations.ObservationFromChat
    | observations.ObservationFromSystem
    | observations.ObservationFromTurnScheduler
    | observations.ObservationFromHotBar
    | observations.ObservationFromFullInventory
    | producers.VideoProducer
    | producers.DepthProducer
    | producers.LuminanceProducer
    | producers.ColourMapProducer
    | rewards.RewardForCatchingMob
    | rewards.RewardForCollectingItem
    | rewards.RewardForCollectingItemQuantity
    | rewards.RewardForDiscardingItem
    | rewards.RewardForPossessingItem
    | rewards.RewardForCraftingItem
    | rewards.RewardForSmeltingItem
    | rewards.RewardForTimeTaken
    | rewards.RewardForSendingMatchingChatMessage
    | rewards.RewardForDamagingEntity
    | rewards.RewardForTouchingBlockType
    | rewards.RewardForReachingPosition
    | rewards.RewardForSendingCommand
    | rewards.RewardForMissionEnd
    | quits.AgentQuitFromTouchingBlockType
    | quits.AgentQuitFromReachingPosition
    | quits.AgentQuitFromReachingCommandQuota
    | quits.AgentQuitFromCatchingMob
    | quits.AgentQuitFromCollectingItem
    | quits.AgentQuitFromCollectingItemQuantity
    | quits.AgentQuitFromPossessingItem
    | quits.AgentQuitFromCraftingItem
    | quits.AgentQuitFromSmeltingItem
    | quits.AgentQuitFromTimeUp
)
