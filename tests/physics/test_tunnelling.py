"""Nothing passes a collider, at any speed."""

import os
from pathlib import Path

import numpy as np
import pytest
import trimesh

from building import Run, between, keys, node, one, thrown, write_obj

GRAVITY = node("gravity")


def swarm(**params):
    return one(**{"burst": 10_000, "spread": 180, "speed": between(1, 100), **params})


def test_none_passes_a_two_triangle_quad_even_on_the_shared_edge(fps, tmp_path):
    quad = write_obj(
        tmp_path / "quad.obj", [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], [[0, 1, 2], [0, 2, 3]]
    )
    wall = node("mesh_collider", mesh=quad)
    sheet = thrown([0, -100, 0], shape="rectangle", extent=[2, 0, 2], fill=0.02, position=[0, 3, 0])
    run = Run([sheet, wall], fps=fps)
    start = run.at(0).position
    assert len(start) == 10_000
    assert np.count_nonzero(start[:, 0] == start[:, 2]) == 100
    assert run.at(0.5).position[:, 1].min() > 20


@pytest.mark.parametrize("restitution", [0, 1])
def test_none_leaves_a_corner_of_planes(fps, restitution):
    normals = np.array([[0, 1, 0], [1, -1, 0], [-1, 0.1, 0.3], [0.2, 0.1, -1], [0, 0.1, 1]])
    points = np.array([[0, 0, 0], [0, 0, 0], [3, 0, 0], [0, 0, 2], [0, 0, -2]])
    walls = [
        node("plane_collider", f"wall{n}", normal=normal, position=point, restitution=restitution, friction=0)
        for n, (normal, point) in enumerate(zip(normals, points, strict=True))
    ]
    for frame in Run([swarm(position=[2, 0.5, 0]), GRAVITY, *walls], fps=fps).history(0.5):
        assert (frame.position @ normals.T - np.sum(normals * points, axis=1)).min() > -1e-6


def depth_in(shape, point):
    """Positive inside the shape, for the default sizes: radius 0.5, height 1, extent 1."""
    across, up = np.hypot(point[:, 0], point[:, 2]), point[:, 1]
    return {
        "sphere": 0.5 - np.hypot(across, up),
        "box": 0.5 - np.abs(point).max(axis=1),
        "cylinder": np.minimum(0.5 - across, 0.5 - np.abs(up)),
        "capsule": 0.5 - np.hypot(across, np.maximum(np.abs(up) - 0.5, 0)),
        "cone": np.minimum(up + 0.5, (0.5 - up - 2 * across) / np.sqrt(5)),
    }[shape]


def unturned(points, degrees):
    return (points - [5, 2, -3]) @ trimesh.transformations.euler_matrix(*np.radians(degrees), "sxyz")[:3, :3]


@pytest.mark.parametrize("shape", ["sphere", "box", "cylinder", "capsule", "cone"])
@pytest.mark.parametrize("radius", [None, 0.5])
def test_none_leaves_a_container(shape, radius):
    place = {"position": [5, 2, -3], "rotation": [20, 30, 40]}
    container = node(
        "shape_collider",
        shape=shape,
        container=True,
        restitution=between(0, 1),
        particle_radius=radius,
        **place,
    )
    history = Run([swarm(burst=3000, position=place["position"]), GRAVITY, container], fps=30).history(2)
    assert (
        min(depth_in(shape, unturned(frame.position, [20, 30, 40])).min() for frame in history)
        > (radius or 0) * 0.1 - 1e-5
    )


@pytest.mark.parametrize("shape", ["sphere", "box", "cylinder", "capsule", "cone"])
def test_none_enters_or_crosses_a_solid(shape):
    solid = node("shape_collider", shape=shape, position=[5, 2, -3], rotation=[20, 30, 40], response="stick")
    emitter = one(
        burst=5000,
        shape="sphere",
        surface=True,
        radius=4,
        position=[5, 2, -3],
        aim="shape_normal",
        speed=-1000,
        spread=2,
    )
    stuck = Run([emitter, solid], fps=30).at(0.2)
    depth = depth_in(shape, unturned(stuck.position, [20, 30, 40]))
    assert depth.max() <= 1e-6
    assert depth.min() > -1e-5 * 1000 / 30  # it stops short by a share of the step's travel, for rounding


@pytest.mark.parametrize("radius", [None, 0.5])
@pytest.mark.parametrize("moving", [False, True])
def test_none_leaves_a_closed_mesh(fps, tmp_path, radius, moving):
    ball = trimesh.creation.icosphere(2)
    path = write_obj(tmp_path / "ball.obj", ball.vertices, ball.faces)
    motion = (
        {
            "position": keys([0, [0, 0, 0]], [0.5, [20, 0, 0]]),
            "rotation": keys([0, [0, 0, 0]], [0.5, [0, 360, 0]]),
        }
        if moving
        else {}
    )
    shell = node(
        "mesh_collider",
        mesh=path,
        scale=[2, 1, 2],
        restitution=between(0, 1),
        particle_radius=radius,
        **motion,
    )
    particles = Run([swarm(burst=2000), GRAVITY, shell], fps=fps).at(0.5)
    assert len(particles) == 2000
    inside = (particles.position - [20 * moving, 0, 0]) / [2, 1, 2]
    assert (inside @ ball.face_normals.T - np.sum(ball.face_normals * ball.triangles[:, 0], axis=1)).max() < (
        -0.02 if radius else 0
    )


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_none_leaves_a_cube_through_its_edges_or_corners(fps, tmp_path, restitution):
    cube = trimesh.creation.box([2, 2, 2])
    shell = node(
        "mesh_collider",
        mesh=write_obj(tmp_path / "cube.obj", cube.vertices, cube.faces),
        restitution=restitution,
        friction=0,
    )
    lattice = one(shape="box", extent=[1.9] * 3, fill=0.1)
    outwards = node("set_attribute", attribute="velocity"), node("expression", text="position * 111")
    run = Run(
        [lattice, outwards[0], shell],
        [outwards[1]],
        wires=[("expression.value", "set_attribute.vector")],
        fps=fps,
    )
    assert np.abs(run.at(0.5).position).max() < 1


