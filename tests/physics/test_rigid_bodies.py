"""Rigid bodies, joints and ragdolls, against closed forms. Poses are read as a renderer reads them."""

from itertools import combinations

import numpy as np
import pytest
import trimesh
from pxr import Usd, UsdGeom

import sparkloom_sim as sl
from building import G, Run, between, bits, effect, keys, node, write_obj
from sparkloom_sim.geometry.mannequin import PARTS
from sparkloom_sim.runtime.joined import bodies_of, poses_of

GRAVITY, SURFACE = node("gravity"), node("surface")
BRICK = [0.6, 0.2, 0.4]


def body(id="emitter", **params):
    return node("rigid_body", id, **params)


def doll(**params):
    return node("ragdoll", "emitter", **params)


def floor(**params):
    return node("plane_collider", **{"friction": 0.5, **params})


def centre(particles):
    return np.average(particles.position.astype(float), axis=0, weights=particles.attribute("mass"))


def momenta(*all_particles):
    """Linear, and angular about the centre of mass."""
    mass, position, velocity = (
        np.concatenate([each.attribute(name) for each in all_particles]).astype(float)
        for name in ("mass", "position", "velocity")
    )
    return mass @ velocity, mass @ np.cross(position - mass @ position / mass.sum(), velocity)


def energy(particles):
    return particles.attribute("mass") @ (particles.velocity.astype(float) ** 2).sum(axis=1) / 2


def fastest(particles):
    return np.linalg.norm(particles.velocity, axis=1).max()


def turns(particles):
    return poses_of(particles, particles.structure).turns


def about_z(particles):
    return np.degrees(np.arctan2(*turns(particles)[0, 1::-1, 0]))


def drawn(particles):
    return bodies_of(particles).points


def said(run, seconds=0.5):
    found = [*run.simulation.diagnostics, *run.frame(seconds).problems]
    return " ".join(each.message for each in found)


@pytest.fixture
def mesh_file(tmp_path):
    return lambda mesh: write_obj(tmp_path / "mesh.obj", mesh.vertices, mesh.faces)


def test_a_tumbling_body_keeps_its_lengths_momenta_and_energy(fps):
    """It spins near its middle axis, so it flips over again and again."""
    run = Run([body(extent=BRICK, mass=3, velocity=[1, 0.5, 0], angular_velocity=[20, 30, 500])], fps=fps)
    history = [run.at(n / 2) for n in range(21)]
    lengths = [np.linalg.norm(p.position[:, None] - p.position, axis=2) for p in history]
    # The inertia of a solid box, about each axis.
    spin = 3 * (np.square(BRICK).sum() - np.square(BRICK)) / 12 * np.radians([20, 30, 500])
    for particles, now in zip(history, lengths, strict=True):
        assert now == pytest.approx(lengths[0], rel=1e-4)
        linear, angular = momenta(particles)
        assert linear == pytest.approx([3, 1.5, 0], abs=2e-3)
        assert angular == pytest.approx(spin, abs=3e-3 * spin[2])
        assert energy(particles) == pytest.approx(energy(history[0]), rel=2e-3)
    assert min(turns(particles)[0, 2, 2] for particles in history) < -0.8


@pytest.mark.parametrize("shape", ["box", "sphere", "capsule", "cylinder"])
def test_a_dropped_body_comes_to_rest_on_the_floor(shape):
    run = Run([body(shape=shape, position=[0, 0.8, 0], rotation=[20, 30, 40]), GRAVITY, floor()])
    rested, later = run.at(2.5), run.at(3.5)
    assert centre(rested)[1] == pytest.approx(0.25, abs=1e-3)
    assert drawn(rested)[:, 1].min() == pytest.approx(0, abs=2e-3)
    assert np.abs(later.position - rested.position).max() < 1e-4


def test_a_box_slides_as_far_as_friction_allows(fps):
    run = Run([body(extent=BRICK, position=[0, 0.1, 0], velocity=[3, 0, 0]), GRAVITY, floor()], fps=fps)
    assert centre(run.at(1)) == pytest.approx([0.917, 0.1, 0], abs=0.009)
    assert fastest(run.at(1)) < 1e-4


