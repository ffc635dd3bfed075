"""The painter's innermost step, on eight pixels at once. Loops this short are beyond LLVM's own vectoriser."""

from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from simcraft_sim.camera.projection import Ramp
from simcraft_sim.camera.spots import DROPPED_BITS, SURFACE
from simcraft_sim.compiled.records import Array

LANES = 8
_WORD, _FLOAT = ir.IntType(32), ir.FloatType()
_WORDS, _FLOATS = ir.VectorType(_WORD, LANES), ir.VectorType(_FLOAT, LANES)


def _cover(_: Any, view: Any, at: Any, column: Any, row: Any, ramps: Any, surface: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def spread(value: Any) -> Any:
            vector = ir.VectorType(value.type, LANES)(ir.Undefined)
            return builder.shuffle_vector(builder.insert_element(vector, value, _WORD(0)), vector, _WORDS(0))

        def call(name: str, *vectors: Any) -> Any:
            kind = ir.FunctionType(vectors[0].type, [vector.type for vector in vectors])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)

        def value_of(ramp: Any) -> Any:
            across, down, first = (
                spread(builder.fptrunc(term, _FLOAT)) for term in cgutils.unpack_tuple(builder, ramp)
            )
            on_top_row = call("llvm.fmuladd.v8f32", across, columns, first)
            return builder.bitcast(call("llvm.fmuladd.v8f32", down, spread(row), on_top_row), _WORDS)

        view, at, column, row, ramps, surface = arguments
        columns = builder.fadd(spread(column), _FLOATS([float(lane) for lane in range(LANES)]))
        nearness, outside, *others = map(value_of, cgutils.unpack_tuple(builder, ramps))
        for other in others:
            outside = builder.or_(outside, other)
        spots = builder.and_(builder.shl(nearness, _WORDS(DROPPED_BITS)), _WORDS(~SURFACE))
        spots = builder.or_(builder.or_(spots, spread(surface)), builder.and_(outside, _WORDS(-1 << 31)))
        start = builder.gep(context.make_array(signature.args[0])(context, builder, view).data, [at])
        target = builder.bitcast(start, _WORDS.as_pointer())
        builder.store(call("llvm.smax.v8i32", builder.load(target, align=4, typ=_WORDS), spots), target, align=4)

    return types.void(view, types.intp, types.float32, types.float32, ramps, types.int32), generate


if TYPE_CHECKING:

    def cover(view: Array[int], at: int, column: float, row: float, ramps: tuple[Ramp, ...], surface: int) -> None:
        """For the pixels from `at` on, which is this column and row: where no other ramp is negative, take the spot
        whose nearness is the first ramp, if it hides what is there."""

else:
    cover = intrinsic(_cover)