@pytest.mark.parametrize("shape", ["rectangle", "disc", "triangle"])
def test_flat_pieces_stop_what_is_aimed_at_them_from_either_side_and_nothing_else(fps, shape):
    for side in (1, -1):
        rain = thrown(
            [0, -100 * side, 0], burst=20_000, shape="rectangle", extent=[2, 0, 2], position=[0, 3 * side, 0]
        )
        stopped = (
            Run([rain, node("shape_collider", shape=shape)], fps=fps).at(0.3).position[:, 1] * side > -1e-3
        )
        assert stopped.mean() == pytest.approx(
            {"rectangle": 1, "disc": np.pi / 4, "triangle": 0.5}[shape] / 4, abs=0.01
        )


@pytest.mark.parametrize("radius", [None, 0.5])
def test_sliding_over_a_tessellated_floor_catches_on_no_edge(fps, tmp_path, radius):
    tiles = trimesh.Trimesh(
        [[-9, 0, -9], [9, 0, -9], [9, 0, 9], [-9, 0, 9]], [[0, 2, 1], [0, 3, 2]]
    ).subdivide_to_size(0.5)
    floor = node(
        "mesh_collider",
        mesh=write_obj(tmp_path / "floor.obj", tiles.vertices, tiles.faces),
        friction=0,
        particle_radius=radius,
    )
    skaters = one(
        burst=300, shape="disc", surface=True, aim="shape_normal", speed=between(0.1, 3), position=[0, 0.1, 0]
    )
    run = Run(
        [skaters, GRAVITY, floor],
        [one("marker")],
        wires=[("mesh_collider.on_hit", "marker.trigger")],
        fps=fps,
    )
    assert len(run.at(2.5, "marker")) == len(run.at(1, "marker"))
    assert run.at(2.5).velocity == pytest.approx(run.at(0).velocity, abs=0.01)


def crossings(starts, ends, triangles):
    """How many segments pass through any triangle, in float64."""

    def volume(a, b, c):
        return np.sum(np.cross(a, b) * c, axis=-1)

    start, chord = starts[:, None].astype(float), (ends.astype(float) - starts)[:, None]
    a, b, c = (triangles[None, :, corner] - start for corner in range(3))
    sides = np.stack([volume(a, b, chord), volume(b, c, chord), volume(c, a, chord)])
    normal = np.cross(b - a, c - a)
    straddles = np.sum(normal * a, axis=-1) * np.sum(normal * (a - chord), axis=-1) < 0
    return int(np.any(straddles & (np.all(sides >= 0, axis=0) | np.all(sides <= 0, axis=0)), axis=1).sum())


SAMPLES = (
    sorted(Path(os.environ["SPARKLOOM_SAMPLES"], "meshes").iterdir())
    if "SPARKLOOM_SAMPLES" in os.environ
    else []
)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_real_meshes_stop_every_particle_that_an_independent_ray_test_says_they_should(path):
    mesh = trimesh.load_mesh(path, process=False)
    size, centre = float(mesh.scale), mesh.bounds.mean(axis=0)
    emitter = one(
        burst=600,
        shape="sphere",
        surface=True,
        radius=size,
        position=centre,
        aim="shape_normal",
        speed=-100 * size,
        spread=20,
    )
    run = Run([emitter, node("mesh_collider", mesh=str(path), response="stick")])
    start, end = run.at(0), run.at(0.1)
    should_stop = crossings(start.position, start.position + start.velocity * 0.1, mesh.triangles)
    assert should_stop > 20
    assert np.count_nonzero(~end.velocity.any(axis=1)) == pytest.approx(should_stop, abs=1)
    assert crossings(start.position, end.position, mesh.triangles) == 0


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_particles_bouncing_in_and_on_real_meshes_never_change_sides(path):
    """Each sample is a closed surface to look at, though not in its topology, so parity tells the side."""
    mesh = trimesh.load_mesh(path, process=False)
    size = float(mesh.scale)
    cloud = swarm(
        burst=400,
        shape="box",
        extent=mesh.extents,
        position=mesh.bounds.mean(axis=0),
        speed=between(0, 30 * size),
    )
    pull = node("attractor", position=mesh.bounds.mean(axis=0), stiffness=30)
    run = Run([cloud, pull, node("mesh_collider", mesh=str(path), restitution=between(0, 1))])

    def winding(points):
        a, b, c = (mesh.triangles[None, :, corner] - points[:, None] for corner in range(3))
        a, b, c = (part / np.linalg.norm(part, axis=-1, keepdims=True) for part in (a, b, c))
        angles = np.arctan2(np.sum(np.cross(a, b) * c, axis=-1), 1 + np.sum(a * b + b * c + c * a, axis=-1))
        return angles.sum(axis=1) / (2 * np.pi)

    before, after = winding(run.at(0).position), winding(run.at(3).position)
    assert np.count_nonzero(np.abs(before) > 0.5) > 20
    assert np.abs(after - before).max() < 0.5
