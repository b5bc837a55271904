"""Eight float32 numbers as one value of native code, for loops that the compiler would not vectorise.

Each operation is exactly rounded and sums have a fixed order, so the bits are the same on any processor.
Arithmetic mixes lanes with plain numbers, which become float32. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8

INT = ir.IntType(32)
FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(INT, WIDTH)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, FLOATS)


LANES = _Lanes("Lanes")


def shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(INT, len(picks))(picks))


def _repeat(builder: Any, number: Any) -> Any:
    one = builder.insert_element(ir.VectorType(number.type, 1)(None), number, INT(0))
    return shuffle(builder, one, one, [0] * WIDTH)


def on_lanes(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation for `emit(builder, *vectors)`, which first spreads plain numbers over the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value if kind == LANES else _repeat(builder, context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *vectors)

    return generate


def _define_arithmetic(operation: Any, instruction: str) -> None:
    def result(left: Any, right: Any) -> Any:
        return (
            LANES
            if {kind for kind in (left, right) if not isinstance(kind, types.Number)} == {LANES}
            else None
        )

    type_callable(operation)(lambda _: result)
    generate = on_lanes(lambda builder, left, right: getattr(builder, instruction)(left, right))
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(operation, *kinds)(generate)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_arithmetic(getattr(operator, _name), _instruction)
    _define_arithmetic(getattr(operator, f"i{_name}"), _instruction)


def address(context: Any, builder: Any, kind: Any, array: Any, index: Any, pointee: Any) -> Any:
    """Arrays are C-contiguous, and indexed as if flat."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


def _below(builder: Any, left: Any, right: Any) -> Any:
    return builder.fcmp_ordered("<", left, right)


def primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)  # type: ignore[no-any-return]


@primitive
def spread(_: Any, number: Any) -> Any:
    return LANES(number), on_lanes(lambda _, lanes: lanes)


@primitive
def if_below(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return LANES(left, right, then, otherwise), on_lanes(
        lambda builder, left, right, *options: builder.select(_below(builder, left, right), *options)
    )


@primitive
def smaller(_: Any, left: Any, right: Any) -> Any:
    return LANES(left, right), on_lanes(lambda builder, a, b: builder.select(_below(builder, a, b), a, b))


@primitive
def larger(_: Any, left: Any, right: Any) -> Any:
    return LANES(left, right), on_lanes(lambda builder, a, b: builder.select(_below(builder, b, a), a, b))


@primitive
def root(_: Any, lanes: Any) -> Any:
    def emit(builder: Any, lanes: Any) -> Any:
        kind = ir.FunctionType(FLOATS, [FLOATS])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.sqrt.v8f32"), [lanes])

    return LANES(lanes), on_lanes(emit)


@primitive
def total(_: Any, lanes: Any) -> Any:
    def emit(builder: Any, lanes: Any) -> Any:
        for half in (4, 2, 1):
            low, high = (shuffle(builder, lanes, lanes, list(range(at, at + half))) for at in (0, half))
            lanes = builder.fadd(low, high)
        return builder.extract_element(lanes, INT(0))

    return types.float32(lanes), on_lanes(emit)


@primitive
def bits_below(_: Any, left: Any, right: Any) -> Any:
    """A bit for each lane in which `left` is the smaller."""
    return types.intp(left, right), on_lanes(
        lambda builder, a, b: builder.zext(
            builder.bitcast(_below(builder, a, b), ir.IntType(WIDTH)), cgutils.intp_t
        )
    )


@primitive
def load(_: Any, array: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(address(context, builder, array, values[0], values[1], FLOATS), align=4)

    return LANES(array, types.intp), generate


@primitive
def store(_: Any, array: Any, first: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], address(context, builder, array, values[0], values[1], FLOATS), align=4)

    return types.void(array, types.intp, lanes), generate


@primitive
def gather(_: Any, records: Any, numbers: Any, first: Any) -> Any:
    """The four columns of eight rows of an (n, 4) array: the rows listed in `numbers`, from `first` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        listed = address(context, builder, numbers, values[1], values[2], INT)
        table = address(context, builder, records, values[0], INT(0), ir.VectorType(ir.FloatType(), 4))
        picks = [builder.load(builder.gep(listed, [INT(lane)])) for lane in range(WIDTH)]
        rows = [builder.load(builder.gep(table, [pick]), align=4) for pick in picks]
        # Whole rows and a transpose are several times quicker than a processor's own gather.
        a, b, c, d = (shuffle(builder, rows[at], rows[at + 4], list(range(WIDTH))) for at in range(4))
        columns = []
        for weave in ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]):
            pair = shuffle(builder, a, b, weave), shuffle(builder, c, d, weave)
            columns.append(shuffle(builder, *pair, [0, 1, 8, 9, 4, 5, 12, 13]))
            columns.append(shuffle(builder, *pair, [2, 3, 10, 11, 6, 7, 14, 15]))
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(LANES, 4)(records, numbers, types.intp), generate


@primitive
def append_lanes(_: Any, numbers: Any, end: Any, bits: Any, offset: Any) -> Any:
    """Writes `offset` plus each lane in `bits` at `end`, and returns the new end. It overwrites all eight."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        array, end, bits, offset = values
        is_clear = 1 - (np.arange(1 << WIDTH)[:, None] >> np.arange(WIDTH) & 1)
        lanes = np.where(np.sort(is_clear), 0, np.argsort(is_clear, kind="stable")).astype(np.uint8)
        table = context.insert_const_bytes(builder.module, lanes.tobytes(), "lanes")
        table = builder.bitcast(table, ir.VectorType(ir.IntType(8), WIDTH).as_pointer())
        listed = builder.zext(builder.load(builder.gep(table, [bits]), align=1), _INTS)
        target = address(context, builder, numbers, array, end, _INTS)
        builder.store(builder.add(listed, _repeat(builder, offset)), target, align=4)
        return builder.add(end, builder.ctpop(bits))

    return types.intp(numbers, types.intp, types.intp, types.int32), generate
