"""Placing the held block: where it goes, which way it faces, and what can be in its way."""

import numpy as np

from simcraft_sim.block_shapes import OUTLINE
from simcraft_sim.blocks import (
    BY_KIND,
    COLLIDES,
    DIODES,
    DOWN,
    EAST,
    FRAGILE,
    INTRICATE,
    IS_AIR,
    KIND,
    LEAFY,
    META_SHIFT,
    METAS,
    NORTH,
    OPAQUE,
    REPLACEABLE,
    SLAB,
    SOUTH,
    UP,
    UPPER_HALF,
    UPSIDE_DOWN,
    WEST,
    WIRED,
    Form,
    column,
    kinds_like,
    state_of,
)
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import MINECART
from simcraft_sim.item_kinds import ITEM_KIND, ITEM_KINDS, ITEM_META_SHIFT, KINDS
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import (
    Point,
    X,
    Y,
    Z,
    box_of,
    eyes,
    floor,
    listed_box,
    overlap,
    shape_of,
    shifted,
)
from simcraft_sim.minecraft.cells import STATE, Cell, cell_at, traits
from simcraft_sim.minecraft.entities import box_around
from simcraft_sim.minecraft.inventory import held, spend_held
from simcraft_sim.minecraft.leaves import PERSISTENT
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.rays import BlockHit, along
from simcraft_sim.minecraft.redstone import respond
from simcraft_sim.minecraft.shapes import RIGHT_HINGE, cell_toward, facing_of, form_of, meta_of, parts_at, toward
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.minecraft.support import HANGS, VINE, is_held, is_supported
from simcraft_sim.mission.flat import HEIGHT

SNOW_LAYER, SIGN, WALL_SIGN, BANNER, WALL_BANNER = kinds_like(
    "snow_layer standing_sign wall_sign standing_banner wall_banner"
)

_PLACED_BY = {
    **{"wheat_seeds": "wheat", "carrot": "carrots", "potato": "potatoes", "beetroot_seeds": "beetroots"},
    **{"pumpkin_seeds": "pumpkin_stem", "melon_seeds": "melon_stem", "redstone": "redstone_wire", "string": "tripwire"},
    **{"repeater": "unpowered_repeater", "comparator": "unpowered_comparator"},
    **{"sign": "standing_sign", "banner": "standing_banner"},
}
_BLOCKS = np.zeros(KINDS, np.uint8)
"""The kind that each item places."""
_BLOCKS[[ITEM_KINDS[block.name] for block in BY_KIND.values()]] = list(BY_KIND)
_BLOCKS[[ITEM_KINDS[name] for name in _PLACED_BY]] = kinds_like(" ".join(_PLACED_BY.values()))
_BLOCKS[ITEM_KINDS["wheat"]] = 0  # the harvest, which has the name of the crop
_METAS = column({block.name: sum(1 << meta for meta in block.states) for block in BY_KIND.values()}, np.uint16)
_DEFAULTS = column({block.name: state_of(block.name) for block in BY_KIND.values()}, np.uint16)

# How a block that does not hang is turned: by so many quarters from the player's heading, or in another way.
_AHEAD, _ACROSS, _BACK, _BACK_OR_VERTICAL, _OFF_THE_FACE, _ALONG_THE_FACE = range(1, 7)
_TURNS = column(
    {
        "*_stairs *_door *_gate bed": _AHEAD,
        "anvil": _ACROSS,
        f"*furnace *chest *pumpkin end_portal_frame {DIODES}": _BACK,
        "dispenser dropper *piston *command_block": _BACK_OR_VERTICAL,
        "end_rod skull *_shulker_box": _OFF_THE_FACE,
        "log log2 hay_block bone_block purpur_pillar": _ALONG_THE_FACE,
    }
)


@inline_rule
def default_state(cell: int) -> int:
    return int(np.int64(_DEFAULTS[np.uint8(cell)]))


@inline_rule
def state_from(kind: int, meta: int) -> int:
    """Or the default one, if the kind cannot have this metadata."""
    return kind | meta << META_SHIFT if _METAS[np.uint8(kind)] >> meta & 1 else default_state(kind)


@inline_rule
def heading_of(player: Player) -> int:
    return floor(player.yaw / 90 + 0.5) & 3


