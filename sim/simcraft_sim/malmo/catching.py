"""RewardForCatchingMob and AgentQuitFromCatchingMob: a mob is caught when it has no free cell on its four sides."""

from simcraft_sim.backend import CAUGHT
from simcraft_sim.blocks import AIR
from simcraft_sim.compiled.kernels import inline_rule, rare_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import Point, floor, position
from simcraft_sim.minecraft.cells import kind_at
from simcraft_sim.minecraft.currents import sideways
from simcraft_sim.minecraft.entities import is_mob, where
from simcraft_sim.minecraft.state import Terrain, World, unless_plain


@unless_plain()
def check_catches(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, pay: bool) -> None:
    """Fire the quit for the first mob that is caught and, with `pay`, the rewards of all."""
    if len(items(handlers.catches)) and world.entity_count:
        world.entities_due = 0  # no tick is skipped, since each may pay
        _check(world, terrain, player, handlers, agent, bool(pay))


@rare_rule
def _check(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, pay: bool) -> None:
    entities, catches, own = items(world.entities), items(handlers.catches), position(player)
    for index in range(world.entity_count):
        mob = entities[index]
        at = where(mob, bool(handlers.late_stats))
        if mob.gone or not is_mob(mob) or not _is_cornered(world, terrain, at, own):
            continue
        beside = abs(floor(at[0]) - floor(own[0])) + abs(floor(at[2]) - floor(own[2])) <= 1
        for row in range(len(catches)):
            catch = catches[row]
            if catch.kind != mob.kind or not (beside or catch.anywhere):
                continue
            agent.reward += catch.reward * pay
            if catch.ends and not agent.fired & CAUGHT:
                agent.fired |= CAUGHT
                agent.descriptions |= catch.description
                player.stirred = True


@inline_rule
def _is_cornered(world: World, terrain: Terrain, mob: Point, own: Point) -> bool:
    """Malmo rounds the mob's place toward zero, so at negative coordinates it looks around the wrong cell."""
    x, y, z = int(mob[0]), int(mob[1]), int(mob[2])
    cornered, taken = y == int(own[1]), (floor(own[0]), floor(own[1]), floor(own[2]))
    for way in range(4):
        dx, dz = sideways(way)
        cornered &= kind_at(world, terrain, x + dx, y, z + dz) != AIR or (x + dx, y, z + dz) == taken
    return cornered
