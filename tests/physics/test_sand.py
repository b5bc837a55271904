"""Particles that collide with each other: impacts against closed forms, and heaps."""

import numpy as np
import pytest
import trimesh

import sparkloom_sim as sl
from building import G, Run, between, bits, effect, node, one, thrown, write_obj

GRAVITY = node("gravity")
ROUGH_FLOOR = node("plane_collider", "floor", friction=1)
GRAIN = 0.1


def balls(**params):
    return node("particle_collision", "balls", **{"friction": 0, **params})


def ball(id, position, velocity=(0, 0, 0), **params):
    params = {"id": id, "position": position, "size": 0.2, **params}
    return thrown(list(velocity), **params) if any(velocity) else one(**params)


def poured(friction, floor=ROUGH_FLOOR, **options):
    spout = node(
        "emitter", rate=250, stop=2.4, shape="disc", radius=2 * GRAIN, position=[0, 1, 0],
        direction=[0, -1, 0], spread=0, speed=1, size=between(0.8 * GRAIN, GRAIN), lifetime=100,
    )  # fmt: skip
    return Run([spout, GRAVITY, node("sand", friction=friction), floor], **options)


def slope(grains):
    """Of the cone with the same median height, 0.206 of its own, and median radius, half of its own."""
    x, y, z = grains.position.T
    return np.median(y) / 0.206 / (2 * np.median(np.hypot(x - np.median(x), z - np.median(z))))


def deepest_overlap(grains):
    """As a share of the distance at which two touch."""
    apart = np.linalg.norm(grains.position[:, None] - grains.position, axis=2) + np.eye(len(grains)) * 1e9
    return 1 - (apart / ((grains.size[:, None] + grains.size) / 2)).min()


@pytest.mark.parametrize("speed", [0.5, 2, 80])
def test_equal_spheres_head_on_swap_velocities(speed, fps):
    elastic = balls(restitution=1)
    run = Run(
        [ball("a", [-1, 0, 0], [speed, 0, 0]), elastic], [ball("b", [1, 0, 0], [-1, 0, 0]), elastic], fps=fps
    )
    meeting, frame = 1.8 / (speed + 1), run.frame(1.5)
    assert frame["a"].velocity[0] == pytest.approx([-1, 0, 0], abs=1e-3)
    assert frame["b"].velocity[0] == pytest.approx([speed, 0, 0], abs=1e-3)
    assert frame["a"].position[0, 0] == pytest.approx(-1 + speed * meeting - (1.5 - meeting), abs=2e-3)


@pytest.mark.parametrize("seed", range(8))
def test_a_glancing_impact_of_unequal_balls_follows_the_closed_form(seed):
    random = np.random.default_rng(seed)
    size, mass, speed = 0.2 * 10 ** random.uniform(-1, 1), 10 ** random.uniform(-2, 2), random.uniform(4, 9)
    restitution, friction, sine = random.uniform(0, [1, 0.5, 0.9])
    collide = balls(restitution=restitution, friction=friction)
    frame = Run(
        [ball("a", [-2, sine * (0.1 + size / 2), 0], [speed, 0, 0]), collide],
        [ball("b", [0, 0, 0], size=size, mass=mass), collide],
    ).frame(0.7)
    cosine = np.sqrt(1 - sine**2)
    along = (1 + restitution) * speed * cosine
    change = along * np.array([cosine, -sine, 0]) + min(friction * along, speed * sine) * np.array(
        [sine, cosine, 0]
    )
    assert frame["b"].velocity[0] == pytest.approx(change / (1 + mass), abs=0.02)
    assert frame["a"].velocity[0] == pytest.approx([speed, 0, 0] - change * mass / (1 + mass), abs=0.02)


def test_an_impact_passes_along_a_row_as_in_newton_s_cradle():
    elastic = balls(restitution=1)
    row = node("emitter", "row", shape="box", extent=[0.8, 0.2, 0.2], fill=0.2, size=0.2, speed=0, lifetime=9)
    frame = Run([ball("a", [-1, 0, 0], [2, 0, 0]), elastic], [row, elastic]).frame(0.5)
    assert frame["a"].velocity[0, 0] == pytest.approx(0, abs=1e-3)
    assert np.sort(frame["row"].velocity[:, 0]) == pytest.approx([0, 0, 0, 2], abs=1e-3)


