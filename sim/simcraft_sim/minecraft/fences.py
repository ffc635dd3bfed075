"""A fence is a post, with an arm to each side that it joins."""

from simcraft_sim.blocks import FENCE, OPAQUE
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.cells import neighbours, traits
from simcraft_sim.minecraft.state import Terrain, World

FENCE_HEIGHT = 1.5
"""To what moves. Rays meet it only within its cell."""
EAST, WEST, NORTH, SOUTH = (1 << bit for bit in range(4))
NEAR, FAR = 6 / 16, 10 / 16  # the post's sides

Plan = tuple[float, float, float, float]
"""Within the cell, seen from above: the least x and z, and the greatest."""


@rule
def fence_links(world: World, terrain: Terrain, x: int, y: int, z: int) -> int:
    """Bits 0 to 3 for the arms to +x, -x, -z and +z."""
    east, west, _, _, north, south = neighbours(world, terrain, x, y, z)
    return EAST * _joins(east) | WEST * _joins(west) | NORTH * _joins(north) | SOUTH * _joins(south)


@inline_rule
def _joins(cell: int) -> bool:
    return traits(cell) & (FENCE | OPAQUE) != 0


@inline_rule
def fence_outline(links: int) -> Plan:
    """One box around the post and these arms."""
    x0, z0 = 0.0 if links & WEST else NEAR, 0.0 if links & NORTH else NEAR
    return x0, z0, 1.0 if links & EAST else FAR, 1.0 if links & SOUTH else FAR


@inline_rule
def fence_part(link: int) -> Plan:
    """One arm, or for 0 the post."""
    x0, z0, x1, z1 = fence_outline(link)
    x0, x1 = FAR if link == EAST else x0, NEAR if link == WEST else x1
    return x0, FAR if link == SOUTH else z0, x1, NEAR if link == NORTH else z1