@rule
def is_in_the_way(world: World, terrain: Terrain, at: Cell, state: int, of_player: bool) -> bool:
    """Whether a body overlaps the one box that the game asks of this state."""
    (x, y, z), box = at, shape_of(state)
    if not traits(state) & COLLIDES:
        return False
    if traits(state) & INTRICATE and form_of(state) != Form.STAIRS:
        box = listed_box(parts_at(world, terrain, x, y, z, state, OUTLINE)[0])
    box, entities = shifted(box, x, y, z), items(world.entities)
    for index in range(world.entity_count):
        if entities[index].kind >= MINECART and not entities[index].gone and overlap(box, box_around(entities[index])):
            return True
    return of_player and overlap(box, box_of(world.player))


@rule
def put_held(world: World, terrain: Terrain, at: Cell, state: int) -> None:
    set_block(world, terrain, at[X], at[Y], at[Z], state)
    if held(world).count:
        spend_held(world)


@inline_rule
def place_held(world: World, terrain: Terrain, player: Player, hit: BlockHit, stride: Point) -> bool:
    """As the use key does. Says whether it did."""
    item, clicked = held(world).item + 0, cell_at(world, terrain, hit.x, hit.y, hit.z) & STATE
    kind, face = int(np.int64(_BLOCKS[np.uintp(item & ITEM_KIND)])), _face_of(hit, stride)
    if not kind:
        return False
    state = state_from(kind, item >> ITEM_META_SHIFT if item & ITEM_KIND == kind else 0)
    completed = _completed(clicked, state, face)
    inside = completed != 0 or _yields(clicked)
    at = (hit.x + 0, hit.y + 0, hit.z + 0) if inside else toward(hit.x, hit.y, hit.z, face)
    (x, y, z), (point_x, point_y, point_z) = at, along(eyes(player), stride, hit.share)
    there, point = cell_at(world, terrain, x, y, z) & STATE, (point_x - x, point_y - y, point_z - z)
    completed = completed if inside else _completed(there, state, -1)
    if completed:
        state = completed
    elif _yields(there):
        state = _oriented(world, terrain, player, at, state, UP if inside else face, point)
    else:
        return False
    if not state or state == there or not 0 <= y < HEIGHT:
        return False
    if form_of(state) in (Form.DOOR.value, Form.BED.value, Form.TALL_PLANT.value):
        return _put_pair(world, terrain, at, state, point)
    if is_in_the_way(world, terrain, at, completed if completed else default_state(state), True):
        return False
    put_held(world, terrain, at, state)
    if traits(state) & WIRED:
        respond(world, terrain, x, y, z)
    return True


@inline_rule
def _face_of(hit: BlockHit, stride: Point) -> int:
    ahead = stride[hit.axis] > 0
    if hit.axis == Y:
        return DOWN if ahead else UP
    return (WEST if ahead else EAST) if hit.axis == X else NORTH if ahead else SOUTH


@inline_rule
def _yields(state: int) -> bool:
    """Whether a placed block takes its place. Only the thinnest snow does."""
    return traits(state) & (IS_AIR | REPLACEABLE) != 0 and not (state & KIND == SNOW_LAYER and meta_of(state))


@inline_rule
def _completed(there: int, state: int, face: int) -> int:
    """What a like slab, or more snow, makes of the block that is there, or 0. -1 is for one that was not clicked."""
    if traits(state) & SLAB and there & ~UPPER_HALF == state and face in (-1, DOWN if there & UPPER_HALF else UP):
        return state - 1  # the double slab is the kind before
    snows = there & KIND == state == SNOW_LAYER and meta_of(there) < 7 and face in (-1, UP)
    return there + (1 << META_SHIFT) if snows else 0


@rule
def with_facing(state: int, facing: int) -> int:
    """Its kind's plainest state that faces this way, or 0."""
    for meta in range(METAS):
        if facing_of(state & KIND | meta << META_SHIFT) == facing:
            return state & KIND | meta << META_SHIFT
    return 0


