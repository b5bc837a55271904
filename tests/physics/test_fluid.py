"""Water, against hydrostatics, an experiment and the laws that it must keep."""

import numpy as np
import pytest
import trimesh

import sparkloom_sim as sl
from building import G, Run, between, bits, effect, keys, node, one, write_obj

DX = 0.02
GRAVITY = node("gravity")


def water(spacing=DX, **params):
    return node("fluid", spacing=spacing, **params)


def box(cells, spacing):
    """A box that is so many spacings wide, high and deep, and stands on the origin."""
    extent = [count * spacing for count in cells]
    return {"shape": "box", "extent": extent, "position": [0, extent[1] / 2, 0]}


def block(*cells, spacing=DX, id="emitter", **params):
    return node(
        "emitter", id, **{**box(cells, spacing), "fill": spacing, "speed": 0, "lifetime": 1e4, **params}
    )


def tank(*cells, spacing=DX, **params):
    return node("shape_collider", "tank", **{**box(cells, spacing), "container": True, **params})


def tap(**params):
    downwards = {"position": [0, 0.4, 0], "direction": [0, -1, 0], "spread": 0, "speed": 1}
    return node("emitter", **{**downwards, "lifetime": 100, **params})


def speeds(particles):
    return np.linalg.norm(particles.velocity, axis=1)


def depth(particles):
    """Of a level pool on the ground: twice the height of its centre of mass."""
    return 2 * particles.position[:, 1].mean()


def test_still_water_keeps_its_volume_and_comes_to_rest(fps):
    run = Run([block(6, 25, 6), GRAVITY, water(), tank(6, 60, 6)], fps=fps)
    for seconds in (1, 3):
        assert depth(run.at(seconds)) == pytest.approx(25 * DX, rel=0.03)
    assert speeds(run.at(3)).max() < 0.03
    assert speeds(run.at(3)).mean() < 0.003


def test_a_dam_break_s_front_follows_martin_and_moyce(fps):
    a = 12 * DX
    run = Run([block(12, 24, 6, position=[-3 * a, a, 0]), GRAVITY, water(), tank(84, 60, 6)], fps=fps)
    for time, front in ((1.60, 1.88), (2.28, 2.69), (2.95, 3.73)):
        furthest = run.at(time / np.sqrt(2 * G / a)).position[:, 0].max() + DX / 2 + 3.5 * a
        assert furthest == pytest.approx(front * a, rel=0.2)


@pytest.mark.parametrize(
    ("spacing", "deep", "gravity"), [(0.001, 25, G), (5, 25, G), (DX, 25, 100), (0.1, 60, G)]
)
def test_it_holds_its_volume_at_any_scale_gravity_and_depth(spacing, deep, gravity):
    pull = node("gravity", acceleration=[0, -gravity, 0])
    run = Run([block(5, deep, 5, spacing=spacing), pull, water(spacing), tank(5, 200, 5, spacing=spacing)])
    settled = run.at(7 * np.sqrt(deep * spacing / gravity))
    assert depth(settled) == pytest.approx(deep * spacing, rel=0.03)
    assert speeds(settled).mean() < 0.03 * np.sqrt(gravity * spacing)


def test_mass_plays_no_part():
    def fallen(mass):
        return Run([block(4, 6, 4, mass=mass), GRAVITY, water(), tank(8, 60, 4)]).at(0.3).position

    assert fallen(between(1e-4, 1e3)) == pytest.approx(fallen(1), abs=1e-4)


def walls_of(kind, folder):
    """Colliders that all make the same tank, 8 spacings square."""
    half = 4 * DX
    if kind == "mesh":
        cube = trimesh.creation.box([2 * half, 1, 2 * half]).subdivide()
        path = write_obj(folder / "tank.obj", cube.vertices, cube.faces)
        return [node("mesh_collider", mesh=path, position=[0, 0.5, 0])]
    if kind == "doubled":
        return [tank(8, 60, 8), node("plane_collider")]
    if kind == "soft":
        return [tank(8, 60, 8, response="soft")]
    normals = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]]
    sides = [node("plane_collider", f"side{n}", normal=normal, position=[-half * part for part in normal])
             for n, normal in enumerate(normals)]  # fmt: skip
    return [node("plane_collider"), *sides]


