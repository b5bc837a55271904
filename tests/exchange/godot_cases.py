"""Effects that between them use every way to be born, to move and to die that a Godot scene can carry."""

from building import between, effect, keys, node

SPRITES = node("sprites")
GRAVITY = node("gravity")


def spray(id="emitter", **params):
    traits = {"lifetime": between(0.4, 0.9), "size": between(0.05, 0.2), "speed": between(2, 4), "spread": 40}
    return node("emitter", id, **{"rate": 173, "colour": between("#ff4010", "#30a0ff"), **traits, **params})


def child(id, **params):
    return spray(id, **{"rate": 0, "burst": 3, "spread": 180, "lifetime": between(0.2, 0.3), **params})


def short(*chains, **settings):
    return effect(*chains, **{"duration": 1, **settings})


CASES = {
    "forces": short(
        [spray(shape="sphere"), GRAVITY, node("drag"), node("turbulence"), node("size_over_life"), SPRITES],
        [node("expression", text="sin(a * 9) * exp(-a) + 2 ** a + atan2(a, 0.3) + sqrt(a)")],
        [node("attribute")],
        wires=[("attribute.value", "expression.a"), ("expression.value", "turbulence.strength")],
    ),
    "schedule": short(
        [
            spray(
                rate=keys([0.1, 0], [0.437, 400, "smooth"], [0.7, 30]),
                variance=20,
                burst=between(3, 9),
                repeat=0.13,
                start=0.051,
                stop=0.777,
                per_metre=11,
                position=keys([0, [-1, 0, 0]], [0.61, [1, 1, 0]]),
            ),
            SPRITES,
        ],
        substeps=3,
    ),
    "loop": short(
        [spray(burst=5, lifetime=between(0.5, 1.3)), node("random_force"), SPRITES],
        loop=True,
        duration=0.5,
        prewarm=0.2,
    ),
    "fill": short([spray(shape="sphere", fill=0.25, start=0.1, speed=0.5, lifetime=2), SPRITES]),
    "colliders": short(
        [
            spray(position=[0, 0.5, 0], lifetime=1),
            GRAVITY,
            node("plane_collider", roughness=0.3, life_loss=0.2),
            node("shape_collider", position=[0, 1.2, 0], radius=0.3),
            node("kill_zone", position=[1, 0.5, 0], radius=0.3),
            SPRITES,
        ]
    ),
    "children": short(
        [spray(rate=13), GRAVITY, node("path_event", per_second=7)],
        [
            child("sparks", inherit_colour=True, inherit_velocity=0.5, burst=between(1, 4)),
            node("drag"),
            SPRITES,
        ],
        [child("ash", chance=0.5, inherit_size=True, size=2), node("streaks")],
        wires=[
            ("path_event.on_path", "sparks.trigger"),
            ("emitter.on_death", "sparks.trigger"),
            ("sparks.on_death", "ash.trigger"),
        ],
    ),
    "relay in a prewarm": short(
        [spray(rate=0, burst=4, lifetime=0.5), node("path_event", per_second=9)],
        [child("relay", lifetime=0, burst=2)],
        [child("sparks", lifetime=3), SPRITES],
        wires=[("path_event.on_path", "relay.trigger"), ("relay.on_birth", "sparks.trigger")],
        prewarm=1,
    ),
}

PARAMETERS = short(
    [spray(), GRAVITY, SPRITES],
    [node("parameter", "flow", name="flow rate", number=90)],
    [node("parameter", "pull", name="pull", kind="vector", vector=[0, -5, 0])],
    [node("parameter", "tint", name='"tint"; /* é', kind="colour", colour="#ff8040c0")],
    wires=[
        ("flow.value", "emitter.rate"),
        ("pull.value", "gravity.acceleration"),
        ("tint.value", "emitter.colour"),
    ],
)
