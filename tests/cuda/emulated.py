"""A device that compiles each kernel for CUDA, and runs the CUDA pipeline's LLVM code on this processor.

So the types, casts and maths calls are those that a GPU would get. The instructions and the driver are not.
"""

import ctypes
import functools
import re

import llvmlite.binding as llvm

from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.cuda import SHARED_BYTES, stage_for
from simcraft_sim.compiled.grids import CREW, grid_of
from simcraft_sim.compiled.ptx import ENTRY, kinds_of, modules_of, words_of

HOPPER = (9, 0)
# Every launch here is of one block of one thread, whose index is the start.
FOR_THE_CPU = {
    r"^target .*$| ?addrspace\(\d\)": "",
    "addrspacecast": "bitcast",
    r'call i32 @"llvm\.nvvm\.read\.ptx\.sreg\.ntid\.\w"\(\)': "add i32 0, 1",
    r'call i32 @"llvm\.nvvm\.read\.ptx\.sreg\.\w+\.\w"\(\)|call i32 asm .*dynamic_smem_size.*': "add i32 0, 0",
    r'call void @"llvm\.nvvm\.barrier0"\(\)': "",
    r'(@"_cudapy_smem\w*") = external global \[0 x i64\]': rf"\1 = internal global [{SHARED_BYTES} x i8] undef",
    r'@"__nv_(floor|sin|log|sqrt|fabs|copysign|fmin|fmax)(f?)"': r'@"\1\2"',
}
SUBSTITUTES = """
define i32 @__nv_isnanf(float %x) { %n = fcmp uno float %x, %x  %r = zext i1 %n to i32  ret i32 %r }
"""


class Emulated(Cpu):
    eager = False

    def __init__(self):
        super().__init__(threads=1)
        self.bound = set()

    def bind(self, kernel, *arrays, crewed=False, rows=None):
        grid, kinds = grid_of(kernel, crewed, stage_for(arrays, rows)), kinds_of(arrays)
        self.bound.add((kernel.__name__, grid, kinds))
        words = [word for array in arrays for word in words_of(array, array.ctypes.data)]
        call = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * (len(words) + 2))(_compiled(grid, kinds)[0])

        def launch(start, stop, _alive=arrays):
            start, stop = (end * (CREW if crewed else 1) for end in (start, stop))
            for index in range(start, stop):
                call(*words, index, stop)
            return True

        return launch


@functools.cache
def _compiled(grid, kinds):
    whole = llvm.parse_assembly(SUBSTITUTES)
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    for text in modules_of(grid, kinds, HOPPER):
        for pattern, replacement in FOR_THE_CPU.items():
            text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
        whole.link_in(llvm.parse_assembly(text))
    missing = [f.name for f in whole.functions if f.is_declaration and f.name.startswith("__nv")]
    assert not missing, f"add substitutes for {missing}"
    engine = llvm.create_mcjit_compiler(whole, machine)
    engine.finalize_object()
    return engine.get_function_address(ENTRY), engine
