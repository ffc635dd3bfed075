"""Random numbers that are equal on every device: SplitMix64, as a stream or as a function of a counter."""

import numpy as np

from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import U64, Record

# Unsigned throughout, because Numba turns a mix of signed and unsigned 64-bit integers into floats.
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
LEVEL_STREAM, GAME_STREAM, LAG_STREAM, NEXT_EPISODE = range(4)


class Stream(Record):
    state: U64


@inline_rule
def _mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline_rule
def bits_at(key: np.uint64, counter: int) -> np.uint64:
    """64 random bits that depend on the key and the counter alone."""
    return _mix(key + np.uint64(counter) * GOLDEN)


@inline_rule
def split(seed: np.uint64, purpose: int) -> np.uint64:
    """A key that is unrelated to those of other seeds and purposes."""
    return bits_at(_mix(seed + GOLDEN), purpose)


@inline_rule
def bits(stream: Stream) -> np.uint64:
    stream.state += GOLDEN
    return _mix(stream.state)


@inline_rule
def scaled(random: np.uint64, limit: int) -> int:
    """Random bits as an integer from 0 to limit - 1. Uses the upper half of the bits."""
    return int(np.int64(((random >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


@inline_rule
def fraction(random: np.uint64) -> float:
    """Random bits as a number in [0, 1). Uses the lower half of the bits."""
    return float(np.uint32(random)) * 2.0**-32


@inline_rule
def below(stream: Stream, limit: int) -> int:
    return scaled(bits(stream), limit)


@inline_rule
def uniform(stream: Stream) -> float:
    return fraction(bits(stream))
