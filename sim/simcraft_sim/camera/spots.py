"""A *spot* is what one pixel shows, in one positive 32-bit word: how near, which face, and the look.

Nearness lies in the top 17 bits, as a float without its sign and its exponent's upper half, so of two spots the
greater hides the other. A *look* is a block's state, or an entity's kind plus `FIRST_ENTITY`; the sky is air.
These rules take NumPy's arrays as well as single numbers.
"""

import math
from typing import Any

import numpy as np

from simcraft_sim.blocks import AIR
from simcraft_sim.compiled.kernels import inline_rule

NEAR, FAR = 0.05, 96 * math.sqrt(2)
FIRST_ENTITY = 236  # the ids from here on are no block's
TOP, BOTTOM, NORTH_OR_SOUTH, EAST_OR_WEST = range(4)
FACE_SHIFT, LOOK = 12, 0xFFF
SURFACE = 0x3FFF
"""The bits of the face and the look."""
DROPPED_BITS = 4
UNIT = np.float32(2**17 * NEAR)
"""Nearness is this over the depth. What is nearer than `NEAR` thus overflows into the sign, and is never drawn."""


@inline_rule
def spot_of(nearness: Any, surface: Any) -> Any:
    return np.int32(np.int32(np.float32(nearness).view(np.int32) << DROPPED_BITS) & ~SURFACE | surface)


@inline_rule
def nearness_of(spot: Any) -> Any:
    return np.int32((spot & ~SURFACE | (SURFACE + 1) // 2) >> DROPPED_BITS | 1 << 30).view(np.float32)


@inline_rule
def depth_of(spot: Any) -> Any:
    """In blocks along the view's axis, to within one part in 16,000."""
    return UNIT / nearness_of(spot)


SKY = int(spot_of(UNIT / FAR, AIR))
