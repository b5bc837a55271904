"""Gravity between particles."""

from sparkloom_sim.expr.trace import traced
from sparkloom_sim.expr.vectors import Value
from sparkloom_sim.nodes.interaction import Interaction, Surroundings
from sparkloom_sim.params import OVER_TIME, Number
from sparkloom_sim.solvers.operator import Operator


class MutualGravity(Interaction):
    """Every particle pulls on every other, by its mass."""

    type = "mutual_gravity"
    synonyms = ("n-body", "galaxy", "orbit", "attract", "newton")

    strength = Number(
        0.02, "The constant of gravitation, G.", unit="m³/kg/s²", slider=(0, 1), modes=OVER_TIME
    )
    softening = Number(
        0.05,
        "Within about this distance, the pull fades away.",
        unit="m",
        low=0,
        slider=(0, 1),
        modes=OVER_TIME,
    )

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        return {"strength": self.strength, "softening": self.softening, "lead": traced(surroundings.lead)}

    @staticmethod
    def operator(settings: None) -> Operator:
        from sparkloom_sim.solvers.gravity.gravitation import Gravitation

        return Gravitation()
