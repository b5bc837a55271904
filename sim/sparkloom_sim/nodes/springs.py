"""Springs between the particles of any stream."""

from collections.abc import Hashable

from sparkloom_sim.expr.vectors import Value
from sparkloom_sim.nodes.interaction import Interaction, Surroundings
from sparkloom_sim.params import FIXED, Choice, Number
from sparkloom_sim.solvers.operator import Operator

_IN_ORDER, _NEARBY = {"join": ("in_order",)}, {"join": ("nearby",)}


class Springs(Interaction):
    """Joins particles with damped springs, into a string or a jelly."""

    type = "springs"
    synonyms = ("link", "elastic", "connect", "hooke", "mass-spring", "lattice")
    projects = True

    join = Choice(
        "in_order",
        "Each to the one born before it, or to all that were born near it, from any emitter.",
        options=("in_order", "nearby"),
    )
    length = Number(0.1, "Of each spring, at rest.", unit="m", low=0, slider=(0, 2), when=_IN_ORDER)
    reach = Number(
        0.2,
        "Joins those born nearer than this.",
        unit="m",
        low=1e-4,
        slider=(0, 2),
        modes=FIXED,
        when=_NEARBY,
    )
    slack = Number(
        1, "Each spring's length at rest.", unit="× distance at birth", low=0, slider=(0, 2), when=_NEARBY
    )
    stiffness = Number(100, "Force for each metre of stretch.", unit="N/m", low=0, slider=(0, 2000))
    damping = Number(0.5, "Force for each m/s of stretching.", unit="kg/s", low=0, slider=(0, 20))

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        values: dict[str, Value] = {"stiffness": self.stiffness, "damping": self.damping}
        if self.join == "in_order":
            return values | {"length": self.length}
        return values | {"length": self.slack, "home": self.particle.birth_position}

    def settings(self) -> Hashable:
        return self.stored("reach") if self.join == "nearby" else None

    @staticmethod
    def operator(settings: float | None) -> Operator:
        from sparkloom_sim.solvers.structures.springs import Springs

        return Springs(settings)
