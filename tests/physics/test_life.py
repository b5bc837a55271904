"""Attributes over life, death, events, prewarming and loops."""

import math
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from building import G, Run, between, bits, keys, node, one, thrown

GRAVITY = node("gravity")
ON_DEATH = [("emitter.on_death", "child.trigger")]


def test_over_life_follows_each_particles_own_lifetime(fps):
    fade = node("colour_over_life", gradient=[[0, "#ffffffff"], [1, "#ffffff00"]])
    run = Run([one("short", lifetime=0.5), fade], [one("long", lifetime=2), fade], fps=fps)
    assert run.at(0.25, "short").colour[0, 3] == approx(0.5, abs=1e-6)
    assert run.at(1, "long").colour[0, 3] == approx(0.5, abs=1e-6)
    assert [len(run.at(time, "short")) for time in (0.499, 0.5)] == [1, 0]


def test_looks_multiply_in_wire_order_and_each_renderer_sees_its_own_point():
    halve = node("size_over_life", curve=[[0, 0.5]])
    tint = node("colour_over_life", gradient=[[0, "#ff000080"]])
    frame = Run(
        [one(size=2, colour="#ffcc00"), halve, node("sprites", "early"), tint, node("sprites", "late")]
    ).frame(0)
    early, late = (layer.particles for layer in frame.layers)
    assert early.size[0] == late.size[0] == 1
    assert early.colour[0] == approx([1, 0.8, 0, 1])
    assert late.colour[0] == approx([1, 0, 0, 128 / 255])


@pytest.mark.parametrize("points", [2, 5, 40])
def test_curves_run_over_age_and_speed_with_any_number_of_points(points):
    curve = np.column_stack([np.linspace(0.1, 1.7, points), np.random.default_rng(points).random(points)])
    for over, read in (("age", lambda p: p.age), ("speed", lambda p: p.velocity[:, 1])):
        emitter = one(burst=0, rate=100, size=1, speed=between(0, 4))
        particles = Run([emitter, node("size_over_life", curve=curve, over=over, span=2)]).at(4)
        assert particles.size == approx(np.interp(read(particles) / 2, *curve.T), abs=1e-5)


@pytest.mark.parametrize(
    ("ease", "value"),
    [("linear", 0.25), ("step", 0), ("smooth", 0.15625), ("ease_in", 0.0625), ("ease_out", 0.4375)],
)
def test_eases(ease, value):
    run = Run([one(size=1, lifetime=8), node("size_over_life", curve=[[0, 0, ease], [0.5, 1]])])
    assert [run.at(time).size[0] for time in (1, 4, 5)] == approx([value, 1, 1])


def test_rotation_integrates_spin(fps):
    emitter = one(start_rotation=10, spin=100, lifetime=2)
    assert Run([emitter], fps=fps).at(1).rotation[0] == approx(110)
    assert Run([emitter, node("spin_over_life")], fps=fps).at(1).rotation[0] == approx(85, rel=1e-4)


def test_weight_over_life_scales_gravity_wherever_it_is_wired(fps):
    particle = Run([one(lifetime=2), GRAVITY, node("weight_over_life")], fps=fps).at(1)
    assert particle.velocity[0, 1] == approx(-0.75 * G, rel=1e-4)


def test_a_hit_makes_a_child_at_its_true_time_and_place(fps):
    chain = [one(position=[0, 20, 0]), GRAVITY, node("plane_collider")]
    run = Run(
        chain, [one("child", inherit_velocity=1)], wires=[("plane_collider.on_hit", "child.trigger")], fps=fps
    )
    child = run.at(3, "child")
    assert 3 - child.age[0] == approx(2.019, abs=5e-4)
    assert child.velocity[0] == approx([0, -19.81, 0], abs=0.005)
    assert child.position[0] - child.velocity[0] * child.age[0] == approx([0, 0, 0], abs=2e-4)


@pytest.mark.parametrize(("cap", "alive"), [(None, 3000), (2500, 2500)])
def test_every_event_makes_its_children_or_says_how_many_it_dropped(fps, cap, alive):
    chain = [
        one(burst=1000, shape="box", position=[0, 2, 0]),
        GRAVITY,
        node("plane_collider", response="kill"),
    ]
    frame = Run(
        chain, [one("child", burst=3, cap=cap)], wires=[("plane_collider.on_hit", "child.trigger")], fps=fps
    ).frame(2)
    assert frame["child"].id.tolist() == list(range(alive))
    if cap:
        assert [problem.message for problem in frame.problems] == [
            "dropped 500 births at its cap of 2,500 live particles."
        ]
    else:
        assert not frame.problems
        assert np.bincount(frame["child"].parent).tolist() == [3] * 1000


