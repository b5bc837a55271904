"""Primitives, composed functions and loops, on both back ends, against numpy in float64."""

import gc
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkloom_sim.backends import Columns, evaluate, fused, make_backend
from sparkloom_sim.expr import maths
from sparkloom_sim.expr.analysis import derivative
from sparkloom_sim.expr.control import Scope, record, repeat, tracing, when
from sparkloom_sim.expr.functions import FUNCTIONS
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.random import Dice, scramble
from sparkloom_sim.expr.trace import (
    TRUE,
    ZERO,
    Kind,
    Table,
    choose,
    column,
    floor,
    maximum,
    minimum,
    sqrt,
    uniform,
)

X, Y, N = column("x"), column("y"), column("n", Kind.INT)
AWKWARD = np.float32([0, -0.0, 1, -1, 0.5, 1e-42, 1e-20, 3e9, -3e9, 1e38, np.inf, -np.inf, np.nan])


def computed(value, **inputs):
    """The result, which must be the same bits on both back ends. NaNs may differ in sign."""
    kernel = lower({"out": value})
    first, second = (evaluate(kernel, inputs, backend=make_backend(name))[0] for name in ("numpy", "fused"))
    numbers = ~np.isnan(first) if value.kind is Kind.FLOAT else slice(None)
    assert first[numbers].tobytes() == second[numbers].tobytes()
    assert np.array_equal(np.isnan(first), np.isnan(second))
    return first if value.kind is Kind.FLOAT else first.view(np.int32)


@pytest.mark.parametrize(
    ("name", "truth", "low", "high", "tolerance"),
    [
        ("sin", np.sin, -7, 7, 1e-6), ("cos", np.cos, -7, 7, 1e-6), ("tan", np.tan, -1.4, 1.4, 3e-6),
        ("asin", np.arcsin, -1, 1, 5e-7), ("acos", np.arccos, -1, 1, 5e-7), ("exp", np.exp, -80, 80, 3e-7),
        ("log", np.log, 1e-6, 1e3, 3e-7), ("log", np.log, 0.5, 2, 2e-7), ("sign", np.sign, -1, 1, 0),
        ("ceil", np.ceil, -9, 9, 0), ("fract", lambda x: x % 1, -9, 9, 1e-7),
        ("degrees", np.degrees, -9, 9, 2e-7),
    ],
)  # fmt: skip
def test_functions_of_one_value(name, truth, low, high, tolerance):
    x = np.linspace(low, high, 20_001, dtype=np.float32)
    np.testing.assert_allclose(
        computed(FUNCTIONS[name].call(X), x=x),
        truth(x.astype(float)),
        rtol=tolerance,
        atol=tolerance * (name != "exp"),
    )


def test_functions_of_two_values():
    x, y = np.random.default_rng(1).uniform(-5, 5, (2, 10_000)).astype(np.float32)
    np.testing.assert_allclose(computed(maths.atan2(Y, X), x=x, y=y), np.arctan2(y, x), atol=5e-7)
    np.testing.assert_allclose(
        computed(maths.power(abs(X), Y), x=x, y=y), abs(x).astype(float) ** y, rtol=1e-5
    )
    edges = computed(
        maths.power(X, Y), x=np.float32([-2, -2, -2, 0, 0, 0]), y=np.float32([2, 3, 0.5, 2, 0, -1])
    )
    np.testing.assert_allclose(edges, [4, -8, np.nan, 0, 1, np.inf], rtol=1e-6)


def test_quarter_turns_are_exact():
    assert computed(maths.sin_turns(X), x=np.arange(-4, 5) / 4).tolist() == [0, 1, 0, -1, 0, 1, 0, -1, 0]


def trees(branch):
    binary = [
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: a * b,
        lambda a, b: a / b,
        minimum,
        maximum,
    ]
    unary = [
        abs,
        sqrt,
        floor,
        maths.exp,
        maths.log,
        maths.sin_turns,
        lambda a: scramble(a.to_int()).to_float(),
    ]
    return st.one_of(
        st.builds(lambda function, a: function(a), st.sampled_from(unary), branch),
        st.builds(lambda function, a, b: function(a, b), st.sampled_from(binary), branch, branch),
        st.builds(lambda a, b, c: choose((a <= b) ^ b.equals(c), c, a), branch, branch, branch),
        st.builds(lambda a, b: when(a < b, lambda: a * b, b), branch, branch),
        st.builds(lambda a, b: repeat(a < b, a, lambda v: (v * 2 + abs(b), v < b), 5), branch, branch),
    )


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.recursive(st.sampled_from([X, Y, uniform("u", 0.3)]), trees, max_leaves=12))
def test_any_expression_gives_the_same_bits_on_awkward_numbers(value):
    x, y = (grid.ravel() for grid in np.meshgrid(AWKWARD, AWKWARD))
    assert len(computed(value, x=x, y=y)) == len(x)


