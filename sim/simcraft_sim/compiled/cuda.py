"""Kernels on CUDA: one thread a world."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from simcraft_sim.compiled.kernels import Kernel, Launch, named_for_cache

BLOCK = 64


class Cuda:
    """A GPU. `stream` gives the handle of the stream to launch on, and is asked at every launch."""

    eager = False

    def __init__(self, index: int = 0, stream: Callable[[], int] = lambda: 0) -> None:
        cuda.select_device(index)
        cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False  # the batch size is the user's choice
        self._stream = stream

    def put(self, array: NDArray[Any]) -> Any:
        target = cuda.device_array_like(array)
        self.write(target, array)
        return target

    def get(self, array: Any) -> NDArray[Any]:
        cuda.synchronize()
        host: NDArray[Any] = array.copy_to_host()
        return host

    def write(self, target: Any, array: NDArray[Any]) -> None:
        # The copy runs on the default stream, which other streams need not wait for.
        cuda.synchronize()
        target.copy_to_device(array)
        cuda.synchronize()

    def headers(self, memory: Any, dtype: np.dtype[np.void]) -> Any:
        rows, stride = memory.shape
        return cuda.devicearray.DeviceNDArray(rows, stride, dtype, gpu_data=memory.gpu_data)

    def bind(self, kernel: Kernel, *arrays: Any) -> Launch:
        compiled = grid_of(kernel)

        def launch(start: int, stop: int) -> bool:
            compiled[-(-(stop - start) // BLOCK), BLOCK, cuda.external_stream(self._stream())](arrays, start, stop)
            return True

        compiled[1, 1](arrays, 0, 0)  # compiles now, and touches no world
        return launch

    def spread(self, work: Launch, worlds: int) -> bool:
        return work(0, worlds)


@functools.cache
def grid_of(kernel: Kernel) -> Any:
    """The CUDA kernel that gives each world a thread."""

    def grid(arrays: Any, start: int, stop: int) -> None:
        index = start + cuda.grid(1)
        if index < stop:
            kernel(np.uintp(index), *arrays)

    return cuda.jit(cache=True)(named_for_cache(grid, kernel))
