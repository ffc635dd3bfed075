"""Kernels on CPU threads: serial loops over slices of worlds, without the interpreter lock.

Numba's own parallel loops would need OpenMP, which does not survive a fork.
"""

import functools
import os
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from simcraft_sim.compiled import records
from simcraft_sim.compiled.kernels import OPTIONS, Kernel, Launch, is_cacheable, named_for_cache
from simcraft_sim.compiled.pipeline import KernelCompiler
from simcraft_sim.errors import InputError

# A slice is small enough to stay in the cache from one kernel to the next, and large enough to pay for a thread.
SLICE, SLICE_BYTES, FEWEST_IN_A_SLICE = 1024, 400_000, 4


def slice_for(size: int) -> int:
    """How many worlds a thread takes at a time, if each writes this many bytes of frames."""
    return min(max(SLICE_BYTES // max(size, 1), FEWEST_IN_A_SLICE), SLICE)


class Cpu:
    """The host's memory and processors. By default, as many threads as this process has cores."""

    eager = True
    headers = staticmethod(records.headers)

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and not (isinstance(threads, int | np.integer) and threads >= 1):
            raise InputError(f"threads must be a whole number from 1 up, not {threads!r}")
        self.threads = int(threads or numba.config.NUMBA_NUM_THREADS)

    def put(self, array: NDArray[Any]) -> NDArray[Any]:
        return array

    def get(self, array: NDArray[Any]) -> NDArray[Any]:
        return array

    def write(self, target: NDArray[Any], array: NDArray[Any]) -> None:
        target[...] = array

    def bind(self, kernel: Kernel, *arrays: NDArray[Any], crewed: bool = False, rows: Any = None) -> Launch:
        # Records are typed as strided whatever the batch, so that one compile serves every size.
        if not all(array.dtype.names or array.flags.c_contiguous for array in arrays):
            raise InputError("a kernel's arrays must be contiguous; pass a copy of the slice")
        kinds = [_kind(array.dtype, array.ndim, array.flags.writeable) for array in arrays]
        entry_point = _loop(kernel, crewed).compile((numba.types.Tuple(kinds), numba.intp, numba.intp))
        return functools.partial(entry_point, arrays)

    def spread(self, work: Launch, worlds: int, size: int = 0) -> bool:
        length = slice_for(size) if size else SLICE
        if worlds <= length:
            return work(0, worlds)
        starts = iter(range(0, worlds, length))

        def drain() -> list[bool]:
            return [work(start, min(start + length, worlds)) for start in starts]

        helpers = [_pool(os.getpid()).submit(drain) for _ in range(min(self.threads - 1, (worlds - 1) // length))]
        try:
            results = drain()
        finally:
            wait(helpers)
        return any(results + [result for helper in helpers for result in helper.result()])


@functools.cache
def _kind(dtype: np.dtype[Any], dimensions: int, writeable: bool) -> Any:
    """Numba takes milliseconds to type a world, and the stand-in binds kernels for every mission."""
    return numba.types.Array(numba.from_dtype(dtype), dimensions, "A" if dtype.names else "C", readonly=not writeable)


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, because a forked child inherits none of the threads."""
    return ThreadPoolExecutor(os.cpu_count(), "simcraft")


@functools.cache
def _loop(kernel: Kernel, crewed: bool) -> Any:
    def loop(arrays: Any, start: int, stop: int) -> bool:
        if start < 0 or stop > len(arrays[0]):
            raise IndexError("the range of worlds must lie within the batch")
        raised = False
        for index in range(start, stop):
            if crewed:
                raised |= kernel(np.uintp(index), 0, 1, *arrays)
            else:
                raised |= kernel(np.uintp(index), *arrays)
        return raised

    return numba.njit(cache=is_cacheable(kernel), nogil=True, pipeline_class=KernelCompiler, **OPTIONS)(
        named_for_cache(loop, kernel)
    )
