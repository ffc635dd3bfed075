"""Discrete `attack`, `use` and `jumpuse`, which take a block or place one at once."""

from simcraft_sim.blocks import AIR, DISPENSER, KIND
from simcraft_sim.item_kinds import ITEM_KIND, ITEM_META_SHIFT
from simcraft_sim.malmo.prices import pay_for_deeds
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.minecraft.bodies import COLLECTED, Player
from simcraft_sim.minecraft.boxes import box_of, eyes, floor, position, set_box, shifted
from simcraft_sim.minecraft.building import default_state, is_in_the_way, put_held, state_from
from simcraft_sim.minecraft.cells import STATE, cell_at
from simcraft_sim.minecraft.drops import drops_of, scatter, spill
from simcraft_sim.minecraft.hands import block_reach, gaze, pick
from simcraft_sim.minecraft.inventory import held, note_deed, stow
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.rays import MISS, OUTLINED, facing_cell, meet_block
from simcraft_sim.minecraft.state import Terrain, World, refuse, unless_plain
from simcraft_sim.mission.flat import HEIGHT


@unless_plain(refuse)
def take_block(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent) -> None:
    """Whatever its hardness. Its drops go straight to the inventory."""
    (share, x, y, z, _), _ = pick(world, terrain, player, gaze(player, block_reach(player)), bool(handlers.late_stats))
    if share == MISS:
        return
    state = cell_at(world, terrain, x, y, z) & STATE
    item, count = drops_of(world, x, y, z, state)
    if state & KIND == DISPENSER:
        spill(world, x, y, z)
    set_block(world, terrain, x, y, z, AIR)
    if count:
        left = stow(world, item, count)
        if left:
            scatter(world, x, y, z, item, left)
        note_deed(world, COLLECTED, item, float(count))
        pay_for_deeds(world, handlers, agent)


@unless_plain(refuse, rare=True)
def put_block(world: World, terrain: Terrain, player: Player, handlers: Handlers, jumping: bool) -> None:
    """The held block, on the face in view. A jump aims one higher, and may put it where the player stands.

    Unlike the use key, this works nothing, turns nothing, and overwrites what is there. What is no block puts air.
    """
    dx, dy, dz = gaze(player, block_reach(player))
    stride, item = (dx, dy + jumping, dz), held(world).item + 0
    if jumping:
        hit = meet_block(world, terrain, eyes(player), stride, OUTLINED)
    else:
        hit, _ = pick(world, terrain, player, stride, bool(handlers.late_stats))
    if hit.share == MISS:
        return
    x, y, z = facing_cell(hit, stride)
    state = state_from(item & KIND if item & ITEM_KIND <= KIND else AIR, item >> ITEM_META_SHIFT)
    if cell_at(world, terrain, x, y, z) & STATE == state or not 0 <= y < HEIGHT:
        return
    if is_in_the_way(world, terrain, (x, y, z), default_state(state), not jumping):
        return
    put_held(world, terrain, (x, y, z), state)
    at_x, at_y, at_z = position(player)
    if jumping and (hit.x, hit.y, hit.z) == (floor(at_x), floor(at_y) - 1, floor(at_z)):
        set_box(player, shifted(box_of(player), x + 0.5 - at_x, y - at_y, z + 0.5 - at_z))  # the jump follows
