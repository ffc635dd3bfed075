"""PyTorch's fused Adam, with gradient clipping. Building `torch.optim.Adam` would add over a second to every start."""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from simcraft.learn import ranks


class Adam:
    def __init__(self, network: nn.Module, max_grad_norm: float, momentum: float = 0.9) -> None:
        self.parameters: list[Tensor] = list(network.parameters())
        self.max_grad_norm, self.momentum = max_grad_norm, momentum
        self.means = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.counts = [parameter.new_zeros(()) for parameter in self.parameters]

    def descend(self, loss: Tensor, step_size: float | Tensor) -> None:
        # A convolution's gradient can be channels last, and the fused step pairs numbers by their place in memory.
        gradients = ranks.averaged([gradient.contiguous() for gradient in torch.autograd.grad(loss, self.parameters)])
        with torch.no_grad():
            excess = (torch.nn.utils.get_total_norm(gradients) / self.max_grad_norm).clamp(min=1)
            if excess.is_mps:  # whose fused step does not scale gradients
                gradients = [gradient / excess for gradient in gradients]
            adam(
                self.parameters,
                gradients,
                self.means,
                self.squares,
                [],
                self.counts,
                fused=True,
                grad_scale=None if excess.is_mps else excess,
                lr=step_size,
                beta1=self.momentum,
                beta2=0.99,
                eps=1e-8,
                weight_decay=0.0,
                amsgrad=False,
                maximize=False,
            )

    def state(self) -> dict[str, Tensor]:
        groups = {"mean": self.means, "square": self.squares, "count": self.counts}
        return {f"adam.{name}.{index}": each for name, group in groups.items() for index, each in enumerate(group)}
