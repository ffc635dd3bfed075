"""Kernels on CUDA: one thread a world, or for its pixels a crew of them."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from cuda.bindings import driver
from numba import cuda
from numpy.typing import NDArray

from simcraft_sim.compiled.grids import CREW, Grid, grid_of
from simcraft_sim.compiled.kernels import Kernel, Launch
from simcraft_sim.compiled.ptx import ENTRY, kinds_of, machine_code, words_of
from simcraft_sim.errors import RunError

BLOCK = 64
SHARED_BYTES = 48 << 10  # what every GPU gives a block


class Cuda:
    """A GPU. `stream` gives the handle of the stream to launch on, and is asked at every launch."""

    eager = False

    def __init__(self, index: int = 0, stream: Callable[[], int] = lambda: 0) -> None:
        # Entered for each call, because the current GPU belongs to a thread and others may change it.
        self._gpu, self._index, self._stream = cuda.gpus[index], index, stream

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

    def bind(self, kernel: Kernel, *arrays: Any, crewed: bool = False, rows: Any = None) -> Launch:
        staged, crew = stage_for(arrays, rows), CREW if crewed else 1
        run = self._load(grid_of(kernel, crewed, staged), arrays, 0 if staged is None else BLOCK * rows.strides[0])

        def launch(start: int, stop: int) -> bool:
            if start < 0 or stop > len(arrays[0]):
                raise IndexError("the range of worlds must lie within the batch")
            if start < stop:
                run(math.ceil((stop - start) * crew / BLOCK), start * crew, stop * crew)
            return True

        return launch

    def spread(self, work: Launch, worlds: int, size: int = 0) -> bool:
        return work(0, worlds)

    def _load(self, grid: Grid, arrays: tuple[Any, ...], shared: int) -> Callable[[int, int, int], None]:
        """The parameters are laid out once. Numba's launcher would look at every array again at each launch."""
        context, function = _function(self._index, grid, kinds_of(arrays))
        addresses = (array.__cuda_array_interface__["data"][0] for array in arrays)
        words = np.array([word for pair in zip(arrays, addresses, strict=True) for word in words_of(*pair)] + [0, 0])
        pointers = words.ctypes.data + words.itemsize * np.arange(len(words))

        def run(blocks: int, start: int, stop: int) -> None:
            words[-2:], stream = (start, stop), self._stream()
            _checked(driver.cuCtxPushCurrent(context))
            result = driver.cuLaunchKernel(function, blocks, 1, 1, BLOCK, 1, 1, shared, stream, pointers.ctypes.data, 0)
            driver.cuCtxPopCurrent()
            _checked(result)

        return run


def stage_for(arrays: tuple[Any, ...], rows: Any) -> int | None:
    """The place of `rows` among the arrays, if a block's fit in shared memory."""
    fits = rows is not None and rows.size and BLOCK * rows.strides[0] <= SHARED_BYTES
    return [array is rows for array in arrays].index(True) if fits else None


@functools.cache
def _function(index: int, grid: Grid, kinds: Any) -> tuple[Any, Any]:
    """The GPU's context, and the kernel as loaded into it."""
    with cuda.gpus[index]:
        code = machine_code(grid, kinds, tuple(cuda.get_current_device().compute_capability))
        module = _checked(driver.cuModuleLoadData(code))
        return _checked(driver.cuCtxGetCurrent()), _checked(driver.cuModuleGetFunction(module, ENTRY.encode()))


def _checked(result: tuple[Any, ...]) -> Any:
    """The driver gives a status, and then the value if there is one."""
    if result[0] != driver.CUresult.CUDA_SUCCESS:
        raise RunError(f"the GPU failed with {result[0].name}; start again, or use the device cpu")
    return result[-1]
