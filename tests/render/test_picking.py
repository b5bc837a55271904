import pytest

from render.scenes import BEHIND, CENTRE, FRONT, SIZE, effect_of, frame_of, simulate, sprite
from sparkloom_render import Pick


def emitter_at(renderer, frame, x, y, view=FRONT):
    pick = renderer.pick(frame, view, SIZE, x, y)
    return pick and pick.emitter


def test_pixels_count_from_the_top_left(renderer):
    frame = frame_of(a=sprite((-5, 5, 0)), b=sprite((-5, -5, 0)), c=sprite((10, 10, 0)))
    found = [
        emitter_at(renderer, frame, *at) for at in [(50, 50), (50, 150), (200.9, 0), (150, 150), (202, 0)]
    ]
    assert found == ["a", "b", "c", None, None]


@pytest.mark.parametrize("blend", ["alpha", "additive"])
def test_the_nearest_particle_wins(renderer, blend):
    frame = frame_of(a=sprite((0, 0, 1), blend=blend), b=sprite((0, 0, -1), blend="additive"))
    assert emitter_at(renderer, frame, *CENTRE) == "a"
    assert emitter_at(renderer, frame, *CENTRE, BEHIND) == "b"


def test_a_click_passes_through_a_transparent_corner(renderer):
    frame = frame_of(ball=sprite(texture="soft", size=10), wall=sprite((0, 0, -1), size=20))
    assert emitter_at(renderer, frame, 120, 120) == "ball"
    assert emitter_at(renderer, frame, 143, 143) == "wall"


@pytest.mark.parametrize(
    "invisible", [{"colour": "#ffffff00"}, {"colour": "#000000", "blend": "additive"}, {"size": 0}]
)
def test_a_click_passes_through_an_invisible_particle(renderer, invisible):
    frame = frame_of(ghost=sprite((0, 0, 1), **invisible), wall=sprite(colour="#000000"))
    assert emitter_at(renderer, frame, *CENTRE) == "wall"


def test_a_near_miss_finds_the_closest_tiny_particle(renderer):
    tiny = {"size": 0.05, "texture": "soft"}
    frame = frame_of(left=sprite(**tiny), right=sprite((0.8, 0, 0), **tiny))
    found = [emitter_at(renderer, frame, x, 100) for x in (88, 95, 103, 105, 113, 120)]
    assert found == [None, "left", "left", "right", "right", None]


@pytest.mark.parametrize("blend", ["alpha", "additive"])
def test_a_pick_names_the_id_and_not_the_row(renderer, blend):
    stream = {"burst": 0, "rate": 10, "lifetime": 0.5, "speed": 15, "spread": 0, "size": 0.5, "blend": blend}
    frame = simulate(effect_of(a=sprite((-3, 0, 0), **stream), b=sprite((3, 0, 0), **stream))).seek(63)
    for emitter, particles in frame.items():
        assert particles.id[0] > 0
        for id, (x, y, _) in zip(particles.id, particles.position, strict=True):
            assert renderer.pick(frame, FRONT, SIZE, 100 + 10 * x, 100 - 10 * y) == Pick(emitter, id)


def test_picking_leaves_the_picture_as_it_was(renderer):
    frame = frame_of(a=sprite(texture="soft"))
    before = renderer.image(frame, FRONT, SIZE)
    assert emitter_at(renderer, frame, *CENTRE) == "a"
    assert emitter_at(renderer, None, *CENTRE) is None
    assert (renderer.image(frame, FRONT, SIZE) == before).all()
