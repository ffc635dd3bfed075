"""`java.util.Random`, from which Malmo's decorators draw. These rules also run as plain Python, on a `JavaRandom()`."""

import math
from collections.abc import Iterator
from typing import TypeVar

from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import I64, Record

STATE_MASK, _HALF_MASK = (1 << 48) - 1, (1 << 24) - 1
_MULTIPLIER, _ADDEND = 0x5DEECE66D, 0xB

T = TypeVar("T")


class JavaRandom(Record):
    state: I64


@inline_rule
def set_seed(random: JavaRandom, seed: int) -> None:
    random.state = (seed ^ _MULTIPLIER) & STATE_MASK


@inline_rule
def _next(random: JavaRandom, bits: int) -> int:
    # By halves, so that no product overflows 64 bits.
    low, high = (random.state & _HALF_MASK) * _MULTIPLIER, (random.state >> 24) * _MULTIPLIER
    random.state = (low + ((high & _HALF_MASK) << 24) + _ADDEND) & STATE_MASK
    return random.state >> (48 - bits)


@rule
def next_int(random: JavaRandom, bound: int) -> int:
    """From 0 to bound - 1."""
    bits = _next(random, 31)
    if bound & (bound - 1) == 0:
        return bound * bits >> 31
    while bits - bits % bound + bound > 1 << 31:  # the last, partial run of remainders would favour the low ones
        bits = _next(random, 31)
    return bits % bound


@inline_rule
def next_double(random: JavaRandom) -> float:
    high = _next(random, 26)
    return ((high << 27) + _next(random, 27)) / (1 << 53)


def seeded(seed: int) -> JavaRandom:
    random = JavaRandom()
    set_seed(random, seed)
    return random


def next_float(random: JavaRandom) -> float:
    return _next(random, 24) / (1 << 24)


def next_gaussians(random: JavaRandom) -> tuple[float, float]:
    """Java makes two at a time, and keeps the second for the next call."""
    while True:
        first, second = 2 * next_double(random) - 1, 2 * next_double(random) - 1
        if 0 < (square := first * first + second * second) < 1:
            scale = math.sqrt(-2 * math.log(square) / square)
            return first * scale, second * scale


def dealt(random: JavaRandom, deck: list[T]) -> Iterator[T]:
    """Shuffles it as Malmo's decorators do, but only as far as it is taken."""
    for index in range(len(deck)):
        other = index + next_int(random, len(deck) - index)
        deck[index], deck[other] = deck[other], deck[index]
        yield deck[index]
