"""State as plain records, whose arrays are sized at run time without a new compile.

A record is a fixed header followed by its arrays, and a `Span` in the header says where each lies. So a rule
takes a whole world as one pointer, a world's bytes are contiguous, and copying them copies the world.
"""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Protocol, Self, TypeVar, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

if TYPE_CHECKING:
    from simcraft_sim.compiled.kernels import Device

Bool = Annotated[bool, np.bool_]
U8 = Annotated[int, np.uint8]
U16 = Annotated[int, np.uint16]
I16 = Annotated[int, np.int16]
I32 = Annotated[int, np.int32]
I64 = Annotated[int, np.int64]
U64 = Annotated[np.uint64, np.uint64]
F32 = Annotated[float, np.float32]
F64 = Annotated[float, np.float64]

T = TypeVar("T")
ALIGNMENT = 8


class Array(Protocol[T]):
    """A one-dimensional array, as compiled code uses it."""

    def __getitem__(self, index: Any) -> T: ...
    def __setitem__(self, index: Any, value: T) -> None: ...
    def __len__(self) -> int: ...


class Span(Generic[T]):
    """A field that holds an array. `items` gives the array."""


class Record:
    """Annotated fields become a NumPy structured type. Compiled code gets its elements, not instances."""

    dtype: ClassVar[np.dtype[np.void]]
    spans: ClassVar[dict[str, np.dtype[Any]]]

    read_only: ClassVar[bool]
    """A promise that no kernel writes it, which lets the compiler keep its fields in registers."""

    def __init_subclass__(cls, read_only: bool = False) -> None:
        cls.read_only = read_only
        hints = {name: hint for base in cls.__mro__[-3::-1] for name, hint in base.__annotations__.items()}
        cls.dtype = np.dtype([(name, _dtype(hint)) for name, hint in hints.items()], align=True)
        cls.spans = {name: _dtype(get_args(hint)[0]) for name, hint in hints.items() if _is_span(hint)}


def _is_span(hint: Any) -> bool:
    origin: Any = get_origin(hint)
    return origin is Span


def _dtype(hint: Any) -> np.dtype[Any]:
    if _is_span(hint):
        # The empty field takes no room, and tells `items` the type of the elements.
        fields = [("offset", np.int32), ("count", np.int32), ("element", _dtype(get_args(hint)[0]), (0,))]
        return np.dtype(fields, align=True)
    dtype: np.dtype[Any] = np.dtype(hint.__metadata__[0]) if hasattr(hint, "__metadata__") else hint.dtype
    return dtype


def _items(_: Any, span: Any) -> Any:
    array_type = types.Array(span.typeof("element").dtype, 1, "C")

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        header = builder.bitcast(arguments[0], ir.IntType(32).as_pointer())
        fields = [builder.load(cgutils.gep(builder, header, index)) for index in (0, 1)]
        for field in fields:
            field.set_metadata("invariant.load", builder.module.add_metadata([]))  # so it is read once, and kept
        offset, count = (builder.zext(field, cgutils.intp_t) for field in fields)
        start = builder.gep(builder.bitcast(header, cgutils.voidptr_t), [offset])
        size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(array_type.dtype)))
        array = context.make_array(array_type)(context, builder)
        data = builder.bitcast(start, array.data.type)
        context.populate_array(array, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return array_type(span), generate


if TYPE_CHECKING:

    def items(span: Span[T]) -> Array[T]: ...
else:
    items = intrinsic(_items)


def _aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


class Table:
    """Rows of one kind of record, zeroed. Keywords give the length of each span, which is otherwise empty."""

    def __init__(self, record: type[Record], rows: int, /, **lengths: int) -> None:
        header: Any = record.dtype.fields
        fields = dict(header)
        size = _aligned(record.dtype.itemsize)
        # Short arrays come first, where they share the header's cache lines.
        for name, element in sorted(record.spans.items(), key=lambda span: lengths.get(span[0], 0) * span[1].itemsize):
            fields[name] = (np.dtype((element, (lengths.get(name, 0),))), size)
            size += _aligned(fields[name][0].itemsize)
        formats, offsets = zip(*fields.values(), strict=True)
        self.record, self.lengths = record, lengths
        self.device: Device | None = None
        self.memory: Any = np.zeros((rows, size // ALIGNMENT), np.int64).view(np.uint8)
        self._whole = np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size})
        for name, length in lengths.items():
            self.records[name]["offset"] = fields[name][1] - header[name][1]
            self.records[name]["count"] = length

    @classmethod
    def of(cls, record: type[Record], /, **values: Any) -> Self:
        """One row that holds these values."""
        table = cls(record, 1, **{name: len(values[name]) for name in record.spans if name in values})
        for name, value in values.items():
            table[name][0] = np.asarray(value, table[name].dtype)
        return table

    @classmethod
    def stacked(cls, tables: "Sequence[Table]") -> Self:
        """The first row of each. Compiled code sees each row's spans at their own lengths."""
        record = tables[0].record
        lengths = {name: max(table.lengths.get(name, 0) for table in tables) for name in record.spans}
        stack = cls(record, len(tables), **lengths)
        for index, table in enumerate(tables):
            row, source = stack[index], table[0]
            for name in record.dtype.names or ():
                if name in record.spans:
                    row[name][: len(source[name])] = source[name]
                    stack.records[name]["count"][index] = len(source[name])
                else:
                    row[name] = source[name]
        return stack

    def to(self, device: "Device") -> Self:
        """The same rows in a device's memory."""
        moved = copy.copy(self)
        moved.memory, moved.device = device.put(self.memory), device
        return moved

    def copy_to_host(self) -> Self:
        copied = copy.copy(self)
        copied.memory, copied.device = self._host_memory().copy(), None
        return copied

    @property
    def records(self) -> Any:
        """The rows' headers, which is what a kernel takes."""
        if self.device is not None:
            return self.device.headers(self.memory, self.record.dtype)
        return headers(self.memory, self.record.dtype)

    def __getitem__(self, key: int | slice | str) -> Any:
        """Rows, or one field of every row: a live view on the CPU, a copy from any other device."""
        return self._host_memory().view(self._whole)[:, 0][key]

    def _host_memory(self) -> Any:
        return self.memory if self.device is None else self.device.get(self.memory)

    def __len__(self) -> int:
        return len(self.memory)


def headers(memory: NDArray[np.uint8], dtype: np.dtype[np.void]) -> NDArray[np.void]:
    """The start of each row of bytes, seen as a record."""
    return np.ndarray(len(memory), dtype, memory, strides=(memory.shape[1],))
