"""The arrays that users give and get: NumPy's on the CPU, and PyTorch's on CUDA."""

import importlib.util
import re
from typing import Any

import numpy as np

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
        array = np.asarray(values)
        if array.dtype.kind not in "biuf":
            raise InputError(f"actions must be numbers, not {values!r:.60}")
        return array

    def copy(self, array: Any) -> Any:
        return array.copy()

    def empty_like(self, array: Any) -> Any:
        return np.empty_like(array)

    def to_host(self, values: Any) -> Any:
        return np.asarray(values)


class CudaArrays(HostArrays):
    def __init__(self, name: str) -> None:
        import torch

        self._torch, self._where = torch, torch.device(name)
        if not torch.cuda.is_available() or (self._where.index or 0) >= torch.cuda.device_count():
            raise InputError(f"PyTorch finds no GPU {name!r}; use the device cpu, or install PyTorch's CUDA build")
        if not has_cuda_compiler():
            raise InputError('the GPU needs numba-cuda; run pip install ".[cuda]" in the SimCraft folder')
        from simcraft_sim.compiled.cuda import Cuda

        index = torch.cuda.current_device() if self._where.index is None else self._where.index
        self.device = Cuda(index, lambda: torch.cuda.current_stream(index).cuda_stream)

    def view(self, array: Any) -> Any:
        return self._torch.as_tensor(array, device=self._where)

    convert = view

    def copy(self, array: Any) -> Any:
        return array.clone()

    def empty_like(self, array: Any) -> Any:
        return self._torch.empty_like(array)

    def to_host(self, values: Any) -> Any:
        return self._torch.as_tensor(values).cpu().numpy()


def has_cuda_compiler() -> bool:
    return importlib.util.find_spec("numba_cuda") is not None


def arrays_for(device: object, threads: int | None = None) -> HostArrays:
    if str(device) == "cpu":
        return HostArrays(threads)
    if re.fullmatch(r"cuda(:\d+)?", str(device)):
        return CudaArrays(str(device))
    raise InputError(f"there is no device {str(device)!r}; use cpu or cuda")
