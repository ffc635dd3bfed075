"""From the bytes of pictures to the inputs of a network's first dense layer."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from simcraft.learn.settings import Encoder
from simcraft_sim.errors import InputError

MIDDLE, SPREAD = 112, 64  # of a byte of depth or colour
MOST_DENSE_INPUTS = 1024
MOST_DENSE_WEIGHTS = 1 << 26
MOST_SMALL_PATCHES = 256
FIRST_FILTERS, LATER_FILTERS = 16, 32
NATURE = (32, 8, 4), (64, 4, 2), (64, 3, 1)  # the filters, patch and stride of each convolution in Mnih et al.'s DQN
# Single numbers are picked twice as fast as rows, so planes of this many bytes travel as one number.
WORDS = {4: torch.float32, 8: torch.int64, 16: torch.complex128}


class Planes(nn.Module):
    """A centred plane for each channel of depth or colour, and then one of 0 or 1 for each group of kinds."""

    table: Tensor | None

    def __init__(
        self,
        shape: Sequence[int],
        channels: Sequence[str],
        sights: Sequence[Sequence[int]],
        middle: float = MIDDLE,
        spread: float = SPREAD,
    ) -> None:
        super().__init__()
        self.shape, self._tones = tuple(shape), (middle, spread)
        self.names = [*(name for name in channels if name != "kind"), *map(tuple, sights if "kind" in channels else ())]
        table = _table_of(channels, sights) if "kind" in channels else None
        self.register_buffer("table", table, persistent=False)
        self.count = shape[2] if table is None else table.shape[1]

    def forward(self, rows: Tensor, kind: torch.dtype = torch.float32, spare: int = 0) -> Tensor:
        """Shaped (batch, height, width, planes). `spare` planes of zeros follow those from a table."""
        if self.table is None:
            return _centred(rows, kind, *self._tones).view(len(rows), *self.shape)
        # Both bytes of a pixel make one index, so a single look-up gives all its planes.
        pixels = rows.int() if self.shape[2] == 1 else rows.flatten().clone().view(torch.int16).int() & 0xFFFF
        table = (nn.functional.pad(self.table, (0, spare)) if spare else self.table).to(kind)
        word = WORDS.get(table.shape[1] * kind.itemsize) if rows.is_cpu or rows.is_cuda else None
        table = table.view(word).flatten() if word else table
        return table.index_select(0, pixels.flatten()).view(kind).view(len(rows), *self.shape[:2], self.count + spare)


def _table_of(channels: Sequence[str], sights: Sequence[Sequence[int]]) -> Tensor:
    """The planes of every pixel that there can be."""
    if not sights:
        raise InputError("the task names no sights, so a network could see nothing in its colour map")
    pixels = torch.arange(256 ** len(channels))
    values = {name: pixels >> 8 * place & 0xFF for place, name in enumerate(channels)}
    kinds = values.pop("kind")
    groups = (torch.isin(kinds, torch.tensor(group)).float() for group in sights)
    return torch.stack([*map(_centred, values.values()), *groups], 1)


def _centred(
    tones: Tensor, kind: torch.dtype = torch.float32, middle: float = MIDDLE, spread: float = SPREAD
) -> Tensor:
    return tones.to(kind, copy=True).sub_(middle).mul_(1 / spread)


class PictureEncoder(nn.Module):
    """`dense` passes the planes on. `conv` shrinks them first, by patches that do not overlap; `nature`'s do."""

    def __init__(self, planes: Planes, encoder: Encoder, units: int) -> None:
        super().__init__()
        self.planes, self.convolutions = planes, nn.ModuleList()
        (height, width, _), depth = planes.shape, planes.count
        self.inputs, self.outputs = math.prod(planes.shape), height * width * depth
        if encoder == "dense" or (encoder == "auto" and self.outputs <= MOST_DENSE_INPUTS):
            if self.outputs * units > MOST_DENSE_WEIGHTS:
                raise InputError(
                    f"a dense layer over {width}x{height} pictures has {self.outputs * units:,} weights; "
                    "use --encoder conv"
                )
            return
        first = 4 if height * width <= 16 * MOST_SMALL_PATCHES else 8
        tiling = itertools.chain([(FIRST_FILTERS, first, first)], itertools.repeat((LATER_FILTERS, 2, 2)))
        for filters, patch, stride in NATURE if encoder == "nature" else tiling:
            tall, wide = ((-side % stride + patch - stride + 1) // 2 for side in (height, width))
            convolution = nn.Conv2d(depth, filters, patch, stride, (tall, wide))
            nn.init.kaiming_uniform_(convolution.weight)
            self.convolutions.append(convolution)
            height, width, depth = math.ceil(height / stride), math.ceil(width / stride), filters
            self.outputs = height * width * depth
            if encoder != "nature" and self.outputs <= MOST_DENSE_INPUTS:
                break
        self._tiles = encoder != "nature" and not any(side % first for side in planes.shape[:2])

    def forward(self, rows: Tensor, kind: torch.dtype = torch.float32) -> Tensor:
        layers: list[Any] = list(self.convolutions)
        if layers and kind != torch.float32 and self._tiles:
            features = self._by_patches(layers.pop(0), rows, kind)
        else:
            features = self.planes(rows, kind)
        features = features.permute(0, 3, 1, 2)  # channels stay last in memory
        for layer in layers:
            weight, bias = layer.weight.to(kind), layer.bias.to(kind)
            features = nn.functional.conv2d(features, weight, bias, layer.stride, layer.padding).relu_()
        return features.permute(0, 2, 3, 1).flatten(1)

    def _by_patches(self, layer: Any, rows: Tensor, kind: torch.dtype) -> Tensor:
        """The first convolution as a product of matrices. Pixels are put in order while they are still bytes."""
        (height, width, _), patch = self.planes.shape, layer.stride[0]
        grid = len(rows), height // patch, width // patch
        ordered = rows.unflatten(1, (grid[1], patch, grid[2], -1)).transpose(2, 3).flatten(1)
        spare = 0 if self.planes.table is None else -self.planes.count % 4  # so that a pixel's planes are whole words
        weight = nn.functional.pad(layer.weight.permute(0, 2, 3, 1), (0, spare)).flatten(1)
        planes = self.planes(ordered, kind, spare)
        return nn.functional.linear(planes.view(*grid, -1), weight.to(kind), layer.bias.to(kind)).relu_()
