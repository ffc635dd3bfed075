"""Memory by its address, for the little that a GPU must move in whole words."""

from typing import TYPE_CHECKING, Any, TypeVar

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from simcraft_sim.compiled.records import Array

T = TypeVar("T")


def _address_of(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, arguments[0]).data, cgutils.intp_t)

    return types.intp(array), generate


def _moved_to(_: Any, array: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        moved = context.make_array(array)(context, builder, arguments[0])
        moved.data = builder.inttoptr(arguments[1], moved.data.type)
        return moved._getvalue()

    return array(array, types.intp), generate


def _pointing_to(element: Any) -> Any:
    def pointer(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return types.CPointer(element)(types.intp), generate

    return intrinsic(pointer)


def _on_a_gpu(_: Any) -> Any:
    return types.boolean(), lambda context, builder, *_: cgutils.bool_t(builder.module.triple.startswith("nvptx"))


if TYPE_CHECKING:

    def address_of(array: Any) -> int: ...

    def moved_to(array: T, address: int) -> T:
        """An array of the same shape, which starts there."""

    def bytes_at(address: int) -> Array[int]: ...

    def words_at(address: int) -> Array[Any]:
        """Unsigned, of 64 bits. The address must be a multiple of 8."""

    def on_a_gpu() -> bool: ...
else:
    address_of, moved_to, on_a_gpu = map(intrinsic, (_address_of, _moved_to, _on_a_gpu))
    bytes_at, words_at = _pointing_to(types.uint8), _pointing_to(types.uint64)