@pytest.fixture(params=[8, 16])
def lanes(request, monkeypatch):
    """Both vector widths, whichever this processor prefers."""
    monkeypatch.setattr(fused, "vector_lanes", lambda: request.param)
    monkeypatch.setattr(fused, "compile_program", fused.compile_program.__wrapped__)


def test_lookups_clamp_and_search(lanes):
    rows = np.random.default_rng(2).random((37, 7)).astype(np.float32)
    rows[:, 0].sort()
    table, index = Table(rows), np.arange(-5, 45)
    for field in range(7):
        assert np.array_equal(computed(table[N][field], n=index), rows[index.clip(0, 36), field])
    x = np.linspace(-0.1, 1.1, 500, dtype=np.float32)
    assert np.array_equal(
        computed(table[table.search(X)][1], x=x),
        rows[(np.searchsorted(rows[:, 0], x, "right") - 1).clip(0), 1],
    )


@pytest.mark.parametrize(("backend", "threads"), [("numpy", 1), ("fused", 1), ("fused", 3)])
def test_a_costly_loop_in_place_records_every_iteration_in_order(lanes, backend, threads):
    def halve(value):
        record("halvings", TRUE, lambda: {"value": value})
        padding = maths.exp(maths.log(maths.sin_turns(value) + 2)) * uniform("zero", 0)
        return value * 0.5 + padding, value >= 4

    with tracing(Scope()) as scope:
        record("before", X > 250, dict)
        result = repeat(X >= 2, X, halve, limit=6)
        record("after", result > 3, dict)
    start = np.random.default_rng(3).choice(np.float32([1, 1, 1, 2, 16, 256]), 200_003)
    columns = Columns(1, len(start) + 5)
    columns.words[0, 5 : 5 + len(start)] = start.view(np.int32)
    records = make_backend(backend, threads).load(lower({"x": result}, scope), ["x"], ["x"])(
        columns, 5, columns, 5, len(start), 0, 0
    )

    counts = np.minimum(np.log2(start), 6).astype(int)
    assert np.array_equal(columns.words[0, 5 : 5 + len(start)].view(np.float32), start / 2.0**counts)
    rows = np.repeat(np.arange(len(start)), counts)
    assert np.array_equal(records["halvings"][:, 0], rows)
    assert np.array_equal(
        records["halvings"][:, 1].view(np.float32),
        start[rows] / 2.0 ** (np.arange(len(rows)) - (counts.cumsum() - counts)[rows]),
    )
    for queue in ("before", "after"):
        assert np.array_equal(np.sort(records[queue][:, 0]), np.flatnonzero(start == 256))


@pytest.mark.parametrize("backend", ["numpy", "fused"])
def test_closing_gaps_keeps_the_order(backend):
    generator = np.random.default_rng(4)
    for share in (0.01, 0.5, 1):
        columns = Columns(3, 1010)
        columns.words[:] = generator.integers(0, 10**6, columns.words.shape)
        dead = np.flatnonzero(generator.random(1000) < share).astype(np.int32)
        expected = np.delete(columns.words[:, 7:1007], dead, axis=1)
        make_backend(backend).close_gaps(columns, 7, dead)
        assert np.array_equal(columns.words[:, 7 + len(dead) : 1007], expected)


def test_machine_code_is_freed_safely_when_nothing_uses_it():
    kernel = lower({"out": X * 3})
    function = weakref.ref(fused.compile_program.__wrapped__(kernel.program, 1))
    gc.collect()
    assert function() is None


def test_derivatives_pass_through_composed_functions():
    x = np.linspace(0.1, 3, 1000, dtype=np.float32)
    value = maths.sin_turns(X) * maths.exp(-X) + maths.log(X) / sqrt(X) + abs(X - 5)
    exact = (
        np.exp(-x) * (2 * np.pi * np.cos(2 * np.pi * x) - np.sin(2 * np.pi * x))
        + (1 - np.log(x) / 2) / x**1.5
        - 1
    )
    np.testing.assert_allclose(computed(derivative(value, X), x=x), exact, atol=1e-4)
    assert derivative(floor(X) + Y, X) is ZERO


def test_dice_are_uniform_and_normal():
    dice, n = Dice(scramble(N)), np.arange(200_000)
    assert np.abs(np.histogram(computed(dice.unit(), n=n), 20, (0, 1))[0] - 10_000).max() < 400
    np.testing.assert_allclose(
        np.quantile(computed(dice.normal(), n=n), [0.02275, 0.5, 0.84134]), [-2, 0, 1], atol=0.02
    )


def test_a_traced_value_refuses_python_branching():
    with pytest.raises(TypeError, match="select"):
        bool(X > 0)
