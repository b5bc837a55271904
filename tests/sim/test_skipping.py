"""A far seek starts at the oldest birth that can still matter, and nothing tells it from playing."""

import math
import random

import numpy as np
import pytest

import sparkloom_sim as sl
from building import between, bits, effect, keys, node
from sparkloom_sim.backends import evaluate
from sparkloom_sim.expr.bounds import bounds
from sparkloom_sim.expr.lowering import lower
from sparkloom_sim.expr.random import Dice
from sparkloom_sim.expr.trace import Kind, choose, column, floor, maximum, minimum, sqrt, uniform

FAR = 1500


def jet(*more, settings=None, wires=(), **params):
    source = node("emitter", **{"rate": 500, "lifetime": between(0.1, 0.5), **params})
    chain = [source, node("gravity"), node("plane_collider", life_loss=0.2), *more, node("trails")]
    return effect(chain, wires=wires, **(settings or {}))


def played(effect, last):
    simulation = sl.Simulation(effect)
    for number in range(last):
        simulation.seek(number)
    return simulation


def seek_counting(simulation, frame):
    steps = []
    return bits(simulation.seek(frame, interrupt=lambda: steps.append(None))), len(steps)


@pytest.mark.parametrize(
    "subject",
    [
        jet(),
        jet(burst=40, repeat=0.37, variance=200),
        jet(lifetime=keys([0, 0.1], [20, 0.6], [30, 0.2])),
        jet(cap=600),
        jet(settings={"prewarm": 1.5, "substeps": 2}),
        jet(settings={"loop": True, "duration": 0.9}, burst=7),
    ],
)
def test_skipping_gives_the_bits_of_playing(subject):
    expected, simulation = played(subject, FAR), sl.Simulation(subject)
    found, steps = seek_counting(simulation, FAR)
    assert found == bits(expected.seek(FAR))
    assert steps < 250
    for number in (FAR - 1, FAR - 20.5, FAR + 3, 900, 5):
        assert bits(simulation.seek(number)) == bits(expected.seek(number))
    assert np.array_equal(simulation.inspect.counts()["emitter"], expected.inspect.counts()["emitter"])


@pytest.mark.parametrize(
    "subject",
    [
        jet(cap=100),
        jet(node("set_attribute", attribute="lifetime", when="each_step", operation="add", value=0.001)),
        jet(node("force_field", force=between([0, 0, 0], [1e9, 0, 0])), mass=between(1e-6, 1e-6), lifetime=2),
    ],
    ids=["capped", "growing lifetime", "warnings"],
)
def test_what_depends_on_the_far_past_is_not_skipped(subject):
    found, steps = seek_counting(sl.Simulation(subject), FAR)
    assert found == bits(played(subject, FAR).seek(FAR))
    assert steps > FAR


def test_an_interrupted_warm_up_is_not_mistaken_for_an_earlier_frame():
    simulation, answers = sl.Simulation(jet()), iter([False] * 10 + [True])
    with pytest.raises(sl.Interrupted):
        simulation.seek(FAR, interrupt=lambda: next(answers))
    expected = played(jet(), FAR)
    for number in range(FAR - 26, FAR - 18):
        assert bits(simulation.seek(number)) == bits(expected.seek(number))


def test_filling_the_cache_makes_every_seek_short_and_moves_nothing():
    simulation = sl.Simulation(jet(settings={"duration": 30}))
    simulation.seek(FAR)
    simulation.fill_cache()
    assert seek_counting(simulation, FAR)[1] == 0
    assert max(seek_counting(simulation, number)[1] for number in (1799, 700, 31)) < 16
    assert len(simulation.inspect.counts(simulate=False)["emitter"]) == 1801


def test_bounds_hold_for_random_expressions():
    chance, bounded = random.Random(3), 0
    inputs = {"key": np.arange(2000, dtype=np.int32), "x": np.linspace(-1e30, 1e30, 2000, dtype=np.float32)}
    inputs["x"][:3] = np.nan, np.inf, 0
    for _ in range(200):
        dice = Dice(column("key", Kind.INT))
        values = [dice.unit(), dice.signed(), column("x"), *(uniform(n, chance.uniform(-3, 3)) for n in "ab")]
        for _ in range(5):
            a, b, c = (chance.choice(values) for _ in range(3))
            made = a + b, a - b, a * b, a / b, abs(a), sqrt(a), floor(a), minimum(a, b), maximum(a, b)
            values.append(chance.choice([*made, choose(a < b, b, c)]))
        kernel = lower({str(place): value for place, value in enumerate(values)})
        for (low, high), found in zip(bounds(kernel), evaluate(kernel, inputs), strict=True):
            if (low, high) != (-math.inf, math.inf):
                assert ((low <= found) & (found <= high)).all()
                bounded += 1
    assert bounded > 1000
