"""A device that compiles each kernel for CUDA, and runs the CUDA pipeline's LLVM code on this processor.

So the types, casts and maths calls are those that a GPU would get. The instructions and the driver are not.
"""

import ctypes
import functools
import re

import llvmlite.binding as llvm
import numba
from numba.cuda.compiler import compile_cuda

from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.cuda import CREW, grid_of

HOPPER = (9, 0)
# Every launch here is of one thread, whose index is the start.
REGISTERS = re.compile(r'call i32 @"llvm\.nvvm\.read\.ptx\.sreg\.\w+\.x"\(\)')
LIBDEVICE = re.compile(r'@"__nv_(floor|sin|log|sqrt|fabs|copysign|fmin|fmax)(f?)"')
SUBSTITUTES = """
define i32 @__nv_isnanf(float %x) { %n = fcmp uno float %x, %x  %r = zext i1 %n to i32  ret i32 %r }
"""


class Emulated(Cpu):
    eager = False

    def __init__(self):
        super().__init__(threads=1)
        self.bound = set()

    def bind(self, kernel, *arrays, crewed=False):
        kinds = numba.types.Tuple(
            [numba.typeof(array).copy(layout="A" if array.dtype.names else "C") for array in arrays]
        )
        signature = kinds, numba.int64, numba.int64
        self.bound.add((kernel, crewed, signature))
        function, _ = _compiled(kernel, crewed, signature)
        words = [word for a in arrays for word in (0, 0, a.size, a.itemsize, a.ctypes.data, *a.shape, *a.strides)]
        call = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_int64] * (len(words) + 3))(function)
        result = ctypes.c_int64()

        def launch(start, stop, _alive=arrays):
            start, stop = (end * (CREW if crewed else 1) for end in (start, stop))
            for index in range(start, stop):
                assert call(ctypes.addressof(result), *words, index, stop) in (0, -2)
            return True

        return launch


@functools.cache
def _compiled(kernel, crewed, signature):
    compiled = compile_cuda(grid_of(kernel, crewed).py_func, numba.types.void, signature, cc=HOPPER)
    whole = llvm.parse_assembly(SUBSTITUTES)
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    for text in compiled.library.llvm_strs:
        text = re.sub(r"^target .*$| ?addrspace\(\d\)", "", text, flags=re.MULTILINE).replace(
            "addrspacecast", "bitcast"
        )
        text = LIBDEVICE.sub(r'@"\1\2"', REGISTERS.sub("add i32 0, 0", text))
        whole.link_in(llvm.parse_assembly(text))
    missing = [f.name for f in whole.functions if f.is_declaration and f.name.startswith("__nv")]
    assert not missing, f"add substitutes for {missing}"
    engine = llvm.create_mcjit_compiler(whole, machine)
    engine.finalize_object()
    return engine.get_function_address(compiled.fndesc.llvm_func_name), engine
