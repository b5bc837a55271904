"""Springs, ropes, hair, cloth and soft bodies against closed forms."""

import math

import numpy as np
import pytest

from building import G, Run, keys, node, one, write_obj

GRAVITY = node("gravity")
LEVEL = {"rotation": [-90, 0, 0]}  # a grid's top edge is then at -Z


def period(values, fps):
    """From the times at which they rise through zero."""
    before = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    assert len(before) >= 2
    return np.diff(before + values[before] / (values[before] - values[before + 1])).mean() / fps


def strains(particles):
    structure = particles.structure
    first, second = particles.position[structure.links.T]
    return np.linalg.norm(second - first, axis=1) / structure.lengths - 1


def volume(particles):
    a, b, c = particles.position[particles.structure.faces.T].astype(float)
    return np.sum(a * np.cross(b, c)) / 6


def bobbing(fps, **params):
    """The stretch on each frame of a 1 m spring that starts at 1.25 m, with 1 kg on it."""
    spring = node("springs", join="nearby", reach=2, slack=0.8, stiffness=100, **params)
    run = Run([one("hook"), node("pin"), spring], [one("bob", position=[1.25, 0, 0]), spring], fps=fps)
    return np.array([bob.position[0, 0] - 1 for bob in run.history(2, "bob")])


def test_a_spring_has_its_period(fps):
    assert period(bobbing(fps), fps) == pytest.approx(0.6283, rel=0.01)


@pytest.mark.parametrize("damping", [0, 2])
def test_a_spring_dies_away_by_its_damping_alone(damping):
    stretch = bobbing(60, damping=damping)
    seconds, frequency = np.arange(len(stretch)) / 60, math.sqrt(100 - damping**2 / 4)
    wave = np.cos(frequency * seconds) + damping / 2 / frequency * np.sin(frequency * seconds)
    assert stretch == pytest.approx(0.25 * np.exp(-damping / 2 * seconds) * wave, abs=0.008)


@pytest.mark.parametrize("rope", [{"segments": 1}, {"end_weight": 0.99}], ids=["rod", "weighted rope"])
def test_a_pendulum_has_its_period(fps, rope):
    span = [math.sin(math.radians(10)), -math.cos(math.radians(10)), 0]
    run = Run([node("rope", span=span, **rope), GRAVITY], fps=fps)
    swing = np.array([each.position[-1, 0] for each in run.history(4, "rope")])
    assert period(swing, fps) == pytest.approx(2.010, rel=0.01)


def test_a_rope_sags_as_a_catenary(fps):
    rope = Run([node("rope", span=[2, 0, 0], length=3, pins="both"), GRAVITY], fps=fps).at(5, "rope")
    assert 2 - rope.position[:, 1].min() == pytest.approx(1.005, rel=0.02)
    assert abs(strains(rope)).max() < 1e-3


@pytest.mark.parametrize(("fps", "count"), [(30, 8), (60, 40), (240, 20)])
def test_stiffness_does_not_depend_on_resolution_or_frame_rate(fps, count):
    """Under its own weight W, a length L of stiffness k grows by W L / 2k."""
    rope = node("rope", span=[0, -2, 0], segments=count, stiffness=100, damping=10)
    cloth = node(
        "cloth", width=0.5, height=2, resolution=count, stiffness=200, shear_stiffness=1e-3, damping=10
    )
    frame = Run([rope, GRAVITY], [cloth, GRAVITY], fps=fps).frame(1.5)
    for name in ("rope", "cloth"):
        assert np.ptp(frame[name].position[:, 1]) - 2 == pytest.approx(G * 2 / 200, rel=0.03)


@pytest.mark.parametrize(("fps", "segments"), [(30, 50), (60, 100), (240, 50)])
def test_a_stiff_strand_droops_as_a_cantilever(fps, segments):
    """With a bending length c, the tip of a length L drops by L⁴ / 8c³."""
    root = {"shape": "disc", "radius": 0, "rotation": [0, 0, -90], "messiness": 0, "variation": 0}
    hair = node("hair", strands=1, segments=segments, length=0.5, bend_length=0.6, damping=20, **root)
    tip = Run([hair, GRAVITY], fps=fps).at(1, "hair").position[-1]
    assert 2 - tip[1] == pytest.approx(0.5**4 / 8 / 0.6**3, rel=0.03)


