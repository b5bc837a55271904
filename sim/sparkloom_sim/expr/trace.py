"""Traced values: arithmetic on them builds an expression graph instead of computing.

Every primitive is exactly rounded in float32 or wraps in int32, so all back ends give the same bits.
"""

from __future__ import annotations

import hashlib
from collections.abc import Hashable
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike


class Kind(StrEnum):
    FLOAT = "float"
    INT = "int"
    BOOL = "bool"


class Expr:
    """One number per particle. Compare for equality with `equals`: `==` is identity."""

    __slots__ = ("args", "data", "kind", "op")

    def __init__(self, op: str, kind: Kind, args: tuple[Expr, ...] = (), data: Any = None) -> None:
        self.op, self.kind, self.args, self.data = op, kind, args, data

    def __bool__(self) -> bool:
        raise TypeError("A traced value differs between particles: use select() instead of `if`.")

    def is_constant(self, value: float) -> bool:
        return self.op == "constant" and bool(self.data == value)

    def _like(self, other: Scalar) -> Expr:
        if not isinstance(other, Expr):
            return constant(other, self.kind)
        if other.kind is not self.kind:
            raise TypeError(f"Cannot combine a traced {self.kind} with a traced {other.kind}.")
        return other

    def _binary(self, op: str, other: Scalar, neutral: float | None, *, commutes: bool = True) -> Expr:
        if not isinstance(other, Expr | float | int):
            return NotImplemented
        other = self._like(other)
        if neutral is not None:
            if other.is_constant(neutral):
                return self
            if commutes and self.is_constant(neutral):
                return other
        if op == "or" and self.kind is Kind.BOOL and (self.is_constant(1) or other.is_constant(1)):
            return TRUE
        if op in ("mul", "and") and (self.is_constant(0) or other.is_constant(0)):
            return constant(0, self.kind)
        return Expr(op, self.kind, (self, other))

    def __add__(self, other: Scalar) -> Expr:
        return self._binary("add", other, 0)

    def __sub__(self, other: Scalar) -> Expr:
        return self._binary("sub", other, 0, commutes=False)

    def __mul__(self, other: Scalar) -> Expr:
        return self._binary("mul", other, 1)

    def __truediv__(self, other: Scalar) -> Expr:
        if self.kind is not Kind.FLOAT:
            raise TypeError("Only traced floats divide: call to_float() first.")
        return self if self.is_constant(0) else self._binary("div", other, 1, commutes=False)

    def __and__(self, other: Scalar) -> Expr:
        return self._binary("and", other, 1 if self.kind is Kind.BOOL else None)

    def __or__(self, other: Scalar) -> Expr:
        return self._binary("or", other, 0)

    def __xor__(self, other: Scalar) -> Expr:
        return self._binary("xor", other, 0)

    __radd__, __rmul__, __rand__, __ror__ = __add__, __mul__, __and__, __or__

    def __rsub__(self, other: float) -> Expr:
        return self._like(other) - self

    def __rtruediv__(self, other: float) -> Expr:
        return self._like(other) / self

    def __lshift__(self, bits: int) -> Expr:
        return self._binary("shl", bits, 0, commutes=False)

    def __rshift__(self, bits: Expr | int) -> Expr:
        """Shifts in zeros, as for an unsigned integer."""
        return self._binary("shr", bits & 31, 0, commutes=False)

    def __neg__(self) -> Expr:
        return 0 - self

    def __invert__(self) -> Expr:
        return constant(not self.data, Kind.BOOL) if self.op == "constant" else self ^ True

    def __abs__(self) -> Expr:
        return Expr("abs", Kind.FLOAT, (self,))

    def __lt__(self, other: Scalar) -> Expr:
        return Expr("lt", Kind.BOOL, (self, self._like(other)))

    def __le__(self, other: Scalar) -> Expr:
        return Expr("le", Kind.BOOL, (self, self._like(other)))

    def __gt__(self, other: Scalar) -> Expr:
        return self._like(other) < self

    def __ge__(self, other: Scalar) -> Expr:
        return self._like(other) <= self

    def equals(self, other: Scalar) -> Expr:
        return Expr("eq", Kind.BOOL, (self, self._like(other)))

    def to_float(self) -> Expr:
        if self.kind is Kind.BOOL:
            return choose(self, ONE, ZERO)
        return Expr("to_float", Kind.FLOAT, (self,)) if self.kind is Kind.INT else self

    def to_int(self) -> Expr:
        """Rounds towards zero. Clamped first, because processors disagree about overflow and NaN."""
        return Expr("to_int", Kind.INT, (clamp(self, -(2.0**31), 2.0**31 - 128),))

    def bits(self) -> Expr:
        return Expr("bitcast", Kind.INT, (self,))

    def from_bits(self) -> Expr:
        return Expr("bitcast", Kind.FLOAT, (self,))


