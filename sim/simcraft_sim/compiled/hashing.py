"""Sets of non-zero integers in a plain array, by open addressing."""

import numpy as np

from simcraft_sim.compiled.chance import scaled
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import Array

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


def slots_for(keys: int) -> int:
    """The length of an array that holds this many keys. One slot always stays empty, which ends every search."""
    return 2 * keys + 1


@rule
def find_slot(slots: Array[int], key: int) -> int:
    """The slot that holds the key, or else the empty one where it belongs."""
    slot = scaled(np.uint64(key) * GOLDEN, len(slots))
    while slots[slot] != key and slots[slot] != 0:
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot
