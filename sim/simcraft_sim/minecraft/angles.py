"""Yaw and pitch, in degrees. Yaw 0 faces +z and 90 faces -x, and a positive pitch looks down."""

import math

import numpy as np

from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.boxes import Point, floor

f32 = np.float32


@rule
def sine_and_cosine(degrees: float) -> tuple[float, float]:
    """The values in the game's table of 65,536 sines."""
    turns = f32(degrees) * f32(0.017453292) * f32(10430.378)
    sine, cosine = int(turns) & 0xFFFF, int(turns + f32(16384)) & 0xFFFF
    return float(f32(math.sin(sine * math.tau / 65536))), float(f32(math.sin(cosine * math.tau / 65536)))


@rule
def look_vector(yaw: float, pitch: float) -> Point:
    sine, cosine = sine_and_cosine(yaw)
    down, level = sine_and_cosine(pitch)
    return np.float64(-sine * level), np.float64(-down), np.float64(cosine * level)


@inline_rule
def yaw_towards(dx: float, dz: float) -> float:
    return math.atan2(-dx, dz) * (180 / math.pi)


@inline_rule
def wrapped(degrees: float) -> float:
    """The same angle, from -180 up to 180."""
    return degrees - 360 * floor(degrees / 360 + 0.5)