Scalar: TypeAlias = Expr | float


def constant(value: float, kind: Kind = Kind.FLOAT) -> Expr:
    """A number that is part of the compiled code."""
    return Expr("constant", kind, data=float(value) if kind is Kind.FLOAT else int(value))


def traced(value: Scalar) -> Expr:
    return value if isinstance(value, Expr) else constant(value)


ZERO, ONE = constant(0), constant(1)
FALSE, TRUE = constant(False, Kind.BOOL), constant(True, Kind.BOOL)


def uniform(name: Hashable, value: float, kind: Kind = Kind.FLOAT) -> Expr:
    """A number that all particles share and that can change without recompiling."""
    return Expr("uniform", kind, data=(name, value))


def column(name: str, kind: Kind = Kind.FLOAT) -> Expr:
    """A number stored for each particle."""
    return Expr("column", kind, data=name)


# The two arguments of every kernel call: the step that is being made, and how many seconds short of
# that step's end the call stops. The shortfall is zero except when drawing between frames.
STEP = Expr("step", Kind.INT)
SHORTFALL = Expr("shortfall", Kind.FLOAT)


def choose(condition: Expr, yes: Expr, no: Expr) -> Expr:
    if condition.op == "constant":
        return yes if condition.data else no
    if yes is no or (yes.op == "constant" and no.is_constant(yes.data)):
        return yes
    return Expr("select", yes.kind, (condition, yes, yes._like(no)))


def minimum(value: Expr, limit: Scalar) -> Expr:
    """The smaller of the two; `limit` if either is NaN."""
    return choose(value < limit, value, value._like(limit))


def maximum(value: Expr, limit: Scalar) -> Expr:
    """The larger of the two; `limit` if either is NaN."""
    return choose(value > limit, value, value._like(limit))


def clamp(value: Expr, low: Scalar = 0.0, high: Scalar = 1.0) -> Expr:
    return minimum(maximum(value, low), high)


def sqrt(value: Expr) -> Expr:
    return Expr("sqrt", Kind.FLOAT, (value,))


def floor(value: Expr) -> Expr:
    return Expr("floor", Kind.FLOAT, (value,))


class Table:
    """Rows of float32 that kernels look up by index. Like a uniform, it is not part of the code."""

    def __init__(self, rows: ArrayLike) -> None:
        given = np.asarray(rows, np.float32)
        self.fields = given.shape[1]
        self.rows = np.pad(given, ((0, 0), (0, -self.fields % 4))).copy()  # fetched four fields at a time

    @cached_property
    def digest(self) -> bytes:
        return hashlib.blake2b(self.rows.data).digest()

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Expr) -> list[Expr]:
        """The fields of one row. An index out of range reads the nearest row."""
        index = clamp(index, 0, uniform((self, "last"), len(self) - 1, Kind.INT))
        return [Expr("lookup", Kind.FLOAT, (index,), (self, field)) for field in range(self.fields)]

    def search(self, value: Expr) -> Expr:
        """The last row whose first field is at most `value`, or row 0. First fields must ascend."""
        index = constant(0, Kind.INT)
        for bit in reversed(range((len(self) - 1).bit_length())):
            probe = index + (1 << bit)
            index = choose(self[probe][0] <= value, probe, index)
        return index
