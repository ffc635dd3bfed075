"""ObservationFromFullStats and ObservationFromGrid."""

from simcraft_sim.backend import Senses
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.malmo.clocks import world_time
from simcraft_sim.malmo.sighting import report_inventory
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.cells import place_of, read_box
from simcraft_sim.minecraft.state import Terrain, World


@rule
def report(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, senses: Senses) -> None:
    x, y, z = (player.sent_x, player.sent_y, player.sent_z) if handlers.late_stats else position(player)
    if handlers.full_stats:
        senses.x, senses.y, senses.z = x, y, z
        senses.yaw = player.yaw if abs(player.yaw) < 360 else player.yaw - 360 * int(player.yaw / 360)
        senses.pitch = player.pitch
        senses.life, senses.food, senses.air = player.health, player.food, player.air
        senses.distance_travelled, senses.damage_taken = player.distance_travelled, player.damage_taken
        senses.damage_dealt, senses.mobs_killed = player.damage_dealt, player.mobs_killed
        senses.total_time = max(world.tick - handlers.head_start, 0)
        senses.time_alive = senses.total_time if player.health > 0 else 0
        senses.world_time = world_time(world, handlers)
    report_inventory(world, agent, senses, True)
    _read_grids(world, terrain, handlers, agent, senses, floor(x), floor(y), floor(z))


@inline_rule
def _read_grids(
    world: World, terrain: Terrain, handlers: Handlers, agent: Agent, senses: Senses, x: int, y: int, z: int
) -> None:
    changed, moved = agent.seen_changes != world.changes, agent.seen_place != place_of(x, y, z)
    agent.seen_changes, agent.seen_place = world.changes, place_of(x, y, z)
    grids, out, start = items(handlers.grids), items(senses.grid), 0
    for index in range(len(grids)):
        grid = grids[index]
        relative = not grid.absolute
        if changed or (moved and relative):
            low = grid.x + x * relative, grid.y + y * relative, grid.z + z * relative
            read_box(world, terrain, low, (grid.width + 0, grid.height + 0, grid.depth + 0), out, start)
        start += grid.width * grid.height * grid.depth
