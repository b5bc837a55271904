"""The fused back end's code compiles for the other systems, and calls only what they have."""

import re

import llvmlite.binding as llvm
import pytest

import sparkloom_sim as sl
from sparkloom_sim.backends import fused
from sparkloom_sim.backends.llvm_source import llvm_source

# llvmlite adds "-elf" on Windows, where a large frame calls the system's `__chkstk`.
CALLS = {
    "x86_64-pc-windows-msvc-elf": {"floorf", "__chkstk"},
    "x86_64-unknown-linux-gnu": {"floorf"},
    "aarch64-unknown-linux-gnu": set(),
}


@pytest.mark.parametrize("triple", CALLS)
def test_a_kernel_needs_nothing_that_the_system_lacks(triple, monkeypatch):
    programs, compiled = [], fused.compile_program
    monkeypatch.setattr(fused, "compile_program", lambda *key: programs.append(key) or compiled(*key))
    sl.Simulation(sl.load(sl.presets()["fountain"])).seek(2)
    source = max((llvm_source(*key, 8) for key in programs), key=len)
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(jit=True)
    module = llvm.parse_assembly(source)
    module.triple, module.data_layout = triple, str(machine.target_data)
    code = llvm.ObjectFileRef.from_data(machine.emit_object(module))
    (names,) = [section.data() for section in code.sections() if section.name() == b".strtab"]
    symbols = set(re.findall(r"\0([A-Za-z_][\w-]*)(?=\0)", names.decode()))
    assert "entry" in symbols and symbols - {"entry"} <= CALLS[triple]