def strip(path, columns, rows, width, depth):
    corners = [(x, 0, z) for z in np.linspace(0, depth, rows) for x in np.linspace(0, width, columns)]
    cells = [row * columns + column for row in range(rows - 1) for column in range(columns - 1)]
    return write_obj(path, corners, [(at, at + columns, at + columns + 1, at + 1) for at in cells])


@pytest.mark.parametrize(
    ("shape", "count", "within"), [("grid", 21, 0.05), ("grid", 41, 0.05), ("mesh", 11, 0.3)]
)
def test_stiff_cloth_droops_as_a_cantilever(shape, count, within, tmp_path):
    spacing = 0.5 / (count - 1)
    shapes = {
        "grid": {
            "width": 0.5,
            "height": 0.1,
            "resolution": count,
            "pins": "none",
            "position": [0.25, 2, 0],
            **LEVEL,
        },
        "mesh": {"mesh": strip(tmp_path / "strip.obj", count, 5, 0.5, 0.2), "solver_rate": 3840},
    }
    cloth = node("cloth", shape=shape, bend_length=0.5, damping=20, **shapes[shape])
    clamp = node("pin", shape="box", extent=[2.1 * spacing, 9, 9])
    tip = Run([cloth, clamp, GRAVITY]).at(1, "cloth").position[:, 1].min()
    assert 2 - tip == pytest.approx((0.5 - spacing / 2) ** 4 / 8 / 0.5**3, rel=within)


@pytest.mark.parametrize(("fps", "resolution"), [(30, 40), (60, 128), (240, 40)])
@pytest.mark.parametrize("pins", ["top_edge", "top_corners"])
def test_cloth_swings_down_without_stretching(fps, resolution, pins):
    run = Run([node("cloth", width=1, height=1, resolution=resolution, pins=pins, **LEVEL), GRAVITY], fps=fps)
    for seconds in (0.4, 0.7, 1):
        assert abs(strains(run.at(seconds, "cloth"))).mean() < 0.01
    assert np.ptp(run.at(0.7, "cloth").position[:, 1]) == pytest.approx(1, abs=0.15)


def test_level_cloth_falls_at_its_terminal_speed(fps):
    cloth = Run([node("cloth", pins="none", resolution=9, **LEVEL), GRAVITY], fps=fps).at(1, "cloth")
    assert cloth.velocity[:, 1] == pytest.approx(-math.sqrt(2 * G / (1.2 * 1.2 * 3)), rel=0.03)


def test_wind_lifts_a_slanted_sheet_along_its_normal():
    cloth = node("cloth", pins="none", resolution=9, rotation=[0, 60, 0], mass=1000)
    velocity = (
        Run([cloth, node("drag", coefficient=0, wind=[10, 0, 0])]).at(0.1, "cloth").velocity.mean(axis=0)
    )
    normal = np.array([math.sin(math.pi / 3), 0, math.cos(math.pi / 3)])
    assert velocity == pytest.approx(normal * (0.5 * 1.2 * 1.2 * 3 * 100 * normal[0] / 1000 * 0.1), abs=6e-4)


def test_a_flag_flies_and_keeps_fluttering_in_a_steady_wind(fps):
    flag = node("cloth", pins="left_edge", resolution=24)
    run = Run([flag, node("drag", wind=[8, 0, 0]), GRAVITY], fps=fps)
    corner = np.array([run.at(seconds / 10, "cloth").position[-1] for seconds in range(25, 40)])
    assert corner[:, 0].min() > 0.3
    assert np.ptp(corner[:, 2]) > 0.1


@pytest.mark.parametrize(("strength", "pieces"), [(1.1 * G, 1), (0.8 * G, 2)])
def test_a_rope_tears_once_at_its_strength(fps, strength, pieces):
    rope = node("rope", span=[0, -1, 0], segments=10, end_weight=0.99, strength=strength)
    left = Run([rope, GRAVITY], fps=fps).at(0.5, "rope")
    assert 11 - len(left.structure.whole_segments(left)) == pieces
    assert (left.position[-1, 1] < 0.5) == (pieces == 2)


