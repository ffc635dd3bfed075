"""The use key on a block: it works the block, or else places the held one."""

import numpy as np

from simcraft_sim.blocks import AIR, DIODES, KIND, META_SHIFT, OPEN, UPPER_HALF, Form, column, kinds_like
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.minecraft.bodies import ADVENTURE, CREATIVE, Player
from simcraft_sim.minecraft.boxes import Point
from simcraft_sim.minecraft.building import heading_of, place_held
from simcraft_sim.minecraft.cells import DEVICE_DUE, STATE, cell_at
from simcraft_sim.minecraft.devices import HELD_TICKS
from simcraft_sim.minecraft.health import FULL, feed
from simcraft_sim.minecraft.inventory import held
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.rays import BlockHit
from simcraft_sim.minecraft.redstone import POWERED, flip_bits
from simcraft_sim.minecraft.shapes import facing_of, form_of, halves_of, meta_of
from simcraft_sim.minecraft.state import Terrain, World, if_full, refuse
from simcraft_sim.minecraft.updates import schedule_once

(CAKE,) = kinds_like("cake")
SLICES, SLICE_FOOD, SLICE_SATURATION = 7, 2, 0.4
ABOUT_TURN = 2 << META_SHIFT
_WORKABLE = column(
    {
        "*_door trapdoor *_gate lever *_button cake": 1,
        # These take the click, to open a screen or for what is not simulated.
        "crafting_table *furnace *chest *_shulker_box dispenser dropper hopper anvil enchanting_table": 1,
        f"brewing_stand beacon bed noteblock dragon_egg daylight_* *_sign {DIODES}": 1,
        "iron_door": 0,
    }
)


@if_full(refuse, rare=True)
def use_on_block(world: World, terrain: Terrain, player: Player, hit: BlockHit, stride: Point) -> bool:
    """Says whether that took the click. A player who sneaks with something in hand works nothing."""
    state = cell_at(world, terrain, hit.x, hit.y, hit.z) & STATE
    works = _WORKABLE[np.uint8(state)] and not (player.sneaking and held(world).count)
    if works and _work(world, terrain, player, hit.x, hit.y, hit.z, state):
        return True
    return player.mode != ADVENTURE and place_held(world, terrain, player, hit, stride)


@inline_rule
def _work(world: World, terrain: Terrain, player: Player, x: int, y: int, z: int, state: int) -> bool:
    form = form_of(state)
    if form == Form.DOOR:
        if halves_of(world, terrain, x, y, z, state)[0] & UPPER_HALF:
            return False
        flip_bits(world, terrain, x, y - int(state & UPPER_HALF != 0), z, OPEN + 0)
    elif form == Form.GATE or form == Form.TRAPDOOR:
        # A gate swings away from the player.
        turns = form == Form.GATE and not state & OPEN and facing_of(state) == heading_of(player) ^ 2
        flip_bits(world, terrain, x, y, z, OPEN | ABOUT_TURN * turns)
    elif form == Form.LEVER or (form == Form.BUTTON and not state & POWERED):
        set_block(world, terrain, x, y, z, state ^ POWERED)
        if form == Form.BUTTON:
            schedule_once(world, terrain, x, y, z, DEVICE_DUE + 0, HELD_TICKS[state & KIND] + 0)
    elif state & KIND == CAKE:
        if player.food >= FULL or player.mode == CREATIVE:
            return False
        feed(player, SLICE_FOOD + 0, SLICE_SATURATION)
        player.stirred = True
        set_block(world, terrain, x, y, z, state + (1 << META_SHIFT) if meta_of(state) + 1 < SLICES else AIR)
    return True
