"""Any order of seeks and edits gives the bits of a fresh simulation, and redoes no more than it must."""

import gc
import random
import tracemalloc
import weakref

import numpy as np
import pytest

import sparkloom_sim as sl
from building import between, bits, effect, node, one
from sparkloom_sim.backends import fused


def busy(rate=600, **settings):
    jet = node(
        "emitter", "jet", rate=rate, lifetime=between(0.3, 2), size=between(0.1, 0.2), position=[0, 0.2, 0]
    )
    shared = [
        node("gravity"),
        node("plane_collider", "ground"),
        node("colour_over_life"),
        node("size_over_life"),
        node("sprites"),
    ]
    splash = node("emitter", "splash", burst=2, chance=0.3, lifetime=0.4)
    apart = [node("emitter", "apart"), node("drag"), node("sprites", "other")]
    return effect(
        [jet, *shared], [splash, shared[0]], apart, wires=[("ground.on_hit", "splash.trigger")], **settings
    )


def fresh(effect, frame):
    return bits(sl.Simulation(effect, memory_budget=0).seek(frame))


def steps_to(simulation, frame):
    steps = []
    simulation.seek(frame, interrupt=lambda: steps.append(None))
    return len(steps)


@pytest.mark.parametrize("budget", [0, 200_000, 2**29])
def test_seeks_in_any_order_equal_playing(budget):
    simulation = sl.Simulation(busy(substeps=2), memory_budget=budget)
    for frame in (300, 17, 120, 120.3, 120, 0, 0.7, 121, 299.99, 64):
        assert bits(simulation.seek(frame)) == fresh(busy(substeps=2), frame)
        assert simulation.checkpoint_bytes <= budget


def test_back_ends_and_thread_counts_agree():
    results = [
        bits(sl.Simulation(busy(40_000), *options).seek(45.5))
        for options in (("numpy",), ("fused", 1), ("fused", 2), ("fused", 5))
    ]
    assert results[0] == results[1] == results[2] == results[3]


def test_random_edits_then_seeks_equal_a_fresh_simulation():
    chance = random.Random(7)
    edits = [
        lambda e: e.with_param("gravity", "acceleration", [0, -chance.uniform(1, 20), 0]),
        lambda e: e.with_param("jet", "rate", chance.choice([0, 50, 700])),
        lambda e: e.with_param("jet", "size", chance.random()),
        lambda e: e.with_param("splash", "burst", chance.randrange(3)),
        lambda e: e.with_param("splash", "inherit_size", chance.random() < 0.5),
        lambda e: e.with_param("splash", "start", chance.random()),
        lambda e: e.with_param("apart", "cap", chance.randrange(100)),
        lambda e: e.with_param("size_over_life", "curve", [[0, 1], [1, chance.random()]]),
        lambda e: e.with_param("ground", "particle_radius", chance.choice([None, 0.5])),
        lambda e: e.with_setting("seed", chance.randrange(3)),
        lambda e: e.with_setting("prewarm", chance.choice([0, 0.5])),
        lambda e: e.with_setting("fps", chance.choice([30, 60])),
        lambda e: e.with_link(sl.Link("drag", "particles", chance.choice(["ground", "other"]), "particles")),
    ]
    current = busy()
    simulation = sl.Simulation(current)
    for edit in chance.sample(edits * 3, 3 * len(edits)):
        current, frame = edit(current), chance.randrange(70)
        simulation.update(current)
        assert bits(simulation.seek(frame)) == fresh(current, frame)


def test_an_edit_redoes_only_what_it_touches():
    current = busy()
    simulation = sl.Simulation(current)
    simulation.seek(100)
    for edit, steps in [
        (lambda e: e.with_param("colour_over_life", "gradient", [[0, "#123456"]]), 0),
        (lambda e: e.with_param("jet", "size", between(1, 2)), 0),
        (lambda e: e.with_param("jet", "colour", between("#000", "#fff")), 0),
        (lambda e: e.with_param("sprites", "blend", "alpha"), 0),
        (lambda e: e.with_positions({"jet": (5, 5)}).with_name("New").with_setting("duration", 9), 0),
        (
            lambda e: e.with_node("fade", "opacity_over_life").with_link(
                sl.Link("sprites", "particles", "fade", "particles")
            ),
            0,
        ),
        (lambda e: e.with_param("drag", "coefficient", 2), 101),
        (lambda e: e.with_param("ground", "particle_radius", 0.5), 101),
        (lambda e: e.with_param("jet", "size", 0.3), 101),  # the collider reads it now
    ]:
        simulation.update(current := edit(current))
        assert steps_to(simulation, 100) == steps


def test_dragging_a_number_compiles_nothing():
    simulation = sl.Simulation(busy())
    simulation.seek(30).prepare()
    compiled = fused.compile_program.cache_info().misses
    for value in (0, 1, 0.37):
        dragged = (
            busy()
            .with_param("ground", "friction", value)
            .with_param("jet", "spread", value)
            .with_param("jet", "size", between(value, 1))
        )
        simulation.update(dragged.with_param("size_over_life", "curve", [[0, value], [1, 1]]))
        simulation.seek(30).prepare()
    assert fused.compile_program.cache_info().misses == compiled


def test_scrubbing_back_replays_from_a_checkpoint():
    simulation = sl.Simulation(busy())
    simulation.seek(300)
    assert simulation.cached == range(301)
    assert max(steps_to(simulation, frame) for frame in range(299, 0, -7)) < 2 * 16


def test_an_interrupted_seek_keeps_its_progress():
    simulation, answers = sl.Simulation(effect([one()])), iter([False] * 40 + [True])
    with pytest.raises(sl.Interrupted):
        simulation.seek(100, interrupt=lambda: next(answers))
    assert steps_to(simulation, 100) == 61


def test_held_frames_and_arrays_stay_right_and_cannot_be_written():
    simulation = sl.Simulation(busy())
    frames = [simulation.seek(number) for number in (50, 51, 51.5)]
    position, colour = simulation.seek(52)["jet"].position[5:], simulation.seek(53)["jet"].colour
    expected = position.copy(), colour.copy()
    for number in (*range(54, 200), 3):
        simulation.seek(number).prepare()
    simulation.update(busy(50))
    simulation.seek(60).prepare()
    assert [bits(frame) for frame in frames] == [fresh(busy(), number) for number in (50, 51, 51.5)]
    assert np.array_equal(position, expected[0]) and np.array_equal(colour, expected[1])
    for array in (position, colour):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_playing_allocates_nothing_the_size_of_the_particles():
    simulation = sl.Simulation(effect([one(burst=200_000), node("sprites")]), memory_budget=0)
    simulation.seek(1).prepare()
    gc.disable()
    tracemalloc.start()
    try:
        for number in range(2, 20):
            simulation.seek(number).prepare()
        assert tracemalloc.get_traced_memory()[1] < 200_000
    finally:
        tracemalloc.stop()
        gc.enable()


def test_a_dropped_simulation_is_freed_at_once():
    simulation = sl.Simulation(busy())
    simulation.seek(20)
    gone = weakref.ref(simulation)
    del simulation
    assert gone() is None


@pytest.mark.parametrize("frame", [-1, float("nan"), float("inf")])
def test_impossible_frames_are_refused(frame):
    with pytest.raises(ValueError, match="frame number"):
        sl.Simulation(busy(), "numpy").seek(frame)
