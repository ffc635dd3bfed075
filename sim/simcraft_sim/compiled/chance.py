"""Random numbers that are equal on every device: Wang Yi's wyrand, as a stream or as a function of a counter."""

import math

import numpy as np

from simcraft_sim.compiled.instructions import folded_product
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import U64, Record

# Unsigned throughout, because Numba turns a mix of signed and unsigned 64-bit integers into floats.
STRIDE, _TWIST = np.uint64(0xA0761D6478BD642F), np.uint64(0xE7037ED1A0B428DB)
LEVEL_STREAM, GAME_STREAM, LAG_STREAM, NEXT_EPISODE, PROFILE_STREAM, LOCAL_STREAM = range(6)


class Stream(Record):
    state: U64


@inline_rule
def bits_at(key: np.uint64, counter: int) -> np.uint64:
    """64 random bits that depend on the key and the counter alone."""
    state = key + np.uint64(counter) * STRIDE
    return folded_product(state, state ^ _TWIST)


@inline_rule
def split(seed: np.uint64, purpose: int) -> np.uint64:
    """A key that is unrelated to those of other seeds and purposes."""
    return bits_at(bits_at(seed * STRIDE, 1), purpose)


@inline_rule
def reserve(stream: Stream, words: int) -> np.uint64:
    """A key whose counters from 0 to words - 1 are the stream's next words, to be used or not."""
    key = stream.state
    stream.state = key + np.uint64(words) * STRIDE
    return key


@inline_rule
def bits(stream: Stream) -> np.uint64:
    return bits_at(reserve(stream, 1), 0)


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


@rule
def normal(stream: Stream) -> float:
    """By Box and Muller's method."""
    return math.sqrt(-2 * math.log(1 - uniform(stream))) * math.sin(math.tau * uniform(stream))