@pytest.mark.parametrize("kind", ["planes", "mesh", "doubled", "soft"])
def test_it_does_not_stack_against_walls_or_in_corners(kind, tmp_path):
    settled = Run([block(8, 10, 8), GRAVITY, water(), *walls_of(kind, tmp_path)]).at(1)
    x, y, z = abs(settled.position.T) / DX
    assert depth(settled) == pytest.approx(10 * DX, rel=0.03)
    assert (y < 1).sum() == pytest.approx(64, rel=0.1)
    assert (x > 3).sum() == pytest.approx(160, rel=0.1)
    assert ((x > 3) & (z > 3)).sum() == pytest.approx(40, rel=0.15)
    assert max(x.max(), z.max()) < 3.65
    assert speeds(settled).mean() < 0.02


def test_a_round_tank_holds_its_volume():
    jar = node(
        "shape_collider", shape="cylinder", container=True, radius=6 * DX, height=1, position=[0, 0.5, 0]
    )
    settled = Run([block(8, 20, 8), GRAVITY, water(), jar]).at(1.5)
    assert depth(settled) == pytest.approx(8 * 20 * 8 * DX / (np.pi * 36), rel=0.05)


def test_in_a_tank_that_speeds_up_its_surface_tilts_to_match():
    track = keys([0, [0, 0.6, 0], [0, 2]], [2, [6, 0.6, 0]])  # a parabola: 3 m/s²
    run = Run([block(16, 8, 4), GRAVITY, water(viscosity=0.1), tank(16, 60, 4, position=track)])
    x = run.at(1.5).position[:, 0] - 1.5 * 1.5**2
    assert x.mean() == pytest.approx(-3 / G * (16 * DX) ** 2 / (12 * 8 * DX), rel=0.1)


def test_it_sloshes_with_the_period_of_a_gravity_wave_and_keeps_going():
    lean = node("gravity", acceleration=keys([0, [2, -G, 0], "step"], [0.3, [0, -G, 0]]))
    run = Run([block(24, 8, 4), lean, water(friction=0), tank(24, 60, 4)])
    sway = np.array([each.position[:, 0].mean() for each in run.history(2)])[18:]
    crossings = np.flatnonzero(np.diff(np.sign(sway))) / 60
    k = np.pi / (24 * DX)
    assert 2 * np.diff(crossings).mean() == pytest.approx(
        2 * np.pi / np.sqrt(G * k * np.tanh(k * 8 * DX)), rel=0.07
    )
    assert len(crossings) >= 4
    assert abs(sway[45:]).max() > 0.4 * abs(sway).max()


@pytest.mark.parametrize("rate", [1500, 20_000])
def test_a_point_emitter_pours_a_stream_that_fills_a_tank(rate, fps):
    run = Run([tap(rate=rate, stop=800 / rate), GRAVITY, water(), tank(12, 60, 12)], fps=fps)
    falling = run.at(0.16)
    assert np.hypot(falling.velocity[:, 0], falling.velocity[:, 2]).max() < 1
    assert max(each.position[:, 1].max() for each in run.history(1.6)[1:]) < 0.45
    assert depth(run.at(1.6)) == pytest.approx(800 / 144 * DX, rel=0.06)


def test_drops_that_fall_into_a_deep_pool_add_no_energy():
    drops = block(
        2, 2, 2, id="drops", position=[0, 0.5, 0], start=0.5, speed=3, direction=[0, -1, 0], spread=0
    )
    shared = [GRAVITY, water(), tank(10, 60, 10)]
    run = Run([block(10, 10, 10), *shared], [drops, shared[0]], fps=30)
    frames = [run.frame(number / 30) for number in range(17, 24)]
    energies = [sum((speeds(each) ** 2).sum() for each in frame.values()) for frame in frames]
    assert max(energies) < 8 * (3**2 + 2 * G * 0.35)


def test_a_spring_under_water_raises_the_level_by_what_it_adds():
    spring = tap(id="spring", position=[0, 0.05, 0], speed=0.2, rate=500, stop=0.64)
    frame = Run([block(8, 8, 8), GRAVITY, water(), tank(8, 60, 8)], [spring, GRAVITY]).frame(1.3)
    heights = np.concatenate([each.position[:, 1] for each in frame.values()])
    assert 2 * heights.mean() == pytest.approx(13 * DX, rel=0.03)


def test_blobs_that_collide_keep_their_momentum():
    fast = block(5, 5, 5, position=[-0.15, 0.01, 0], speed=2, direction=[1, 0, 0], spread=0)
    run = Run([fast, water()], [block(5, 5, 5, id="still", position=[0, 0, 0]), water()])
    before, after = (sum(each.velocity.sum(0) for each in run.frame(t).values()) for t in (1 / 60, 0.3))
    assert after == pytest.approx(before, abs=0.25)
    assert run.at(0.3, "still").velocity[:, 0].mean() > 0.5


