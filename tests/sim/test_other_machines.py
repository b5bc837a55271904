"""What differs between machines: the functions that a kernel may call, and the last bits of numpy's maths."""

import platform
import re
from functools import cache

import llvmlite.binding as llvm
import numpy as np
import pytest

import sparkloom_sim as sl
from sparkloom_sim.backends import fused, native
from sparkloom_sim.backends.llvm_source import llvm_source
from sparkloom_sim.geometry import mannequin, solids
from sparkloom_sim.geometry.rigs import Copies, Part, rigged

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


@pytest.mark.parametrize("shape", ["box", "sphere", "capsule", "cylinder", "ragdoll"])
def test_a_rigid_body_does_not_depend_on_how_a_processor_rounds(shape, monkeypatch):
    def digest():
        if shape == "ragdoll":
            return mannequin.mannequin.__wrapped__(1.8, "running", Copies()).digest
        solid = solids.primitive.__wrapped__(shape, 0.2, 0.5, (0.24, 0.24, 0.24))
        return rigged([Part(solid)], Copies((1, 2, 3))).digest

    def unsteady(function):
        return lambda *arguments: (
            (found := function(*arguments)) + np.spacing(found) * chance.integers(-1, 2, found.shape)
        )

    usual, chance = digest(), np.random.default_rng(1)
    for module, name in ((np, "exp"), (np.linalg, "det"), (np.linalg, "solve")):
        monkeypatch.setattr(module, name, unsteady(getattr(module, name)))
    assert [digest() for _ in range(3)] == [usual] * 3


@pytest.mark.skipif(platform.machine() != "x86_64", reason="runs code for an early x86-64")
def test_the_oldest_processor_and_the_widest_vectors_give_the_same_bits(monkeypatch):
    def positions(backend):
        return sl.Simulation(sl.load(sl.presets()["fountain"]), backend).seek(130)["jet"].position.tobytes()

    target = native._host()[0]
    monkeypatch.setattr(native, "_host", lambda: (target, "x86-64", ""))
    monkeypatch.setattr(fused, "vector_lanes", lambda: 16)
    monkeypatch.setattr(fused, "compile_program", cache(fused.compile_program.__wrapped__))
    assert positions("fused") == positions("numpy")