@pytest.mark.parametrize(
    ("shape", "friction", "share"),
    [
        ("box", 0.4, 0),
        ("box", 0.2, 1 - 0.2 / np.tan(np.pi / 9)),
        ("sphere", 1, 5 / 7),
        ("cylinder", 1, 2 / 3),
    ],
)
def test_on_a_slope_it_holds_slides_or_rolls(shape, friction, share):
    tilted = node("gravity", acceleration=[G * np.sin(np.pi / 9), -G * np.cos(np.pi / 9), 0])
    lying = body(shape=shape, position=[0, 0.25, 0], rotation=[90, 0, 0])
    travelled = centre(Run([lying, tilted, floor(friction=friction)]).at(1))[0]
    assert travelled == pytest.approx(share * G * np.sin(np.pi / 9) / 2, rel=0.01, abs=1e-4)


def test_a_ball_bounces_by_its_restitution_and_tells_of_each_hit(fps):
    ball = body(shape="sphere", position=[0, 1.25, 0], restitution=1)
    marks = [[node("emitter", name, rate=0, burst=1, speed=0, lifetime=9)] for name in ("own", "floor")]
    wires = [("emitter.on_hit", "own.trigger"), ("plane_collider.on_hit", "floor.trigger")]
    run = Run([ball, GRAVITY, floor(restitution=0.5)], *marks, wires=wires, fps=fps)
    rising = run.at(0.6)
    assert centre(rising)[1] - 0.25 + energy(rising) / G == pytest.approx(0.25, rel=0.02)
    for name in ("own", "floor"):  # at 4.4, 2.2, 1.1 and 0.55 m/s
        assert run.at(2, name).position == pytest.approx(np.zeros((4, 3)), abs=0.01)


@pytest.mark.parametrize("shape", ["sphere", "box"])
def test_equal_bodies_of_two_sources_swap_velocities(shape, fps):
    elastic = {"shape": shape, "restitution": 1}
    run = Run(
        [body("a", position=[-1, 0, 0], velocity=[4, 0, 0], **elastic)],
        [body("b", position=[0, 0, 0], **elastic)],
        fps=fps,
    )
    assert momenta(run.at(0.3, "a"))[0] == pytest.approx([0, 0, 0], abs=0.04)
    assert momenta(run.at(0.3, "b"))[0] == pytest.approx([4, 0, 0], abs=0.04)


def test_a_stack_stands_still():
    run = Run([body(layers=8, position=[0, 0.25, 0]), GRAVITY, floor()])
    assert np.abs(run.at(2).position - run.at(0).position).max() < 5e-3
    assert fastest(run.at(2)) < 2e-3


def test_a_box_bears_one_a_hundred_times_its_mass():
    load = body(position=[0.05, 0.75, 0], mass=100)
    run = Run([load, GRAVITY], [body("under", position=[0, 0.25, 0]), GRAVITY, floor()])
    assert centre(run.at(0.5)) == pytest.approx([0.05, 0.75, 0], abs=1e-3)


@pytest.mark.parametrize("support", ["collider", "body"])
def test_a_beam_lies_across_a_rail_that_comes_between_its_particles(support):
    """Edge meets edge, and no particle of either is there."""
    rails = [{"extent": [0.01, 0.2, 2], "position": [x, 0.1, 0.11]} for x in (-0.37, 0.37)]
    beam = [body(extent=[2, 0.1, 0.1], position=[0, 0.35, 0]), GRAVITY]
    if support == "collider":
        run = Run(
            [*beam, *(node("shape_collider", f"r{n}", shape="box", **rail) for n, rail in enumerate(rails))]
        )
    else:
        run = Run(
            [*beam, floor()],
            *([body(f"r{n}", **rail), node("pin", f"p{n}", radius=9)] for n, rail in enumerate(rails)),
        )
    assert centre(run.at(1)) == pytest.approx([0, 0.25, 0], abs=2e-3)