def test_an_elastic_gas_keeps_its_energy_and_its_distance():
    gas = node(
        "emitter",
        shape="box",
        fill=0.2,
        size=between(0.05, 0.15),
        mass=between(1, 5),
        speed=2,
        spread=180,
        lifetime=9,
    )
    jar = node("shape_collider", shape="box", container=True, restitution=1, friction=0)
    run = Run([gas, balls(restitution=1), jar])
    before, after = run.at(0), run.at(2)
    energies = [(each.attribute("mass") * (each.velocity**2).sum(1)).sum() for each in (before, after)]
    assert energies[1] == pytest.approx(energies[0], rel=0.02)
    assert np.linalg.norm(after.velocity, axis=1).std() > 0.5
    assert deepest_overlap(after) < 0.05


def test_each_of_two_balls_tells_of_the_hit_where_and_when_it_happens(fps):
    run = Run(
        [ball("a", [-1, 0, 0], [3, 0, 0]), balls()],
        [ball("b", [0, 0, 0]), balls()],
        [one("spark", speed=1, aim="event_normal")],
        wires=[("balls.on_hit", "spark.trigger")],
        fps=fps,
    )
    sparks, age = run.at(0.5, "spark"), 0.5 - 0.8 / 3
    assert sparks.age == pytest.approx([age, age], abs=1e-4)
    assert np.sort(sparks.position[:, 0]) == pytest.approx([-0.1 - age, -0.1 + age], abs=1e-3)


def test_a_lone_ball_bounces_on_a_collider_as_it_would_without_the_node():
    run = Run([ball("emitter", [0, 1.1, 0]), GRAVITY, balls(), node("plane_collider")])
    assert max(each.position[0, 1] for each in run.history(0.85)[30:]) == pytest.approx(0.35, abs=0.012)


def test_poured_sand_keeps_its_slope_and_does_not_creep(fps):
    run = poured(0.6, fps=fps)
    heap, later = run.at(4.5), run.at(5.5)
    assert 0.45 < slope(later) < 0.85
    assert abs(later.position - heap.position).max() < GRAIN / 1000
    assert deepest_overlap(later) < 0.1
    assert later.position[:, 1].min() >= 0.4 * GRAIN


@pytest.mark.parametrize("floor", [ROUGH_FLOOR, node("plane_collider")], ids=["rough", "default"])
def test_the_slope_grows_with_friction(floor):
    low, middle, high = (slope(poured(friction, floor).at(3.3)) for friction in (0.25, 0.6, 1.2))
    assert low * 1.2 < middle < high / 1.2


def test_a_heap_at_rest_fires_no_events():
    counter = one("hits", lifetime=0.5)
    grains = node(
        "emitter",
        shape="sphere",
        position=[0, 0.6, 0],
        fill=GRAIN * 1.1,
        size=GRAIN,
        speed=0.2,
        spread=180,
        lifetime=9,
    )
    wires = [("sand.on_hit", "hits.trigger"), ("floor.on_hit", "hits.trigger")]
    run = Run([grains, GRAVITY, node("sand"), ROUGH_FLOOR], [counter], wires=wires)
    assert len(run.at(0.6, "hits")) > 100
    assert len(run.at(2.5, "hits")) == 0


@pytest.mark.parametrize(("friction", "slides"), [(0.3, True), (0.45, False)])
def test_a_ball_on_a_ramp_obeys_the_collider_s_friction(friction, slides):
    normal = np.array([np.sin(angle := np.radians(20)), np.cos(angle), 0])
    ramp = node("plane_collider", normal=normal.tolist(), friction=friction)
    speed = np.linalg.norm(
        Run([ball("emitter", (normal * 0.1).tolist()), GRAVITY, balls(), ramp]).at(1).velocity
    )
    assert speed == pytest.approx(slides * G * (normal[0] - friction * normal[1]), abs=0.01)