def test_viscosity_and_friction_each_slow_its_spreading():
    def reach(**params):
        return Run([block(6, 12, 4), GRAVITY, water(**params), tank(200, 60, 4)]).at(0.4).position[:, 0].std()

    assert reach() > 1.2 * reach(viscosity=0.3) > 1.8 * reach(viscosity=5)
    assert reach() > 1.1 * reach(friction=1)


def test_cohesion_holds_a_stirred_blob_together():
    def width(cohesion):
        return (
            Run([block(5, 5, 5, speed=0.15, spread=180), water(cohesion=cohesion)])
            .at(1)
            .position.std(0)
            .max()
        )

    cube = 5 * DX / np.sqrt(12)
    assert width(1) == pytest.approx(cube, rel=0.2)
    assert width(0) > 2 * cube


@pytest.mark.parametrize(("adhesion", "clings"), [(0, False), (1, True)])
def test_adhesion_holds_a_film_under_a_ceiling(adhesion, clings):
    ceiling = node("plane_collider", position=[0, DX, 0], normal=[0, -1, 0])
    heights = Run([block(6, 1, 6), GRAVITY, water(adhesion=adhesion), ceiling]).at(0.5).position[:, 1]
    assert ((heights > -DX) == clings).all()


def test_it_does_not_bounce_but_its_hits_are_events():
    floor = node("plane_collider", restitution=1)
    run = Run(
        [one(position=[0, 1, 0]), GRAVITY, water(), floor],
        [one("hit")],
        wires=[("plane_collider.on_hit", "hit.trigger")],
    )
    assert run.at(0.6).position[0, 1] < DX
    assert len(run.at(0.6, "hit")) == 1


def test_coincident_particles_part_gently():
    run = Run([one(burst=1000), water()])
    assert max(speeds(each).max() for each in run.history(1)) < 2
    ball = (1000 * 3 / (4 * np.pi)) ** (1 / 3) * DX
    assert np.linalg.norm(run.at(1).position, axis=1).mean() > 0.7 * ball


def test_an_overfilled_container_stays_finite_and_says_so():
    frame = Run([block(8, 8, 8, spacing=DX / 2), GRAVITY, water(), tank(4, 4, 4)]).frame(0.8)
    assert len(frame["emitter"]) == 8**3
    assert abs(frame["emitter"].position - [0, 2 * DX, 0]).max() < 2 * DX
    assert [problem.node for problem in frame.problems if "no room" in problem.message] == ["fluid"]


def test_it_says_when_its_spacing_is_too_fine_for_the_frame_rate():
    def warnings(fps):
        frame = Run([block(2, 2, 2, spacing=1e-3), GRAVITY, water(1e-3)], fps=fps).simulation.seek(3)
        return [problem.message for problem in frame.problems]

    assert warnings(60) == []
    assert "softened for 3 steps" in warnings(4)[0]


@pytest.mark.parametrize("seed", range(6))
def test_extreme_settings_lose_no_particle_and_gain_no_speed(seed):
    random = np.random.default_rng(seed)
    spacing = [1e-4, 1e-2, 1e3][seed % 3]
    most = {"viscosity": 10, "cohesion": 10, "adhesion": 10, "friction": 3}
    params = {name: high * int(random.integers(2)) for name, high in most.items()}
    chain = [
        block(4, 4, 4, spacing=spacing),
        GRAVITY,
        water(spacing, **params),
        tank(6, 8, 6, spacing=spacing),
    ]
    after = Run(chain, fps=[4, 60][seed % 2]).simulation.seek(8)["emitter"]
    assert len(after) == 64
    assert speeds(after).max() < max(10 * np.sqrt(G * spacing), 0.2)


def test_any_order_of_seeks_any_back_end_and_any_thread_count_give_the_same_bits():
    def pool(count):
        source = tap(id="tap", rate=2000, lifetime=between(0.1, 1))
        return effect([block(count, 7, count), GRAVITY, water(), tank(30, 60, 30)], [source, GRAVITY])

    played, sought = sl.Simulation(pool(24), threads=1), sl.Simulation(pool(24), threads=3)
    expected = {number: bits(played.seek(number)) for number in (1, 4, 17)}
    for number in (17, 1, 4):
        assert bits(sought.seek(number)) == expected[number]
    assert bits(sl.Simulation(pool(24), "numpy").seek(1)) == expected[1]