def test_death_by_age_happens_between_frames(fps):
    emitter = thrown([1, 5, 0], burst=100, lifetime=between(0, 1))
    run = Run([emitter, GRAVITY], [one("child", position=[0, 0, 7])], wires=ON_DEATH, fps=fps)
    children = run.at(1.5, "child")
    lifetime = run.at(0).lifetime[children.parent]
    assert 1.5 - children.age == approx(lifetime, abs=1e-5)
    assert children.position == approx(
        np.column_stack([lifetime, 5 * lifetime - G * lifetime**2 / 2, 0 * lifetime + 7]), abs=1e-4
    )


@pytest.mark.parametrize(
    ("killer", "time"),
    [
        (node("kill", when="faded", opacity=0.27), 7.3),
        (node("kill", when="faster", speed=15), math.sqrt(15**2 - 100) / G),
        (node("kill_zone", shape="box", extent=[2, 500, 2], position=[8.77, 0, 0]), 0.777),
        (node("kill_zone", shape="box", extent=[8.22, 500, 2], when="outside"), 0.411),
        (node("kill_zone", shape="disc", radius=50, position=[0, -3, 0]), math.sqrt(6 / G)),
        (node("kill_zone", shape="plane", position=[0, -3, 0]), math.sqrt(6 / G)),
    ],
)
def test_killers_act_at_the_true_time(fps, killer, time):
    chain = [thrown([10, 0, 0], lifetime=10), GRAVITY, node("opacity_over_life"), killer]
    frame = Run(chain, [one("child")], wires=ON_DEATH, fps=fps).frame(8)
    assert len(frame["emitter"]) == 0
    assert 8 - frame["child"].age == approx([time], abs=3e-4)


def test_fading_in_is_not_fading_out():
    fade = node("opacity_over_life", curve=[[0, 0], [0.5, 1], [1, 0]])
    run = Run([one(lifetime=2), fade, node("kill", opacity=0.5)])
    assert [len(run.at(time)) for time in (0.1, 1.45, 1.55)] == [1, 1, 0]


def test_slow_particles_and_wired_conditions_kill():
    run = Run([thrown([8, 0, 0]), node("drag", coefficient=1), node("kill", when="slower", speed=8 / math.e)])
    assert [len(run.at(time)) for time in (0.99, 1.01)] == [1, 0]
    test = [node("expression", text="position.x > 3 and id % 2 == 0")]
    run = Run(
        [thrown([1, 0, 0], burst=6), node("kill", when="condition")],
        test,
        wires=[("expression.value", "kill.condition")],
    )
    assert [run.at(time).id.tolist() for time in (2.9, 3.1)] == [[0, 1, 2, 3, 4, 5], [1, 3, 5]]


def test_a_condition_fires_each_time_it_comes_true(fps):
    wires = [
        ("expression.value", "condition_event.condition"),
        ("condition_event.on_condition", "child.trigger"),
    ]
    run = Run(
        [one(), node("condition_event")],
        [node("expression", text="sin(age * tau) > 0.5")],
        [one("child")],
        wires=wires,
        fps=fps,
    )
    assert 3 - run.at(3, "child").age == approx(np.arange(3) + 1 / 12, abs=1e-4)


@pytest.mark.parametrize(
    ("pace", "gap"), [({"per_second": 500}, 0.04), ({"per_second": 0, "per_metre": 10}, 0.1)]
)
def test_path_events_are_even_and_end_with_the_particle(fps, pace, gap):
    chain = [thrown([20, 0, 0], lifetime=0.51), node("path_event", **pace)]
    children = Run(chain, [one("child")], wires=[("path_event.on_path", "child.trigger")], fps=fps).at(
        1, "child"
    )
    assert children.position[:, 0] == approx(np.arange(gap / 2, 10.2, gap), abs=1e-3)


def test_too_many_path_events_are_counted():
    chain = [one(), node("path_event", per_second=60_000)]
    frame = Run(chain, [one("child")], wires=[("path_event.on_path", "child.trigger")]).frame(0.1)
    assert len(frame["child"]) == 6 * 256
    assert frame.problems[0].message.startswith(f"dropped {6000 - 6 * 256:,} events")


def test_children_take_a_chance_and_inherit():
    parent = thrown([3, -4, 0], burst=10_000, position=[0, 1, 0], colour="#ff8000", size=0.5, lifetime=0.5)
    child = one(
        "child",
        chance=0.3,
        inherit_colour=True,
        inherit_size=True,
        size=3,
        aim="event_normal",
        speed=2,
        inherit_velocity=0.5,
    )
    chain = [
        parent,
        node("plane_collider", normal=[0, 1, 0]),
        node("size_over_life"),
        node("opacity_over_life"),
    ]
    children = Run(chain, [child], wires=[("plane_collider.on_hit", "child.trigger")]).at(1, "child")
    assert len(children) == approx(3000, abs=150)
    assert children.describe(0)["parent_emitter"] == "emitter"
    assert children.velocity[0] == approx([1.5, 0, 0], abs=1e-5)
    assert children.colour[0] == approx([1, 128 / 255, 0, 1])
    assert children.size[0] == approx(0.75, rel=1e-4)


