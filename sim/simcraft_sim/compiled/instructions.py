"""Single instructions that Numba does not offer on both the CPU and CUDA."""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from simcraft_sim.compiled.records import Record, Span


def _lowest_bit(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return (types.int64(word), generate) if word.bitwidth == 64 else None


def _folded_product(_: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        narrow, wide = ir.IntType(64), ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), narrow)

    return types.uint64(types.uint64, types.uint64), generate


def _prefetch(_: Any, record: Any, offset: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if builder.module.triple.startswith("nvptx"):
            return  # a GPU hides the wait by running other threads
        word, start = ir.IntType(32), builder.gep(builder.bitcast(arguments[0], cgutils.voidptr_t), [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [start.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(0, size.literal_value, 64):
            builder.call(function, [builder.gep(start, [word(line)]), word(0), word(3), word(1)])

    return (types.void(record, types.int64, size), generate) if hasattr(size, "literal_value") else None


if TYPE_CHECKING:

    def prefetch(record: Record | Span[Any], offset: int, size: int) -> None:
        """Start loading this many bytes, a constant, from an offset in a record. They need not all exist."""

    def folded_product(left: np.uint64, right: np.uint64) -> np.uint64:
        """The two halves of a 128-bit product, combined by exclusive or."""

    def lowest_bit(word: Any) -> int:
        """The position of the lowest bit that is set in a 64-bit word."""
else:
    prefetch = intrinsic(_prefetch)
    folded_product = intrinsic(_folded_product)
    lowest_bit = intrinsic(_lowest_bit)
