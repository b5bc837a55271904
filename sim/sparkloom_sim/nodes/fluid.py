"""Water and other liquids."""

from __future__ import annotations

from sparkloom_sim.expr.trace import ONE, ZERO, choose, clamp, minimum, sqrt, traced
from sparkloom_sim.expr.vectors import ORIGIN, Value
from sparkloom_sim.nodes.interaction import Interaction, Surroundings
from sparkloom_sim.nodes.particle import Hull
from sparkloom_sim.nodes.walls import obstacles_near
from sparkloom_sim.params import FIXED, OVER_TIME, Number
from sparkloom_sim.solvers.operator import MOST_SUBSTEPS, Operator
from sparkloom_sim.solvers.water import GRAVITY, MEMORIES, THICKENING

# In spacings.
_HULL = 0.35  # pressure holds water half a spacing from a wall, so only drops and films touch it
_WALL_REACH = 1.0
_CLING_REACH = 1.5

_LAYER = 0.128  # the density that the next layer of water would give, which a wall gives in its place


class Fluid(Interaction):
    """Makes particles flow and splash as water, or as a thicker liquid."""

    type = "fluid"
    synonyms = ("water", "liquid", "sph", "honey", "pour", "splash")
    projects = True
    memories_kept = MEMORIES

    spacing = Number(
        0.1,
        "Between particles at rest. Each stands for a cube of liquid this wide, whatever its size and mass.",
        unit="m",
        low=1e-4,
        high=1e4,
        slider=(0.01, 0.5),
        modes=FIXED,
    )
    viscosity = Number(0.005, "Up to 0.01 runs like water, and 1 like honey.", low=0, high=10, slider=(0, 1))
    cohesion = Number(
        0.5,
        "The pull between neighbours, which holds drops and sheets together.",
        low=0,
        high=10,
        slider=(0, 2),
        modes=OVER_TIME,
    )
    adhesion = Number(
        0,
        "Draws it to colliders. From about 1, it clings to their undersides.",
        low=0,
        high=10,
        slider=(0, 2),
    )
    friction = Number(0.05, "How much colliders slow the liquid next to them.", low=0, high=3, slider=(0, 1))

    def hull(self) -> Hull:
        return Hull(self.spacing * _HULL, ZERO)

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        return {name: getattr(self, name) for name in ("spacing", "viscosity", "cohesion")} | {
            "pull": surroundings.pull
        }

    def for_substep(self, surroundings: Surroundings) -> dict[str, Value]:
        """Walls stand in for the water that is missing behind them, or particles would stack against them."""
        spacing, velocity = self.spacing, self.particle.velocity
        drag = sqrt(GRAVITY / spacing) * (self.friction * 2 + self.viscosity * (THICKENING * _LAYER))
        drag = minimum(drag, self.graph.clock.rate * (MOST_SUBSTEPS / 2))  # what the most substeps can follow
        density, slope, push = ZERO, ORIGIN, ORIGIN
        reach = choose(self.adhesion > 0, traced(_CLING_REACH), traced(_WALL_REACH))
        holding = [collider for collider in surroundings.colliders if collider.response != "kill"]
        for wall in obstacles_near(holding, spacing * (reach - _HULL)):
            distance = wall.distance / spacing
            depth = clamp((_WALL_REACH - distance) * 2, 0, 1.5)
            own, own_slope = depth * depth * depth * _LAYER, depth * depth * (6 * _LAYER) / spacing
            slope = slope * (1 - own) + wall.normal * (own_slope * (1 - density))  # walls overlap in a corner
            density += own * (1 - density)
            wetness = clamp((_CLING_REACH - distance) * 1.5)
            push += (wall.velocity - velocity) * (drag * minimum(depth, ONE))
            push -= wall.normal * (self.adhesion * (2 * GRAVITY) * wetness)
        return {"wall density": density, "wall slope": slope, "wall push": push}

    @staticmethod
    def operator(settings: None) -> Operator:
        from sparkloom_sim.solvers.water.sph import Water

        return Water()
