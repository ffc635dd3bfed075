"""RewardForCollectingItem and RewardForDamagingEntity."""

from simcraft_sim.compiled.records import items
from simcraft_sim.item_kinds import ITEM_KIND, ITEM_META_SHIFT
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.minecraft.state import World, unless_plain


@unless_plain()
def pay_for_deeds(world: World, handlers: Handlers, agent: Agent) -> None:
    deeds, prices = items(world.deeds), items(handlers.prices)
    for index in range(world.deed_count):
        deed = deeds[index]
        for row in range(len(prices)):
            price = prices[row]
            alike = price.what == deed.what and price.kind == deed.subject & ITEM_KIND
            if alike and price.metas >> (deed.subject >> ITEM_META_SHIFT) & 1:
                agent.reward += price.reward * deed.amount
    world.deed_count = 0
