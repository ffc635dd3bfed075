"""Bit counting, which Numba's own helper offers on the CPU only."""

from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _lowest_bit(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return (types.int64(word), generate) if word.bitwidth == 64 else None


if TYPE_CHECKING:

    def lowest_bit(word: Any) -> int:
        """The position of the lowest bit that is set in a 64-bit word."""
else:
    lowest_bit = intrinsic(_lowest_bit)
