"""A pretended Apple GPU. Its tensors compute on the CPU, but refuse float64, NumPy and the company of the host's."""

import torch
from torch.utils import _pytree as tree
from torch.utils._python_dispatch import TorchDispatchMode

aten = torch.ops.aten
DEVICE = torch.device("meta")  # the only other one that every build can name


class Elsewhere(torch.Tensor):
    is_mps, is_meta = True, False

    @staticmethod
    def __new__(cls, held):
        assert held.dtype not in (torch.float64, torch.complex128)
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset(), "dtype": held.dtype}
        self = torch.Tensor._make_wrapper_subclass(cls, held.shape, device=DEVICE, **layout)
        self.held = held
        return self

    def tolist(self):
        return self.held.tolist()

    @classmethod
    def __torch_dispatch__(cls, *_):
        raise NotImplementedError("only within PretendedGpu")


class PretendedGpu(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        tensors = [each for each in tree.tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        there = any(isinstance(each, Elsewhere) for each in tensors)
        if there and operator is not aten.copy_.default:
            assert all(isinstance(each, Elsewhere) or not each.ndim for each in tensors), f"{operator} mixes devices"
        if there and operator is aten._fused_adam_.default:
            kwargs.pop("grad_scale", None)  # as Apple's ignores it
        if kwargs.get("device"):
            there, kwargs["device"] = kwargs["device"] == DEVICE, torch.device("cpu")
        held, named = tree.tree_map_only(Elsewhere, lambda each: each.held, (args, kwargs))
        result = operator(*held, **named)
        if held and result is held[0]:
            return args[0]
        return tree.tree_map_only(torch.Tensor, Elsewhere, result) if there else result
