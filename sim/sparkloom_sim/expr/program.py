"""A kernel as a list of instructions, which is all that a back end sees.

A program holds structure only: no names, and no value that a user can drag. Equal programs share
their compiled code. Instructions refer to values by number.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.expr.trace import Kind, Table


class Instruction(NamedTuple):
    target: int
    op: str
    kind: Kind
    args: tuple[int, ...]
    data: Any  # a constant's bits, the slot of a uniform or a column, or a lookup's (table, width, field)


class Carried(NamedTuple):
    """One variable of a loop: its value before, in and after an iteration, and after the loop."""

    kind: Kind
    initial: int
    variable: int
    updated: int
    result: int | None  # None if nothing reads it


class Repeat(NamedTuple):
    enter: int
    limit: int
    carried: tuple[Carried, ...]
    setup: Block  # runs once, if any particle enters
    body: Block
    again: int


class Append(NamedTuple):
    """Adds the row number and these values to a queue, for each particle that is active here."""

    queue: int
    fields: tuple[int, ...]


Block: TypeAlias = tuple[Instruction | Repeat | Append, ...]


class Program(NamedTuple):
    shared: Block  # the same for every particle, so computed once for a call
    body: Block
    outputs: tuple[int, ...]
    queue_widths: tuple[int, ...]  # in words, with the row number


@dataclass(frozen=True, eq=False)
class Kernel:
    """A program, with the names and values that fill its slots."""

    program: Program
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    uniforms: NDArray[np.int32]  # floats as their bits
    uniform_names: tuple[Hashable, ...]
    tables: tuple[Table, ...]
    queues: Mapping[Hashable, tuple[str, ...]]  # the names of each queue's fields

    def rebound(self, bits: Mapping[Hashable, int]) -> Kernel:
        """The same kernel, with new values for those of its uniforms that are named."""
        values = map(bits.get, self.uniform_names, self.uniforms.tolist())
        return replace(self, uniforms=np.array(list(values), np.int32))

    @property
    def fingerprint(self) -> Hashable:
        """Equal for two kernels only if they compute the same."""
        values = self.uniforms.tobytes(), tuple(table.digest for table in self.tables)
        return self.program, self.inputs, self.outputs, tuple(self.queues.items()), values


def most_records(block: Block) -> int:
    """How many records one particle can add in one call."""
    return sum(
        item.limit * most_records(item.body) if isinstance(item, Repeat) else isinstance(item, Append)
        for item in block
    )


def cost(block: Block) -> int:
    """Instructions, counting each loop once."""
    return sum(cost(item.setup) + cost(item.body) if isinstance(item, Repeat) else 1 for item in block)


def reads(block: Block) -> set[int]:
    """The numbers of all the values that it reads, its own too."""
    found: set[int] = set()
    for item in block:
        if isinstance(item, Repeat):
            found |= {item.enter, item.again} | reads(item.setup) | reads(item.body)
            found.update(number for each in item.carried for number in (each.initial, each.updated))
        else:
            found.update(item.args if isinstance(item, Instruction) else item.fields)
    return found