def staircase():
    """Six steps, down towards +X. Also a line of points along each one's edge."""
    steps = [trimesh.creation.box(bounds=[[-3, -1, -3], [0.3 * n, 1.2 - 0.2 * n, 3]]) for n in range(6)]
    edges = [(0.3 * n, 1.2 - 0.2 * n, z) for n in range(6) for z in np.linspace(-1, 1, 201)]
    return trimesh.util.concatenate(steps), np.array(edges)


def test_a_box_tumbles_down_stairs_without_sinking_into_their_edges(mesh_file, fps):
    mesh, edges = staircase()
    thrown = body(
        position=[-0.1, 1.7, 0], rotation=[10, 25, 0], velocity=[1.5, 0, 0], angular_velocity=[0, 0, -200]
    )
    run = Run([thrown, GRAVITY, node("mesh_collider", mesh=mesh_file(mesh), friction=0.5), floor()], fps=fps)
    depths = [(0.25 - np.abs((edges - centre(p)) @ turns(p)[0]).max(axis=1)).max() for p in run.history(2.5)]
    assert -0.005 < max(depths) < 0.008
    assert centre(run.at(2.5))[0] > 1.5


def test_a_fast_body_stays_in_a_container():
    walls = node("shape_collider", shape="box", extent=[3, 3, 3], position=[0, 2, 0], container=True)
    for particles in Run([body(velocity=[100, 37, 61], restitution=1), walls], fps=30).history(0.5):
        assert np.abs(drawn(particles) - (0, 2, 0)).max() < 1.52


def test_a_moving_floor_carries_a_box():
    lift = floor(position=keys([0, [0, 0, 0]], [2, [1, 1, 0]]))
    particles = Run([body(position=[0, 0.25, 0]), GRAVITY, lift]).at(1)
    assert momenta(particles)[0] == pytest.approx([0.5, 0.5, 0], abs=0.01)


def test_a_mesh_has_the_inertia_of_its_solid(mesh_file):
    mesh = trimesh.creation.cone(0.3, 0.8).apply_translation([1, 0, 0])
    particles = Run([body(shape="mesh", mesh=mesh_file(mesh), angular_velocity=[90, 0, 90])]).at(0)
    assert centre(particles) == pytest.approx(mesh.center_mass + np.array([0, 2, 0]), abs=2e-3)
    expected = mesh.moment_inertia / mesh.volume @ np.radians([90, 0, 90])
    assert momenta(particles)[1] == pytest.approx(expected, rel=0.02, abs=1e-4)


@pytest.mark.parametrize("kept", [12, 10], ids=["closed", "open"])
def test_meshes_stack(kept, mesh_file):
    box = trimesh.creation.box(BRICK)
    path = mesh_file(trimesh.Trimesh(box.vertices, box.faces[:kept]))
    pile = body(shape="mesh", mesh=path, layers=2, gap=[0, 0.1, 0], position=[0, 0.15, 0])
    run = Run([pile, GRAVITY, floor(), SURFACE])
    assert drawn(run.at(1))[:, 1].max() == pytest.approx(0.4, abs=0.005 if kept == 12 else 0.03)
    assert fastest(run.at(1)) < 0.01
    assert ("not watertight" in said(run)) == (kept < 12)


def hinge(**params):
    return node("joint", **{"kind": "hinge", "position": [0, 2, 0], **params})


