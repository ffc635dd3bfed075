"""Discrete `attack`, `use` and `jumpuse`, which take a block or place one at once."""

from simcraft_sim.blocks import AIR, COLLIDES, DISPENSER, KIND, LADDER, META_SHIFT, TORCH
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import MINECART
from simcraft_sim.item_kinds import ITEM_KIND, ITEM_META_SHIFT
from simcraft_sim.malmo.prices import pay_for_deeds
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.minecraft.bodies import COLLECTED, Player
from simcraft_sim.minecraft.boxes import Box, box_of, eyes, floor, overlap, position, set_box, shape_of, shifted
from simcraft_sim.minecraft.cells import STATE, cell_at, traits
from simcraft_sim.minecraft.drops import drops_of, scatter, spill
from simcraft_sim.minecraft.entities import box_around
from simcraft_sim.minecraft.hands import BLOCK_REACH, gaze, pick
from simcraft_sim.minecraft.inventory import held, note_deed, spend_held, stow
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.rays import MISS, OUTLINED, facing_cell, meet_block
from simcraft_sim.minecraft.state import Terrain, World, refuse, unless_plain

NORTH, UPRIGHT = 2 << META_SHIFT, 5 << META_SHIFT


@unless_plain(refuse)
def take_block(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent) -> None:
    """Whatever its hardness. Its drops go straight to the inventory."""
    (share, x, y, z, _), _ = pick(world, terrain, player, gaze(player, BLOCK_REACH), bool(handlers.late_stats))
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
    """The held block, on the face in view. A jump aims one higher, and may put it where the player stands."""
    dx, dy, dz = gaze(player, BLOCK_REACH)
    stride, item = (dx, dy + jumping, dz), held(world).item + 0
    if jumping:
        hit = meet_block(world, terrain, eyes(player), stride, OUTLINED)
    else:
        hit, _ = pick(world, terrain, player, stride, bool(handlers.late_stats))
    if hit.share == MISS or not 0 < item & ITEM_KIND <= KIND:
        return
    x, y, z = facing_cell(hit, stride)
    state = item & ITEM_KIND | item >> ITEM_META_SHIFT << META_SHIFT | NORTH * (item in (LADDER, DISPENSER))
    state |= UPRIGHT * (item == TORCH)
    box = shifted(shape_of(state), x, y, z)
    in_the_way = _holds_a_body(world, box) or (overlap(box, box_of(player)) and not jumping)
    if (traits(state) & COLLIDES and in_the_way) or cell_at(world, terrain, x, y, z) & STATE == state:
        return
    set_block(world, terrain, x, y, z, state)
    spend_held(world)
    at_x, at_y, at_z = position(player)
    if jumping and (hit.x, hit.y, hit.z) == (floor(at_x), floor(at_y) - 1, floor(at_z)):
        set_box(player, shifted(box_of(player), x + 0.5 - at_x, y - at_y, z + 0.5 - at_z))  # the jump follows


@inline_rule
def _holds_a_body(world: World, box: Box) -> bool:
    entities, found = items(world.entities), False
    for index in range(world.entity_count):
        found |= entities[index].kind >= MINECART and overlap(box, box_around(entities[index]))
    return found
