"""The processes that `torchrun` starts for one run. Rank 0 leads: it alone reads and writes the run's folder.

A process that was started by itself is a group of one, in which nothing here does any work.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from simcraft_sim.errors import RunError

if TYPE_CHECKING:
    from torch import Tensor

T = TypeVar("T")

_LAUNCHED = "TORCHELASTIC_RUN_ID" in os.environ
RANK, LOCAL_RANK = (int(os.environ[name]) if _LAUNCHED else 0 for name in ("RANK", "LOCAL_RANK"))
COUNT, LOCAL_COUNT = (int(os.environ[name]) if _LAUNCHED else 1 for name in ("WORLD_SIZE", "LOCAL_WORLD_SIZE"))
LEADS = RANK == 0


@contextlib.contextmanager
def joined(device: str) -> Iterator[None]:
    if COUNT == 1:
        yield
        return
    import torch

    if on_cuda := device.startswith("cuda"):
        torch.cuda.set_device(device)
    # Gloo's threads spin while they wait for ours. If they may push it off its core, a message takes 4 ms.
    if hasattr(os, "SCHED_BATCH"):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    torch.distributed.init_process_group("cpu:gloo,cuda:nccl" if on_cuda else "gloo")
    try:
        yield
    finally:
        torch.distributed.destroy_process_group()


@contextlib.contextmanager
def _together() -> Iterator[Any]:
    import torch

    try:
        yield torch.distributed
    except RuntimeError as error:
        raise RunError(f"rank {RANK} has lost touch with the others") from error


def summed(tensor: "Tensor") -> "Tensor":
    """In place."""
    if COUNT > 1:
        with _together() as group:
            group.all_reduce(tensor)
    return tensor


def averaged(tensors: "Sequence[Tensor]") -> "list[Tensor]":
    """They travel as one message, since a small one costs as much as a large."""
    if COUNT == 1:
        return list(tensors)
    import torch

    parts = (
        summed(torch.cat([each.flatten() for each in tensors])).div_(COUNT).split([each.numel() for each in tensors])
    )
    return [part.view_as(each) for part, each in zip(parts, tensors, strict=True)]


def leaders(make: Callable[[], T]) -> T:
    """What the leader makes, on every rank."""
    made: list[Any] = [make() if LEADS else None]
    if COUNT > 1:
        with _together() as group:
            group.broadcast_object_list(made)
    result: T = made[0]
    return result


def gathered(own: T) -> list[T]:
    """Each rank's, in order."""
    everyones = [own] * COUNT
    if COUNT > 1:
        with _together() as group:
            group.all_gather_object(everyones, own)
    return everyones
