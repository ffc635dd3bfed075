"""An iteration as one CUDA graph. Launching its thousands of small kernels in turn would take longer than they do."""

import contextlib
import gc
from collections.abc import Callable, Iterator

import torch
from torch import Tensor


class Graph:
    """Repeats `work`, which must change its tensors in place and never wait for the GPU. Building this runs it once."""

    def __init__(self, work: Callable[[Tensor], Tensor], random: torch.Generator) -> None:
        self._device = random.device
        with torch.cuda.device(self._device), _tensor_cores():
            self._argument, stream = torch.zeros((), device=self._device), torch.cuda.Stream()
            torch.cuda.synchronize()
            with torch.cuda.stream(stream):
                work(self._argument)  # libraries cannot set themselves up during a capture
            gc.collect()  # nor can an old batch's memory be freed
            self._graph, self._finished = torch.cuda.CUDAGraph(), torch.cuda.Event()
            self._graph.register_generator_state(random)
            with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
                self._result = work(self._argument)

    def __call__(self, argument: float) -> Tensor:
        """Waits for the call before, so the GPU always has work, and the host's clock is never far ahead of it."""
        with torch.cuda.device(self._device):
            self._argument.fill_(argument)
            self._graph.replay()
            result, before, self._finished = self._result.clone(), self._finished, torch.cuda.Event()
            self._finished.record()
        before.synchronize()
        return result


@contextlib.contextmanager
def _tensor_cores() -> Iterator[None]:
    """Products of 32-bit matrices keep 10 bits of each factor. A graph keeps the choice, so no other code sees it."""
    before, torch.backends.cuda.matmul.allow_tf32 = torch.backends.cuda.matmul.allow_tf32, True
    try:
        yield
    finally:
        torch.backends.cuda.matmul.allow_tf32 = before