def test_a_column_30_deep_settles_in_a_mesh_and_gives_little(tmp_path):
    cube = trimesh.creation.box([3 * GRAIN, 10, 3 * GRAIN])
    shaft = node(
        "mesh_collider", mesh=write_obj(tmp_path / "shaft.obj", cube.vertices, cube.faces), position=[0, 5, 0]
    )
    column = node(
        "emitter",
        shape="box",
        extent=[0.3, 3, 0.3],
        position=[0, 1.5, 0],
        fill=GRAIN,
        size=0.99 * GRAIN,
        speed=0,
        lifetime=9,
    )
    run = Run([column, GRAVITY, node("sand"), shaft])
    settled, later = run.at(2.5).position, run.at(3).position
    assert later[:, 1].max() == pytest.approx(29.5 * 0.99 * GRAIN, rel=0.04)
    assert abs(later - settled).max() < GRAIN / 200


def test_a_boulder_rests_on_sand():
    shared = [
        GRAVITY,
        node("sand"),
        node("shape_collider", shape="box", container=True, extent=[1, 4, 1], position=[0, 2, 0]),
    ]
    bed = node(
        "emitter",
        shape="box",
        extent=[1, 0.5, 1],
        position=[0, 0.25, 0],
        fill=GRAIN,
        size=between(0.085, 0.1),
        speed=0.3,
        spread=180,
        lifetime=9,
    )
    frame = Run([bed, *shared], [ball("boulder", [0, 1, 0], size=0.6, mass=200), GRAVITY]).frame(2)
    gaps = (
        np.linalg.norm(frame["emitter"].position - frame["boulder"].position, axis=1)
        - frame["emitter"].size / 2
    )
    assert gaps.min() == pytest.approx(0.3, abs=GRAIN / 10)
    assert frame["boulder"].position[0, 1] > 0.45
    assert abs(frame["boulder"].velocity).max() < 0.01


def test_cloth_that_crumples_does_not_pass_through_itself():
    sheet = node(
        "cloth", pins="none", resolution=16, width=1, height=1, rotation=[8, 0, 5], position=[0, 0.6, 0]
    )
    crumpled = Run([sheet, GRAVITY, balls(radius=0.6), ROUGH_FLOOR]).at(1.2, "cloth")
    row, column = np.divmod(crumpled.id, 16)
    steps = abs(row[:, None] - row) + abs(column[:, None] - column)
    apart = np.linalg.norm(crumpled.position[:, None] - crumpled.position, axis=2) / crumpled.size
    assert 1 < apart[steps > 3].min() < 1.3  # folds touch
    assert np.median(apart[steps == 1]) == pytest.approx(1, rel=0.02)  # though neighbours overlap


def test_coincident_particles_part_without_gaining_speed():
    parted = Run([one(burst=300, size=GRAIN), node("sand")]).at(2)
    assert deepest_overlap(parted) < 0.1
    assert abs(parted.velocity).max() < 0.01


@pytest.mark.parametrize("size", [0, 1e-6, between(0, 0.5), 50])
def test_any_size_in_an_overfilled_container_stays_finite(size):
    jar = node("shape_collider", container=True, radius=0.3)
    frame = Run(
        [
            one(burst=300, size=size, shape="sphere", radius=0.1, speed=1, spread=180),
            GRAVITY,
            balls(restitution=1),
            jar,
        ]
    ).frame(0.2)
    assert len(frame["emitter"]) == 300
    assert np.isfinite(frame["emitter"].position).all()


def test_any_order_of_seeks_and_any_back_end_give_the_same_bits():
    grains = node("emitter", rate=600, position=[0, 0.3, 0], speed=1, lifetime=between(0.3, 2))
    heap = effect([grains, GRAVITY, node("sand"), ROUGH_FLOOR])
    played, sought = sl.Simulation(heap, "numpy"), sl.Simulation(heap, threads=2)
    expected = {number: bits(played.seek(number)) for number in (5, 33, 40)}
    for number in (40, 5, 33):
        assert bits(sought.seek(number)) == expected[number]
