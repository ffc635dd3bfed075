"""Named tensors in safetensors files, which can hold no code."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from simcraft.files import damaged, replace_file
from simcraft_sim.errors import InputError


class MisfitError(Exception):
    """A stored tensor is not what its run describes."""


def write_tensors(tensors: Mapping[str, Tensor], path: Path) -> None:
    replace_file(path, save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}))


def read_tensors(path: Path) -> dict[str, Tensor]:
    if not path.is_file():
        raise InputError(
            f"{path} is missing; restore it from a copy, or if training was interrupted, go on with --resume"
        )
    with blamed_on(path):
        return load(path.read_bytes())


@contextlib.contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, MisfitError) as error:
        raise damaged(path, error) from None
    except KeyError as error:
        raise damaged(path, f"it has no {error.args[0]}") from None


def fill(targets: Mapping[str, Tensor], stored: Mapping[str, Tensor], whole: bool = False) -> None:
    """If `whole`, nothing else may be stored."""
    for name in sorted({*targets, *(stored if whole else ())}):
        if name not in stored or name not in targets or stored[name].shape != targets[name].shape:
            raise MisfitError(f"its {name} does not fit the network in run.json")
        if not stored[name].isfinite().all():
            raise MisfitError(f"its {name} is not finite")
        targets[name].copy_(stored[name])


def named(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Those that were `named` so."""
    return {name.partition(".")[2]: tensor for name, tensor in tensors.items() if name.startswith(f"{prefix}.")}
