"""Rules, the kernels made of them, and what a device must do to run those."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numba
import numpy as np
from numba.extending import is_jitted, overload
from numpy.typing import NDArray

from simcraft_sim.compiled.pipeline import InlineRuleCompiler, RareRuleCompiler, RuleCompiler

F = TypeVar("F", bound=Callable[..., Any])

# Rules allocate nothing and never divide by zero, so they need neither reference counts nor checks.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "forceinline": False}

Kernel = Callable[..., bool]
"""A rule for one world: it takes the world's index and then whole arrays, the first with a row for each world.
It says whether the host must look."""

Launch = Callable[[int, int], bool]
"""Runs a kernel on the worlds from a start to a stop, and says whether it may have returned true for any."""


def in_turn(first: Launch, second: Launch) -> Launch:
    return lambda start, stop: first(start, stop) | second(start, stop)


def rule(function: F) -> F:
    """Make a function callable from kernels, on every device."""
    return _register(function, RuleCompiler)


def inline_rule(function: F) -> F:
    """A rule that is copied into its callers, for hot paths where the call would cost more than the work."""
    return _register(function, InlineRuleCompiler)


def rare_rule(function: F) -> F:
    """A rule that is kept out of its callers, so that their usual path stays short."""
    return _register(function, RareRuleCompiler)


def optional_rule(field: str, otherwise: Callable[..., Any], *, rare: bool = False) -> Callable[[F], F]:
    """A rule for records that have this field. For a first argument that lacks it, `otherwise` is compiled instead,
    so that such a kernel pays nothing for the rule or for any that only it calls."""

    def register(function: F) -> F:
        def choose(record: Any) -> Any:
            return function if field in record.fields else otherwise

        return _register(function, RareRuleCompiler if rare else InlineRuleCompiler, choose)

    return register


def _register(function: F, compiler: type, choose: Callable[[Any], Any] | None = None) -> F:
    def implementation(*arguments: Any) -> Any:
        return choose(arguments[0]) if choose else function

    # Numba takes the most specific target, so CUDA gets the first and the CPU the second.
    inlined = {"forceinline": compiler is InlineRuleCompiler}
    overload(function, OPTIONS | inlined, strict=False, target="generic")(implementation)
    overload(function, OPTIONS | {"pipeline_class": compiler}, strict=False, target="cpu")(implementation)
    return function


class Device(Protocol):
    """Memory, and a way to run kernels on it."""

    eager: bool
    """Whether a launch has finished when it returns."""

    def put(self, array: NDArray[Any]) -> Any:
        """The array in this device's memory."""

    def get(self, array: Any) -> NDArray[Any]:
        """The array in the host's memory, after all launches have finished."""

    def write(self, target: Any, array: NDArray[Any]) -> None:
        """Overwrite an array on this device."""

    def headers(self, memory: Any, dtype: np.dtype[np.void]) -> Any:
        """The start of each row of bytes, seen as a record."""

    def bind(self, kernel: Kernel, *arrays: Any, crewed: bool = False, rows: Any = None) -> Launch:
        """Compile the kernel for these arrays, or load it from the disk cache.

        A `crewed` kernel shares a world's work among threads. After the index it takes its own number, and theirs.
        `rows` is one of the arrays, in which nearly every world fills its own row and touches no other.
        """

    def spread(self, work: Launch, worlds: int, size: int = 0) -> bool:
        """Call `work` on ranges that cover the worlds, at once where that is faster. Says whether any gave true.

        `size` is how many bytes of frames the work writes for each world.
        """


def is_cacheable(kernel: Kernel) -> bool:
    """Not if it calls an ordinary Numba function, as a user's is: there is no telling what that depends on."""
    return not any(map(is_jitted, inspect.getclosurevars(kernel).nonlocals.values()))


def named_for_cache(launcher: F, kernel: Kernel) -> F:
    """Name a launcher after its kernel and every source that could be compiled into it.

    Numba names a cache file after the function, and notices edits only in that function's own file.
    """
    parts: list[Any] = [kernel, *filter(inspect.isfunction, inspect.getclosurevars(kernel).nonlocals.values())]
    folders = sorted({Path(__file__).parents[1], *(Path(inspect.getfile(part)).parent for part in parts)})
    key = [numba.config.BOUNDSCHECK, *(part.__qualname__ for part in parts), *map(_sources_digest, folders)]
    name = f"{launcher.__name__}_{kernel.__name__}_{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"
    launcher.__name__ = launcher.__qualname__ = name
    return launcher


@functools.cache
def _sources_digest(folder: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))).hexdigest()
