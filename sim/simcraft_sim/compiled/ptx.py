"""From a kernel to a GPU's machine code, which is cached on disk. None of it needs a GPU.

`cuda.jit` offers no choice of what is inlined, where tables lie or how products round. So this calls its private parts,
and is why the project pins numba-cuda's minor version.
"""

import functools
import hashlib
import os
import re
from pathlib import Path
from typing import Any

import numba
import numba_cuda
from cuda.core import Linker, LinkerOptions, ObjectCode
from numba.core.caching import FunctionCache
from numba.cuda import compiler
from numba.cuda.cudadrv import nvvm

from simcraft_sim.compiled.grids import Grid

REGISTERS = 128
ENTRY = "grid"
_CALLED_RULE = re.compile(r'^define linkonce_odr i32 @"_ZN(?!5numba).*\)$', re.MULTILINE)

Capability = tuple[int, int]


def kinds_of(arrays: tuple[Any, ...]) -> Any:
    """Records are typed as strided whatever the batch, so that one compile serves every size."""
    kinds = (
        numba.types.Array(numba.from_dtype(array.dtype), len(array.shape), "A" if array.dtype.names else "C")
        for array in arrays
    )
    return numba.types.Tuple(list(kinds))


def words_of(array: Any, address: int) -> tuple[int, ...]:
    """An array as the machine code's parameters. The first two are for reference counts."""
    return 0, 0, array.size, array.dtype.itemsize, address, *array.shape, *array.strides


@functools.cache
def modules_of(grid: Grid, kinds: Any, capability: Capability) -> list[str]:
    """The LLVM code."""
    compiled = compiler.compile_cuda(grid.thread, numba.types.void, (kinds, numba.int64, numba.int64), cc=capability)
    name = compiled.fndesc.llvm_func_name
    compiler.kernel_fixup(compiled.library.get_function(name), False)
    return [_adjusted(text).replace(f'@"{name}"', f'@"{ENTRY}"') for text in dict.fromkeys(compiled.library.llvm_strs)]


def _adjusted(text: str) -> str:
    # Constant memory serves a warp one address at a time, and each world looks up its own place in a table.
    text = text.replace("addrspace(4)", "addrspace(1)")
    # Left alone, NVVM copies nearly every rule into each caller, and takes minutes over the result.
    return _CALLED_RULE.sub(r"\g<0> noinline", text)


def _assembled(grid: Grid, kinds: Any, capability: Capability) -> bytes:
    """Without fused multiply-adds, which would round otherwise than the CPU does.

    It is optimised again as it is linked, since calls between rules then spill half as many registers.
    """
    version = "".join(map(str, capability))
    code = nvvm.compile_ir(modules_of(grid, kinds, capability), arch=f"compute_{version}", fma=0, gen_lto=None)
    options = LinkerOptions(arch=f"sm_{version}", max_register_count=REGISTERS, link_time_optimization=True, fma=False)
    return bytes(Linker(ObjectCode.from_ltoir(code), options=options).link("cubin").code)


def machine_code(grid: Grid, kinds: Any, capability: Capability) -> bytes:
    if not grid.cacheable:
        return _assembled(grid, kinds, capability)
    key = hashlib.sha256(repr((str(kinds), capability, numba.__version__, numba_cuda.__version__)).encode())
    path = Path(FunctionCache(grid.thread).cache_path, f"{grid.thread.__name__}_{key.hexdigest()[:16]}.cubin")
    if not path.exists():
        unfinished = path.with_suffix(f".{os.getpid()}")  # another process may be reading
        unfinished.write_bytes(_assembled(grid, kinds, capability))
        unfinished.replace(path)
    return path.read_bytes()
