"""Kernels on CUDA: one thread a world, or for its pixels a crew of them."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from simcraft_sim.compiled.kernels import Kernel, Launch, named_for_cache

BLOCK = 64
CREW = 32  # a warp, whose neighbouring pixels are read and written as one


class Cuda:
    """A GPU. `stream` gives the handle of the stream to launch on, and is asked at every launch."""

    eager = False

    def __init__(self, index: int = 0, stream: Callable[[], int] = lambda: 0) -> None:
        cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False  # the batch size is the user's choice
        # Entered for each call, because the current GPU belongs to a thread and others may change it.
        self._gpu, self._stream = cuda.gpus[index], stream

    def put(self, array: NDArray[Any]) -> Any:
        with self._gpu:
            target = cuda.device_array_like(array)
        self.write(target, array)
        return target

    def get(self, array: Any) -> NDArray[Any]:
        with self._gpu:
            cuda.synchronize()
            host: NDArray[Any] = array.copy_to_host()
        return host

    def write(self, target: Any, array: NDArray[Any]) -> None:
        # The copy runs on the default stream, which other streams need not wait for.
        with self._gpu:
            cuda.synchronize()
            target.copy_to_device(array)
            cuda.synchronize()

    def headers(self, memory: Any, dtype: np.dtype[np.void]) -> Any:
        rows, stride = memory.shape
        return cuda.devicearray.DeviceNDArray(rows, stride, dtype, gpu_data=memory.gpu_data)

    def bind(self, kernel: Kernel, *arrays: Any, crewed: bool = False) -> Launch:
        compiled, crew = grid_of(kernel, crewed), CREW if crewed else 1

        def launch(start: int, stop: int) -> bool:
            if start < 0 or stop > len(arrays[0]):
                raise IndexError("the range of worlds must lie within the batch")
            with self._gpu:
                blocks, stream = (stop - start) * crew // BLOCK + 1, cuda.external_stream(self._stream())
                compiled[blocks, BLOCK, stream](arrays, start * crew, stop * crew)
            return True

        launch(0, 0)  # compiles now, and touches no world
        return launch

    def spread(self, work: Launch, worlds: int, size: int = 0) -> bool:
        return work(0, worlds)


@functools.cache
def grid_of(kernel: Kernel, crewed: bool) -> Any:
    """The CUDA kernel that gives each world a thread, or a crew."""

    def grid(arrays: Any, start: int, stop: int) -> None:
        index = start + cuda.grid(1)
        if index < stop:
            if crewed:
                kernel(np.uintp(index // CREW), index % CREW, CREW, *arrays)
            else:
                kernel(np.uintp(index), *arrays)

    return cuda.jit(cache=True)(named_for_cache(grid, kernel))
