"""Noticing that the player has placed a block, by whichever command."""

from simcraft_sim.blocks import KIND
from simcraft_sim.compiled.kernels import rare_rule
from simcraft_sim.item_kinds import ITEM_KIND
from simcraft_sim.malmo.crafting import note_bench
from simcraft_sim.malmo.prices import pay_for
from simcraft_sim.malmo.state import PLACED, Agent, Handlers
from simcraft_sim.minecraft.cells import changed_at, coordinates, kind_at
from simcraft_sim.minecraft.inventory import held
from simcraft_sim.minecraft.state import Terrain, World, if_full


@if_full()
def before_use(world: World, handlers: Handlers, agent: Agent) -> None:
    if handlers.notes_placements:
        agent.held, agent.held_count, agent.changes = held(world).item, held(world).count, world.changes


@if_full()
def after_use(world: World, terrain: Terrain, handlers: Handlers, agent: Agent) -> None:
    if handlers.notes_placements and world.changes != agent.changes and 0 < agent.held & ITEM_KIND <= KIND:
        _note_placement(world, terrain, handlers, agent)


@rare_rule
def _note_placement(world: World, terrain: Terrain, handlers: Handlers, agent: Agent) -> None:
    place, kind = changed_at(world, agent.changes + 0), agent.held & ITEM_KIND
    x, y, z = coordinates(place)
    if kind_at(world, terrain, x, y, z) == kind:
        note_bench(agent, kind, place)
        pay_for(world, handlers, agent, PLACED + 0, agent.held + 0, agent.held_count + 0.0)