@pytest.mark.parametrize("holder", ["hinge", "pin"])
def test_a_hinged_rod_swings_with_its_closed_form_period(holder, fps):
    lean = np.radians(10)
    rod = body(
        extent=[0.1, 1, 0.1], position=[np.sin(lean) / 2, 2 - np.cos(lean) / 2, 0], rotation=[0, 0, 10]
    )
    history = Run([rod, hinge(kind=holder), GRAVITY], fps=fps).history(3)
    x = np.array([centre(particles)[0] for particles in history])
    crossed = np.flatnonzero(x[:-1] * x[1:] < 0)
    times = (crossed + x[crossed] / (x[crossed] - x[crossed + 1])) / fps
    period = 2 * np.pi * np.sqrt((1.01 / 12 + 0.25) / (G * 0.5)) * (1 + lean**2 / 16)
    assert times[2] - times[0] == pytest.approx(period, rel=2e-3)
    assert np.abs(x[2 * fps :]).max() == pytest.approx(x[0], rel=0.01)


def test_a_hinge_keeps_its_axis_and_its_limits(fps):
    door = body(extent=[1, 0.1, 0.4], position=[0.5, 2, 0], velocity=[0, 8, 3])
    history = Run([door, hinge(limited=True, lowest=-30, highest=70), GRAVITY], fps=fps).history(1.5)
    angles = [about_z(particles) for particles in history]
    assert 68 < max(angles) < 70.5
    assert -30.5 < min(angles) < -29.5
    for particles in history:
        assert turns(particles)[0, 2, 2] > np.cos(np.radians(0.5))
        assert centre(particles) - turns(particles)[0, :, 0] / 2 == pytest.approx([0, 2, 0], abs=1e-3)


def test_a_pin_keeps_within_its_swing(fps):
    rod = body(extent=[0.1, 1, 0.1], position=[0, 1.5, 0], velocity=[6, 0, 2], angular_velocity=[0, 400, 0])
    history = Run([rod, hinge(kind="pin", axis=[0, 1, 0], swing=40), GRAVITY], fps=fps).history(1)
    assert 39 < max(np.degrees(np.arccos(turns(p)[0, 1, 1].clip(max=1))) for p in history) < 40.5


def test_two_joined_bodies_keep_their_momenta_and_their_limits(fps):
    joint, extent = hinge(limited=True, lowest=-20, highest=50), [1, 0.1, 0.2]
    light = body("a", extent=extent, position=[0.5, 2, 0], velocity=[0, 3, 1], angular_velocity=[90, 0, 600])
    run = Run([light, joint], [body("b", extent=extent, position=[-0.5, 2, 0], mass=10), joint], fps=fps)
    frames = [run.frame(n / 30) for n in range(46)]
    bends = [turns(frame["b"])[0].T @ turns(frame["a"])[0] for frame in frames]
    angles = [np.degrees(np.arctan2(bend[1, 0], bend[0, 0])) for bend in bends]
    assert min(angles) > -20.5
    assert 49 < max(angles) < 50.5
    assert np.array(momenta(*frames[-1].values())) == pytest.approx(
        np.array(momenta(*frames[0].values())), abs=0.01
    )


def test_a_joint_holds_by_friction_until_it_is_released():
    """The beam's weight turns it with 4.9 N m."""
    beam = body(extent=[1, 0.1, 0.1], position=[0.5, 2, 0])
    firm, weak = (Run([beam, hinge(friction=torque, release=0.5), GRAVITY]) for torque in (5, 4))
    assert about_z(firm.at(0.5)) == pytest.approx(0, abs=0.05)
    assert about_z(weak.at(0.3)) == pytest.approx(
        -np.degrees((G / 2 - 4) / (1.01 / 12 + 0.25) * 0.045), rel=0.03
    )
    assert centre(firm.at(1))[1] == pytest.approx(2 - G / 8, abs=0.01)


def test_a_pin_node_carries_a_body_by_its_corner():
    hand = node("pin", radius=0.05, position=keys([0, [0.25, 2.25, 0.25]], [1, [1.25, 2.25, 0.25]]))
    particles = Run([body(), hand, GRAVITY, node("drag", coefficient=4)]).at(4)
    assert centre(particles) == pytest.approx([1.2375, 2.2375 - 0.2375 * 3**0.5, 0.2375], abs=0.01)


