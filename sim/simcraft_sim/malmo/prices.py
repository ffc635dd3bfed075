"""The rewards and quits for what the player does with items, and RewardForDamagingEntity."""

from simcraft_sim.backend import OBTAINED
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.item_kinds import ITEM_KIND, ITEM_META_SHIFT
from simcraft_sim.malmo.state import DENSE, EACH, PLACED, QUITS, Agent, Handlers, Price, Tally
from simcraft_sim.minecraft.state import World, if_full, refuse, unless_plain


@unless_plain()
def pay_for_deeds(world: World, handlers: Handlers, agent: Agent) -> None:
    deeds = items(world.deeds)
    for index in range(world.deed_count):
        deed = deeds[index]
        pay_for(world, handlers, agent, deed.what + 0, deed.subject + 0, deed.amount + 0.0)
    world.deed_count = 0


@rule
def pay_for(world: World, handlers: Handlers, agent: Agent, what: int, subject: int, amount: float) -> None:
    prices = items(handlers.prices)
    for row in range(len(prices)):
        price = prices[row]
        if price.kind != subject & ITEM_KIND or not price.metas >> (subject >> ITEM_META_SHIFT) & 1:
            continue
        if price.counting == EACH:
            agent.reward += price.reward * amount * (price.gains >> what & 1)
        else:
            _count(world, agent, price, items(agent.tallies)[row], what, int(amount))


@if_full(refuse)
def _count(world: World, agent: Agent, price: Price, tally: Tally, what: int, count: int) -> None:
    tally.count -= (1 if what == PLACED else count) * (price.losses >> what & 1)
    for _ in range((price.gains >> what & 1) + (price.doubled >> what & 1)):
        before, after = tally.count + 0, tally.count + count
        if price.counting == DENSE:
            agent.reward += price.reward * max(min(after, price.amount) - max(before, tally.most), 0)
        elif price.counting != QUITS:
            agent.reward += price.reward * (before < price.amount <= after)
        elif after >= price.amount:
            agent.fired |= OBTAINED
            agent.descriptions = agent.descriptions & ~price.rivals | price.description
            world.player.stirred = True
        tally.count = after % price.amount if price.repeats else after
        tally.most = 0 if price.repeats else max(tally.most, after)


@inline_rule
def forget_tallies(agent: Agent) -> None:
    tallies = items(agent.tallies)
    for row in range(len(tallies)):
        tallies[row].count = tallies[row].most = 0
