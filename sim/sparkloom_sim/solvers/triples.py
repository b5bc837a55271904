"""Eight vectors as one value of native code: three `lanes`, for x, y and z.

Arithmetic works part by part, and spreads lanes or a plain number over the parts. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from sparkloom_sim.solvers import lanes
from sparkloom_sim.solvers.lanes import WIDTH, gather, load, store
from sparkloom_sim.solvers.native import inline

_PARTS = ir.ArrayType(lanes.FLOATS, 3)


class _Triple(types.Type):  # type: ignore[misc]
    pass


@register_model(_Triple)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _PARTS)


_TRIPLE = _Triple("Triple")


def _parts(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    if kind == _TRIPLE:
        return [builder.extract_value(value, axis) for axis in range(3)]
    return [lanes.on_lanes(lambda _, spread: spread)(context, builder, types.void(kind), [value])] * 3


def _joined(builder: Any, parts: Any) -> Any:
    value = _PARTS(None)
    for axis, part in enumerate(parts):
        value = builder.insert_value(value, part, axis)
    return value


def _on_parts(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = zip(signature.args, values, strict=True)
        return emit(builder, *[_parts(context, builder, kind, value) for kind, value in given])

    return generate


def _define_arithmetic(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda left, right: _TRIPLE if left == _TRIPLE else None)
    lower_builtin(operation, _Triple, types.Any)(
        _on_parts(
            lambda builder, left, right: _joined(builder, map(getattr(builder, instruction), left, right))
        )
    )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul"}.items():
    _define_arithmetic(getattr(operator, _name), _instruction)


@lanes.primitive
def triple(_: Any, x: Any, y: Any, z: Any) -> Any:
    return _TRIPLE(x, y, z), lanes.on_lanes(lambda builder, *parts: _joined(builder, parts))


@lanes.primitive
def split(_: Any, vectors: Any) -> Any:
    return types.UniTuple(lanes.LANES, 3)(vectors), lambda context, builder, signature, values: values[0]


@lanes.primitive
def dot(_: Any, left: Any, right: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        x, y, z = map(builder.fmul, left, right)
        return builder.fadd(builder.fadd(x, y), z)

    return lanes.LANES(left, right), _on_parts(emit)


@lanes.primitive
def cross(_: Any, left: Any, right: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        turns = ((1, 2), (2, 0), (0, 1))
        return _joined(
            builder, [builder.fsub(builder.fmul(a[i], b[j]), builder.fmul(a[j], b[i])) for i, j in turns]
        )

    return _TRIPLE(left, right), _on_parts(emit)


@lanes.primitive
def scatter(_: Any, points: Any, numbers: Any, first: Any, places: Any, fourth: Any) -> Any:
    """The reverse of `gather_points`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        record = ir.VectorType(ir.FloatType(), 4)
        listed = lanes.address(context, builder, numbers, values[1], values[2], lanes.INT)
        table = lanes.address(context, builder, points, values[0], lanes.INT(0), record)
        picks = [builder.load(builder.gep(listed, [lanes.INT(lane)])) for lane in range(WIDTH)]
        x, y, z = _parts(context, builder, places, values[3])
        for lane, weave in ((0, [0, 8, 1, 9, 4, 12, 5, 13]), (2, [2, 10, 3, 11, 6, 14, 7, 15])):
            pair = lanes.shuffle(builder, x, y, weave), lanes.shuffle(builder, z, values[4], weave)
            for turn, halves in enumerate(([0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15])):
                rows = lanes.shuffle(builder, *pair, halves)
                for half in (0, 4):
                    row = lanes.shuffle(builder, rows, rows, list(range(half, half + 4)))
                    builder.store(row, builder.gep(table, [picks[lane + turn + half]]), align=4)

    return types.void(points, numbers, types.intp, places, fourth), generate


@inline
def gather_points(points: Any, numbers: Any, first: int) -> Any:
    """The vectors in eight rows of an (n, 4) array, and their fourth column."""
    x, y, z, fourth = gather(points, numbers, first)
    return triple(x, y, z), fourth


@inline
def load_triple(array: Any, first: int) -> Any:
    """From a (3, n) array."""
    stride = array.shape[1]
    return triple(load(array, first), load(array, first + stride), load(array, first + 2 * stride))


@inline
def store_triple(array: Any, first: int, vectors: Any) -> None:
    x, y, z = split(vectors)
    store(array, first, x)
    store(array, first + array.shape[1], y)
    store(array, first + 2 * array.shape[1], z)
