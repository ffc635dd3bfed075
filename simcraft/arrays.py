"""The arrays that users give and get: NumPy's on the CPU, and PyTorch's on CUDA."""

import importlib.util
import logging
import os
import re
from typing import Any

import numpy as np

from simcraft_sim.capacity import MAX_BYTES
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import Device
from simcraft_sim.errors import InputError


class HostArrays:
    def __init__(self, threads: int | None = None) -> None:
        self.device: Device = Cpu(threads)

    def view(self, array: Any) -> Any:
        """An array on the device, as the user's type, sharing its memory."""
        return array

    def convert(self, values: Any) -> Any:
        try:
            return self._numbers(values.detach() if hasattr(values, "detach") else values)
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"expected an array of numbers, not {values!r:.60}: {error}") from None

    def _numbers(self, values: Any) -> Any:
        array = np.asarray(values)
        if array.dtype.kind not in "biuf":
            raise TypeError(f"its type is {array.dtype}")
        return array

    def copy(self, array: Any) -> Any:
        return array.copy()

    def empty_like(self, array: Any) -> Any:
        return np.empty_like(array)

    def to_host(self, values: Any) -> Any:
        return np.asarray(values)


_HOST = HostArrays(1)


class CudaArrays(HostArrays):
    def __init__(self, name: str) -> None:
        import torch

        self._torch, self._where = torch, torch.device(name)
        from simcraft_sim.compiled.cuda import Cuda

        index = torch.cuda.current_device() if self._where.index is None else self._where.index
        self.device = Cuda(index, lambda: torch.cuda.current_stream(index).cuda_stream)

    def view(self, array: Any) -> Any:
        return self._torch.as_tensor(array, device=self._where)

    def _numbers(self, values: Any) -> Any:
        return self.view(values)

    def copy(self, array: Any) -> Any:
        return array.clone()

    def empty_like(self, array: Any) -> Any:
        return self._torch.empty_like(array)

    def to_host(self, values: Any) -> Any:
        return self._torch.as_tensor(values).cpu().numpy()


def shaped(actions: Any, shape: tuple[int, ...]) -> Any:
    """Continuous actions on the host, checked here because assigning them would broadcast a wrong shape."""
    array = _HOST.convert(actions)
    if array.shape != shape:
        raise InputError(f"expected actions of shape {shape}, not {array.shape}")
    return array


def keep_freed_memory() -> None:
    """Freeing one large block teaches glibc to keep what is freed, in place of faulting it in again at every step."""
    np.empty(30 << 20, np.uint8)


def check_device(device: object, simulating: bool = True) -> str:
    """The name of a device that PyTorch has and, if it is to simulate, that Numba has too."""
    name = str(device)
    if name == "cpu":
        return name
    if name == "mps" and simulating:
        raise InputError("mps runs only networks; simulate on cpu or cuda")
    if not re.fullmatch(r"mps|cuda(:\d{1,2})?", name):
        raise InputError(f"there is no device {name!r}; use cpu or cuda, or mps for a network")
    import torch

    if name == "mps":
        if not torch.backends.mps.is_available():
            raise InputError("PyTorch finds no Apple GPU for 'mps'; use the device cpu")
        return name
    if (torch.device(name).index or 0) >= torch.cuda.device_count():
        raise InputError(f"PyTorch finds no GPU for {name!r}; use the device cpu, or install PyTorch's CUDA build")
    if simulating and not importlib.util.find_spec("numba_cuda"):
        raise InputError('the GPU needs numba-cuda; run pip install ".[cuda]" in the SimCraft folder')
    return name


def device_for(choice: str, simulating: bool = True) -> str:
    """The device chosen for a learner. `auto` is never mps, where copying small batches may cost more than it saves."""
    if choice != "auto":
        return check_device(choice, simulating and choice != "mps")
    import torch

    if not torch.cuda.is_available():
        return "cpu"
    try:
        return check_device("cuda", simulating)
    except InputError as error:
        logging.getLogger("simcraft").warning("Using the CPU: %s.", error)
        return "cpu"


def memory_of(device: str) -> int:
    """In bytes. An Apple GPU shares the host's."""
    if device.startswith("cuda"):
        import torch

        return int(torch.cuda.get_device_properties(device).total_memory)
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else MAX_BYTES


def arrays_for(device: object, threads: int | None = None) -> HostArrays:
    name = check_device(device)
    return HostArrays(threads) if name == "cpu" else CudaArrays(name)