@pytest.mark.parametrize("friction", [0.2, 0.7])
def test_cloth_holds_or_slides_on_a_slope_by_its_friction(fps, friction):
    sine, cosine = 0.5, math.sqrt(0.75)
    cloth = node(
        "cloth", pins="none", resolution=9, rotation=[-60, 0, 0], position=[0, 0, 0], air_drag=0, size=0
    )
    slope = node("plane_collider", normal=[0, cosine, sine], position=[0, -1e-3, 0], friction=friction)
    speeds = np.linalg.norm(Run([cloth, GRAVITY, slope], fps=fps).at(1, "cloth").velocity, axis=1)
    assert speeds == pytest.approx(max(G * (sine - friction * cosine), 0), rel=0.02, abs=1e-3)


def test_cloth_drapes_over_a_box_and_comes_to_rest_outside_it(fps):
    cloth = node(
        "cloth", pins="none", width=2, height=2, resolution=24, position=[0, 0.7, 0], rotation=[-90, 25, 0]
    )
    box = node("shape_collider", shape="box", friction=0.5)
    draped = Run([cloth, GRAVITY, box], fps=fps).at(4, "cloth")
    weights = np.random.default_rng(0).dirichlet([1, 1, 1], 30)
    surface = weights @ draped.position[draped.structure.faces]
    assert abs(surface).max(axis=2).min() > 0.495
    assert draped.position[:, 1].min() < -0.1
    assert np.linalg.norm(draped.velocity, axis=1).mean() < 0.02


def test_with_particle_collision_cloth_piles_up_on_itself():
    def height(*more):
        cloth = node("cloth", pins="none", width=0.4, height=2, position=[0, 1.05, 0], rotation=[-3, 0, 0])
        heap = Run([cloth, *more, GRAVITY, node("plane_collider", friction=0.6)]).at(2.5, "cloth")
        first, second = np.triu_indices(len(heap), 1)
        return np.linalg.norm(heap.position[first] - heap.position[second], axis=1).min() / heap.size[0]

    assert height() < 0.4 < 0.8 < height(node("particle_collision"))


@pytest.mark.parametrize(("fps", "shape"), [(30, "sphere"), (60, "box"), (60, "torus"), (240, "cylinder")])
def test_a_soft_body_squashes_keeps_its_volume_and_recovers(fps, shape):
    body = node("soft_body", shape=shape, thickness=0.5, position=[0, 1.5, 0], resolution=6, damping=3)
    history = Run([body, GRAVITY, node("plane_collider")], fps=fps).history(2, "soft_body")
    heights = [np.ptp(each.position[:, 1]) for each in history]
    assert min(heights) < 0.85 * heights[0] < heights[-1]
    assert [volume(each) for each in history] == pytest.approx([volume(history[0])] * len(history), rel=0.03)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("sphere", math.pi / 6),
        ("box", 1),
        ("cylinder", math.pi / 4),
        ("capsule", math.pi * 5 / 12),
        ("torus", math.pi**2 / 100),
    ],
)
def test_a_soft_body_starts_as_its_shape_and_inflates(shape, expected):
    run = Run([node("soft_body", shape=shape, resolution=20, inflation=keys([0, 1], [0.1, 1.5]))])
    assert volume(run.at(0, "soft_body")) == pytest.approx(expected, rel=0.04)
    assert volume(run.at(0.2, "soft_body")) == pytest.approx(1.5 * expected, rel=0.04)


@pytest.mark.parametrize("type", ["rope", "cloth", "soft_body"])
def test_a_force_is_shared_by_the_whole_and_its_own_forces_keep_momentum(type):
    free = {"rope": {"pins": "none", "length": 3}, "cloth": {"pins": "none", "air_drag": 0}}.get(type, {})
    stirred = node("random_force", strength=keys([0, 30, "step"], [0.2, 0]))
    run = Run([node(type, mass=4, damping=0, **free), stirred, node("force_field", force=[2, 0, 0])])
    early, late = (each.mass @ each.velocity for each in (run.at(0.3, type), run.at(1.3, type)))
    assert run.at(0, type).mass.sum() == pytest.approx(4)
    assert late - early == pytest.approx([2, 0, 0], abs=0.02)
