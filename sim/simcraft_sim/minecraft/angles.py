"""Yaw and pitch, in degrees. Yaw 0 faces +z and 90 faces -x, and a positive pitch looks down."""

import math

import numpy as np

from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.boxes import Point, floor

f32 = np.float32

# The game's table of 65,536 sines is too large for a GPU's constants, so each is put together from two of these.
_COARSE, _FINE = np.arange(256) * math.tau / 256, np.arange(256) * math.tau / 65536
_TABLE = np.stack([np.sin(_COARSE), np.cos(_COARSE), np.sin(_FINE), np.cos(_FINE)], 1)
# Abramowitz and Stegun's 4.4.49, highest power first. It is good to 2e-8, and the game's own is coarser.
_ARCTANGENT = np.array(
    [0.0028662257, -0.0161657367, 0.0429096138, -0.07528964, 0.1065626393, -0.1420889944, 0.1999355085, -0.3333314528]
)


@inline_rule
def sine_and_cosine(degrees: float) -> tuple[float, float]:
    """The values in the game's table."""
    turns = f32(degrees) * f32(0.017453292) * f32(10430.378)
    return _sine(int(turns)), _sine(int(turns + f32(16384)))


@inline_rule
def _sine(index: int) -> float:
    coarse, fine = np.uintp(index >> 8 & 255), np.uintp(index & 255)
    return float(f32(_TABLE[coarse, 0] * _TABLE[fine, 3] + _TABLE[coarse, 1] * _TABLE[fine, 2]))


@rule
def look_vector(yaw: float, pitch: float) -> Point:
    sine, cosine = sine_and_cosine(yaw)
    down, level = sine_and_cosine(pitch)
    return np.float64(-sine * level), np.float64(-down), np.float64(cosine * level)


@inline_rule
def angle_of(rise: float, run: float) -> float:
    """`atan2` in degrees, at a fraction of its cost."""
    ratio = min(abs(rise), abs(run)) / max(abs(rise), abs(run), 1e-300)
    square, low, high = ratio * ratio, 0.0, 0.0
    for term in range(4):  # in two halves, which the processor works on at once
        high, low = (high + _ARCTANGENT[term]) * square, (low + _ARCTANGENT[4 + term]) * square
    angle = (1 + low + high * (square * square) * (square * square)) * ratio * (180 / math.pi)
    angle = 90 - angle if abs(rise) > abs(run) else angle
    return math.copysign(180 - angle if run < 0 else angle, rise)


@inline_rule
def yaw_towards(dx: float, dz: float) -> float:
    return angle_of(-dx, dz)


@inline_rule
def wrapped(degrees: float) -> float:
    """The same angle, from -180 up to 180."""
    return degrees - 360 * floor(degrees * (1 / 360) + 0.5)