def test_events_nest_within_one_step_and_merge_from_several_parents():
    names = ["emitter", "a", "b", "c", "d"]
    wires = [(f"{parent}.on_birth", f"{child}.trigger") for parent, child in pairwise(names)]
    frame = Run(
        *[[one(name, burst=2, position=[1, 0, 0])] for name in names],
        wires=[*wires, ("emitter.on_birth", "d.trigger")],
    ).frame(0)
    assert frame["d"].position[:, 0].tolist() == [2] * 4 + [5] * 32
    assert [frame["d"].describe(row)["parent_emitter"] for row in (0, -1)] == ["emitter", "c"]


def test_a_runaway_chain_stops_at_its_caps_and_says_so():
    instant = Run(
        [one()],
        [one("child")],
        wires=[("emitter.on_birth", "child.trigger"), ("child.on_birth", "child.trigger")],
    ).frame(1)
    assert len(instant["child"]) == 16
    assert "16 deep" in instant.problems[0].message
    wires = [("emitter.on_birth", "child.trigger"), ("child.on_death", "child.trigger")]
    doubling = Run([one()], [one("child", burst=40, lifetime=0.1)], wires=wires).frame(0.45)
    assert len(doubling["child"]) == 1_000_000
    assert (
        f"dropped {40**4 + 40 * 10**6 - 2 * 10**6:,} births at its cap of 1,000,000"
        in doubling.problems[0].message
    )


def lively(**settings):
    emitter = node(
        "emitter",
        rate=203,
        variance=100,
        burst=9,
        lifetime=between(0.5, 2.7),
        colour=keys([0, "#ff0000"], [2, "#0000ff"]),
    )
    jitter = node("random", kind="direction", each_step=True)
    chain = [
        emitter,
        GRAVITY,
        node("turbulence", octaves=2, evolution=0.7),
        node("force_field"),
        node("plane_collider", roughness=0.5),
        node("sprites"),
    ]
    child = [
        node("emitter", "child", burst=2, chance=0.5, lifetime=0.9, inherit_colour=True),
        node("turbulence", "stir"),
    ]
    wires = [("plane_collider.on_hit", "child.trigger"), ("random.value", "force_field.force")]
    return Run(
        chain,
        child,
        [jitter],
        [node("camera", fov=keys([0, 30], [9, 60]))],
        wires=wires,
        duration=2,
        **settings,
    )


def test_prewarming_is_playing(fps):
    assert bits(lively(fps=fps, prewarm=5).frame(0)) == bits(lively(fps=fps).frame(5))


def test_a_loop_starts_warm_and_repeats_exactly(fps):
    def picture(time):
        arrays, problems, camera = bits(run.frame(time))
        return (
            {key: value for key, value in arrays.items() if key[1] not in ("id", "parent")},
            problems,
            camera,
        )

    run = lively(fps=fps, loop=True)
    assert len(run.at(0)) > 250 and len(run.at(0, "child")) > 100
    for time in (0, 0.5, 1.9875):
        assert picture(time) == picture(time + 2) == picture(time + 6)
    assert picture(0) != picture(1)
    assert len(np.unique(run.at(2).id)) == len(run.at(2))


def test_a_loop_has_no_jump_at_its_seam():
    run = Run(
        [one(burst=0, rate=50, shape="box", lifetime=5), node("turbulence", evolution=0.8)],
        loop=True,
        duration=2,
        fps=240,
    )
    oldest = run.at(2).id[100]
    speeds = np.array([(frame := run.at(2 + n / 240)).velocity[frame.row_of(oldest)] for n in range(-5, 6)])
    assert np.abs(np.diff(speeds, 2, axis=0)).max() < 0.1 * np.abs(np.diff(speeds, axis=0)).max()


def test_maths_on_the_id_repeats_in_a_loop():
    chains = [one(burst=3, lifetime=1)], [node("expression", text="id")]
    run = Run(*chains, wires=[("expression.value", "emitter.speed")], loop=True, duration=2)
    assert [run.at(time).velocity[:, 1].tolist() for time in (0.5, 4.5)] == [[0, 1, 2]] * 2


def test_a_loop_that_cannot_repeat_says_so():
    frame = Run([one(lifetime=1e6)], loop=True, duration=10, fps=5).frame(0)
    assert "does not repeat exactly" in frame.problems[0].message
