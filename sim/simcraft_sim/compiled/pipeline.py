"""Numba's CPU pipeline, changed to optimise a kernel and all its rules once, as a whole.

Left alone, Numba optimises and emits each function together with all that it calls, so a rule is compiled again
at every level above it, which nearly doubles the wait. This module is the only one that reaches into Numba's
private parts, and is why the project pins Numba's minor version.
"""

from typing import Any, ClassVar

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _RuleLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Holds a rule for linking, and never emits it."""

    attributes: tuple[str, ...]
    read_only: set[str]

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and function.linkage != "internal":
                for attribute in self.attributes:
                    function.attributes.add(attribute)
                for argument in function.args:
                    if argument.name.removeprefix("arg.") in self.read_only:
                        argument.add_attribute("noalias")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        # Once rules are private, LLVM may drop their status codes and pass their values in registers.
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class RuleCompiler(Compiler):  # type: ignore[misc]
    attributes: ClassVar[tuple[str, ...]] = ()

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.flags.no_compile = True
        state.library = _RuleLibrary(state.targetctx.codegen(), function.__qualname__)
        state.library.attributes = self.attributes
        hints = function.__annotations__
        state.library.read_only = {name for name, hint in hints.items() if getattr(hint, "read_only", False)}
        result = super().compile_extra(function)
        # Callers find a rule by its entry point, which here is only a key: any new built-in method will do.
        key = object().__dir__
        state.targetctx.insert_user_function(key, result.fndesc, [result.library])
        return result._replace(entry_point=key)


class InlineRuleCompiler(RuleCompiler):
    """Numba's own flag for this would make it compile a rule once for its inlined callers, and again for others."""

    attributes = ("alwaysinline",)


class RareRuleCompiler(RuleCompiler):
    attributes = ("noinline", "cold")


class KernelCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