def doll_angles(particles):
    """For each joint, from standing to attention: its degrees about X, and the part's Y in its parent."""
    structure, found = particles.structure, {}
    axes = []
    for first, past in structure.bodies:
        own, now = structure.places[first:past], particles.position[first:past].astype(float)
        axes.append(np.linalg.lstsq(own - own.mean(axis=0), now - now.mean(axis=0))[0].T)
    for joint in structure.joints:
        bend = axes[joint["other"]].T @ axes[joint["one"]]
        found[PARTS[joint["one"]]] = np.degrees(np.arctan2(bend[2, 1], bend[1, 1])), bend[:, 1]
    return found


def deepest_overlap(particles):
    """Of the balls of parts that no joint joins."""
    structure = particles.structure
    balls = np.flatnonzero(structure.radii)
    pairs = np.array(list(combinations(balls, 2)))
    joined = np.eye(len(PARTS), dtype=bool)
    joined[structure.joints["other"], structure.joints["one"]] = True
    pairs = pairs[~joined[*structure.site_bodies[pairs].T]]
    return (
        structure.radii[pairs].sum(axis=1)
        - np.linalg.norm(np.diff(particles.position[pairs], axis=1)[:, 0], axis=1)
    ).max()


# Each part's Y in its parent, in the middle of its swing, and the swing's limit.
CONES = {
    "waist": ((0, 1, 0.17), 22),
    "chest": ((0, 1, 0.17), 22),
    "head": ((0, 1, 0.1), 40),
    "left thigh": ((-0.12, 1, -0.9), 60),
    "right thigh": ((0.12, 1, -0.9), 60),
    "left upper arm": ((-1, 0.45, -0.6), 95),
    "right upper arm": ((1, 0.45, -0.6), 95),
}


def test_a_ragdoll_falls_within_its_limits_and_comes_to_rest(fps):
    thrown = doll(position=[0, 2.5, 0], velocity=[2, 0, 1], angular_velocity=[150, 60, 40])
    run = Run([thrown, GRAVITY, floor()], fps=fps)
    for particles in (run.at(n / 30) for n in range(60)):
        angles = doll_angles(particles)
        for side in ("left", "right"):
            assert -2 < angles[f"{side} shin"][0] < 142
            assert -142 < angles[f"{side} forearm"][0] < 2
        for part, (middle, limit) in CONES.items():
            assert angles[part][1] @ middle / np.linalg.norm(middle) > np.cos(np.radians(limit + 2))
        assert deepest_overlap(particles) < 0.005
    rested = run.at(3.5)
    assert fastest(rested) < 2e-3
    assert np.abs(run.at(4).position - rested.position).max() < 1e-3
    assert -0.015 < drawn(rested)[:, 1].min() < 0.005
    assert centre(rested)[1] < 0.25


@pytest.mark.parametrize("pose", ["standing", "running", "spread"])
def test_a_ragdoll_starts_at_ease(pose):
    """Any pose beyond a limit, or with parts in each other, would move."""
    run = Run([doll(pose=pose, height=0.9, joint_friction=0)])
    assert np.abs(run.at(0.2).position - run.at(0).position).max() < 1e-4
    assert run.at(0).attribute("mass").sum() == pytest.approx(70)


def test_copies_have_their_own_random_values_and_die_whole():
    run = Run(
        [body(columns=6, gap=[1, 0, 0], velocity=between([0, -1, 0], [0, 1, 0]), lifetime=between(0.1, 0.5))]
    )
    speeds = run.at(0).velocity[:, 1].reshape(6, -1)
    assert not np.ptp(speeds, axis=1).any()
    assert len(set(speeds[:, 0])) == 6
    counts = {len(particles) / speeds.shape[1] for particles in run.history(0.6)}
    assert {0, 6} < counts <= set(range(7))


