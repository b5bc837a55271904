"""Turns LLVM IR into a function of this process."""

import ctypes
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import llvmlite.binding as llvm


@cache
def _host() -> tuple[Any, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target, llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def vector_lanes() -> int:
    """How many floats the kernels work on at once."""
    return 16 if "+avx512f" in _host()[2] else 8


def compile_function(source: str, arguments: Sequence[type]) -> Callable[..., int]:
    """The IR's `i32 @entry`. Calling it releases the GIL."""
    target, cpu, features = _host()
    machine = target.create_target_machine(cpu=cpu, features=features, opt=2, jit=True)
    module = llvm.parse_assembly(source, context=llvm.create_context())  # a shared one only ever grows
    module.triple = target.triple
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    function: Any = ctypes.CFUNCTYPE(ctypes.c_int32, *arguments)(engine.get_function_address("entry"))
    function.engine = engine  # owns the machine code
    return function  # type: ignore[no-any-return]
