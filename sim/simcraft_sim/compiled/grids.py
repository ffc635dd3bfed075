"""What each of a GPU's threads runs: a world, or its share of one."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from simcraft_sim.compiled.addresses import address_of, bytes_at, moved_to, words_at
from simcraft_sim.compiled.kernels import Kernel, inline_rule, is_cacheable, named_for_cache

CREW = 32  # a warp, whose neighbouring pixels are read and written as one


class Grid(NamedTuple):
    thread: Callable[[Any, int, int], None]
    cacheable: bool


@functools.cache
def grid_of(kernel: Kernel, crewed: bool, staged: int | None = None) -> Grid:
    """`staged` is the place among the arrays of one whose rows pass through shared memory.

    A GPU pays as much to store a byte as to store 32, unless neighbouring threads store neighbouring bytes.
    """
    place, after = staged or 0, (staged or 0) + 1

    def alone(arrays: Any, start: int, stop: int) -> None:
        index = start + cuda.grid(1)
        if index < stop:
            kernel(np.uintp(index), *arrays)

    def in_crews(arrays: Any, start: int, stop: int) -> None:
        index = np.uintp(start + cuda.grid(1))
        if index < np.uintp(stop):
            kernel(index // np.uintp(CREW), np.intp(index % np.uintp(CREW)), CREW, *arrays)

    def in_stages(arrays: Any, start: int, stop: int) -> None:
        rows, member, crew = arrays[place], cuda.threadIdx.x + 0, cuda.blockDim.x + 0
        first, stage = start + cuda.blockIdx.x * crew, address_of(cuda.shared.array(0, np.int64))
        offset, size = first * rows.strides[0], min(stop - first, crew) * rows.strides[0]
        _copy(address_of(rows) + offset, stage, size, member, crew)
        cuda.syncthreads()
        if first + member < stop:
            given = arrays[:place] + (moved_to(rows, stage - offset),) + arrays[after:]  # noqa: RUF005 (for Numba)
            kernel(np.uintp(first + member), *given)
        cuda.syncthreads()
        _copy(stage, address_of(rows) + offset, size, member, crew)

    thread = in_crews if crewed else alone if staged is None else in_stages
    return Grid(named_for_cache(thread, kernel), is_cacheable(kernel))


@inline_rule
def _copy(source: int, target: int, size: int, member: int, crew: int) -> None:
    words = 0 if (source | target) & 7 else size >> 3
    for word in range(member, words, crew):
        words_at(target)[word] = words_at(source)[word]
    for byte in range(8 * words + member, size, crew):
        bytes_at(target)[byte] = bytes_at(source)[byte]