def test_a_body_that_loses_a_particle_goes_and_lets_its_joint_go():
    chain = body(rows=2, gap=[0, 0, 0.1])
    zone = node(
        "kill_zone",
        shape="sphere",
        radius=0.1,
        position=keys([0.2, [0, 9, 0], "step"], [0.3, [0.25, 2.25, 0.55]]),
    )
    run = Run([chain, node("joint", position=[0, 2, 0]), zone, SURFACE])
    assert len(run.at(0.5)) == len(run.at(0)) / 2
    assert centre(run.at(0.5)) == pytest.approx([0, 2, -0.3], abs=1e-4)


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ([body(extent=[1, 0, 1])], "1 mm thick"),
        ([body(extent=[0, 0, 0])], "1 mm thick"),
        ([body(extent=[0, 1, 0], rotation=[10, 0, 30])], "1 mm thick"),
        ([body(), node("joint", position=[0, 5.25, 0])], "born 3 m away"),
        ([body(), hinge(axis=[0, 0, 0])], "no length"),
        ([body(), hinge(limited=True, lowest=90, highest=30)], "leave out 0"),
        ([node("emitter"), hinge()], "wire a Rigid Body"),
    ],
)
def test_degenerate_input_stays_finite_and_is_explained(nodes, words):
    run = Run([*nodes, GRAVITY, floor(), node("sprites")])
    assert words in said(run)
    particles = run.at(1.5)
    assert len(particles) >= len(run.at(0))
    assert fastest(particles) < 20
    assert particles.position[:, 1].min() >= 0


def test_bodies_born_in_one_place_part_gently():
    run = Run(*([body(name, position=[0, 0.25, 0]), GRAVITY, floor()] for name in "ab"))
    frames = [run.frame(n / 10) for n in range(20)]
    assert max(fastest(frame["a"]) for frame in frames) < 3
    assert np.abs(centre(frames[-1]["a"]) - centre(frames[-1]["b"])).max() > 0.45


@pytest.mark.parametrize("type", ["rigid_body", "ragdoll"])
def test_one_born_half_in_the_floor_is_not_thrown_out(type):
    run = Run([node(type, "emitter", position=[0, 0, 0], rotation=[10, 0, 20]), GRAVITY, floor()])
    assert max(centre(particles)[1] for particles in run.history(1)) < 1
    assert drawn(run.at(1))[:, 1].min() > -0.015


def test_a_ragdoll_exports_as_the_meshes_that_are_drawn(tmp_path):
    run = Run([doll(position=[0, 1, 0], angular_velocity=[0, 90, 200]), GRAVITY, floor(), SURFACE])
    sl.export(run.effect, tmp_path / "doll.usdc", frames=range(29, 31))
    stage = Usd.Stage.Open(str(tmp_path / "doll.usdc"))
    meshes = [UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    particles, skin = run.at(0.5), bodies_of(run.at(0.5))
    assert len(meshes) == len(PARTS)
    for number, mesh in enumerate(meshes):
        matrix = np.array(mesh.ComputeLocalToWorldTransform(30))
        exported = np.array(mesh.GetPointsAttr().Get()) @ matrix[:3, :3] + matrix[3, :3]
        own = skin.points[particles.structure.site_bodies[skin.rows] == number]
        assert exported.min(axis=0) == pytest.approx(own.min(axis=0), abs=1e-4)
        assert exported.max(axis=0) == pytest.approx(own.max(axis=0), abs=1e-4)


def test_too_many_copies_are_refused():
    found = sl.Simulation(effect([body(columns=1000, rows=1000)])).diagnostics
    assert any(each.severity == "error" and "at most" in each.message for each in found)


def test_scrubbing_a_pile_gives_the_bits_of_playing():
    joint = node("joint", position=[0, 1.2, 0])
    chains = (
        [doll(position=[0, 1.6, 0]), joint, GRAVITY, floor()],
        [body("boxes", rows=2, layers=2, jumble=60, position=[0, 0.4, 0], start=0.11), joint],
    )
    played, sought = Run(*chains), Run(*chains)
    expected = {seconds: bits(played.frame(seconds)) for seconds in (0.3, 0.605, 1)}
    for seconds in (1, 0.3, 0.605, 1):
        assert bits(sought.frame(seconds)) == expected[seconds]