@inline_rule
def _oriented(world: World, terrain: Terrain, player: Player, at: Cell, state: int, face: int, point: Point) -> int:
    """The state that goes on this face, at this point of the cell, or 0 if nothing would hold it."""
    (x, y, z), kind, form, heading = at, state & KIND, form_of(state), heading_of(player)
    upper = face == DOWN or (face != UP and point[Y] > 0.5)
    if kind in (SIGN, BANNER):
        rotation, hung = floor(player.yaw / 22.5 + 8.5) & 15, WALL_SIGN if kind == SIGN else WALL_BANNER
        state = kind | rotation << META_SHIFT if face == UP else with_facing(hung, face)
    elif HANGS[kind]:
        for facing in (face, NORTH + 0, EAST + 0, SOUTH + 0, WEST + 0, UP + 0):
            state = with_facing(kind, facing)
            if state and is_held(world, terrain, x, y, z, state):
                return state
        return 0
    elif kind == VINE:
        state = kind | 1 << (face ^ 2) + META_SHIFT if face < DOWN else 0
    elif form == Form.TRAPDOOR:
        state = with_facing(kind, face if face < DOWN else heading ^ 2) | UPPER_HALF * upper
    elif _TURNS[kind] == _ALONG_THE_FACE:
        state |= (0 if face >= DOWN else 4 if face & 1 else 8) << META_SHIFT
    elif _TURNS[kind]:
        state = with_facing(kind, _turned(player, at, int(np.int64(_TURNS[kind])), face))
    state |= UPPER_HALF * (upper and form == Form.SLAB) | UPSIDE_DOWN * (upper and form == Form.STAIRS)
    state |= PERSISTENT * (traits(state) & LEAFY != 0)
    if form == Form.DOOR or form == Form.BED or form == Form.TALL_PLANT:
        return state if face == UP or form == Form.TALL_PLANT else 0
    return 0 if traits(state) & FRAGILE and not is_supported(world, terrain, x, y, z, state) else state


@inline_rule
def _turned(player: Player, at: Cell, turn: int, face: int) -> int:
    x, y, z = eyes(player)
    near = turn == _BACK_OR_VERTICAL and max(abs(x - at[X] - 0.5), abs(z - at[Z] - 0.5)) < 2
    if near and not 0 <= y - at[Y] <= 2:
        return UP if y > at[Y] else DOWN
    return face if turn == _OFF_THE_FACE else heading_of(player) + min(turn, _BACK) - _AHEAD & 3


@inline_rule
def _put_pair(world: World, terrain: Terrain, at: Cell, state: int, point: Point) -> bool:
    """A door, a bed or a tall plant. No body stops one."""
    (x, y, z), form = at, form_of(state)
    i, j, k = toward(x, y, z, facing_of(state) if form == Form.BED else UP)
    if form == Form.BED:
        floors = traits(cell_at(world, terrain, x, y - 1, z)) & traits(cell_at(world, terrain, i, y - 1, k))
        other, stands = state | UPPER_HALF, floors & OPAQUE != 0
    else:
        other, stands = state & KIND | UPPER_HALF, is_held(world, terrain, x, y, z, state)
    if not (stands and j < HEIGHT and _yields(cell_at(world, terrain, i, j, k) & STATE)):
        return False
    if form == Form.DOOR and _hinges_right(world, terrain, at, state, point):
        other |= RIGHT_HINGE
    put_held(world, terrain, at, state)
    set_block(world, terrain, i, j, k, other)
    if form == Form.DOOR:
        respond(world, terrain, x, y, z)
    return True


@inline_rule
def _hinges_right(world: World, terrain: Terrain, at: Cell, door: int, point: Point) -> bool:
    """Away from a like door, or else on the side with more wall, or else on the side that was clicked."""
    (x, y, z), right, walls, on_right, on_left = at, facing_of(door) + 1 & 3, 0, False, False
    for rise in range(2):
        ours = cell_toward(world, terrain, x, y + rise, z, right)
        theirs = cell_toward(world, terrain, x, y + rise, z, right ^ 2)
        walls += int(traits(ours) & OPAQUE != 0) - int(traits(theirs) & OPAQUE != 0)
        on_right, on_left = on_right or ours & KIND == door & KIND, on_left or theirs & KIND == door & KIND
    if (on_left and not on_right) or walls > 0:
        return True
    dx, _, dz = toward(0, 0, 0, right)
    return not ((on_right and not on_left) or walls < 0) and dx * (point[X] - 0.5) + dz * (point[Z] - 0.5) > 0
