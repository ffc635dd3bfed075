"""Eight bytes at a time, as one word. The compiler merges the bytes' loads and stores where the device allows."""

import numpy as np

from simcraft_sim.compiled.addresses import address_of, on_a_gpu, words_at
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import Array

_ONES = np.uint64(0x0101010101010101)
_LOW_BITS = np.uint64(0x7F7F7F7F7F7F7F7F)


@inline_rule
def read_octet(array: Array[int], start: int) -> np.uint64:
    if on_a_gpu():  # which cannot load across a word's edge
        address = address_of(array) + start
        shift = np.uint64(8 * (address & 7))
        low, high = words_at(address & ~7)[0], words_at(address + 7 & ~7)[0]
        return np.uint64(low >> shift | high << np.uint64(1) << np.uint64(63) - shift)
    octet = np.uint64(0)
    for place in range(8):
        octet |= np.uint64(array[np.uintp(start + place)]) << np.uint64(8 * place)
    return octet


@inline_rule
def write_octet(array: Array[int], start: int, octet: np.uint64) -> None:
    for place in range(8):
        array[np.uintp(start + place)] = int(octet >> np.uint64(8 * place))


@inline_rule
def matching(octet: np.uint64, byte: int) -> np.uint64:
    """1 in each place that holds this byte, and 0 in the others."""
    different = octet ^ _ONES * np.uint64(byte)
    return ~(((different & _LOW_BITS) + _LOW_BITS) | different) >> np.uint64(7) & _ONES
