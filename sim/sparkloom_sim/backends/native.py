"""Turns LLVM IR into a function of this process."""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from sparkloom_sim.cache import remembered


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
    context = llvm.create_context()  # a shared one would only ever grow

    def parsed(text: str) -> Any:
        module = llvm.parse_assembly(text, context=context)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        return module

    def machine_code() -> bytes:
        with parsed(source) as module:
            return machine.emit_object(module)  # type: ignore[no-any-return]

    recipe = f"{llvm.llvm_version_info} {machine.triple} {cpu} {features}\n{source}".encode()
    code = remembered("kernels", recipe, machine_code)
    engine = llvm.create_mcjit_compiler(parsed(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    function: Any = ctypes.CFUNCTYPE(ctypes.c_int32, *arguments)(engine.get_function_address("entry"))
    # The engine owns the machine code. Left to the garbage collector, its context could be freed before it.
    weakref.finalize(function, _close, engine, context).atexit = False
    return function  # type: ignore[no-any-return]


def _close(engine: Any, context: Any) -> None:
    engine.close()
    context.close()
