"""The constraint solver: position based, with compliance and inverse masses, in one pass for each substep."""

from __future__ import annotations

import math

import numpy as np

from sparkloom_sim.geometry.structure import TORN, Structure
from sparkloom_sim.solvers.lanes import WIDTH
from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.operator import Floats, Ints, Operator, Swarm
from sparkloom_sim.solvers.structures import SOLVER_RATE, Tethering, air, chains, tearing, tethers, ties
from sparkloom_sim.solvers.structures.points import blank_points, read_points, write_points
from sparkloom_sim.solvers.triples import load_triple, store_triple, triple

STANDARD_GRAVITY = 9.81  # under which a bending length is measured
_GUIDES = 256  # particles whose mean velocity stands for a whole structure's
_SAG = 0.3  # of the spacing: how far all the weight on one particle may move it in a substep
_PAST_TETHERS = 1 / 64  # about the share of the weight on a pin that tethers leave to the links
_HIGHEST_RATE = 1920
_LEAST_WOVEN_GIVE = 1e-2  # with less, chains that cross would fight when they are overstretched
_NOTHING = np.empty(0, np.float32)


class Constraints(Operator):
    """Holds together the structure of the source that names it.

    It reads the value `solver_rate` and, where the node gives them, `damping`, `stiffness`,
    `shear_stiffness`, `bend_length`, `strength` (with the memories `torn` and `tore`) and `air_drag` (with
    `wind`). What it keeps between steps follows from the living, the torn and the held alone, and is made
    again when they change.
    """

    def __init__(self, tethering: Tethering) -> None:
        self._tethering = tethering
        self._bundles: chains.Bundles | None = None
        self._ids: Ints = np.empty(0, np.int32)
        self._torn: Floats = _NOTHING
        self._held = np.empty(0, np.bool_)

    def begin(self, swarm: Swarm) -> int:
        self.swarm = swarm
        ((emitter, self.span),) = swarm.spans.items()
        self.structure: Structure = swarm.structures[emitter]
        self._refresh()
        self.whole_mass = float(swarm.mass[self.span].sum(dtype=np.float64) / self.living_share)
        self._rigidity = self.whole_mass * STANDARD_GRAVITY * self.number("bend_length", 0) ** 3
        self._is_propped = "propped" in swarm.values
        self._pulls.fill(0)
        self._substeps = 0
        if "wind" in swarm.values:
            read_points(self.points, self._numbers, self.span.start, swarm.position, swarm.inverse_mass)
        needed = max(self._rate_to_bend(), self._rate_to_bear()) if len(self.structure.links) else 0
        return swarm.substeps_at(max(self.number("solver_rate"), min(needed, _HIGHEST_RATE)))

    def _rate_to_bend(self) -> float:
        """So that the stiffest joint stays within what chains can solve for."""
        stiffness = 4 * STANDARD_GRAVITY * self.number("bend_length", 0) ** 3 / self.structure.spacing**4
        return math.sqrt(stiffness / chains.STIFFEST_BEND)

    def _rate_to_bear(self) -> float:
        """A chain does not feel what crosses or props it until the next substep, and sags there meanwhile."""
        structure, pins = self.structure, np.count_nonzero(self._held)
        is_crossed = len(structure.faces)
        if not (is_crossed or self._is_propped):
            return 0

        def rate(borne: float) -> float:
            """For the weight of so many particles on one."""
            return math.sqrt(STANDARD_GRAVITY * borne / (_SAG * structure.spacing))

        on_pins = len(self._held) / int(pins) if is_crossed and pins else 0.0
        if self._tethers:
            on_pins *= _PAST_TETHERS
            if not self._is_propped:
                return rate(on_pins)
        return max(rate(on_pins), rate(structure.reach / structure.spacing), SOLVER_RATE)

    def number(self, name: str, otherwise: float = math.inf) -> float:
        """A value that the whole structure shares."""
        values = self.swarm.values
        return float(values[name][self.span.start]) if name in values else otherwise

    def accelerate(self, duration: float) -> None:
        swarm, first = self.swarm, self.span.start
        if damping := self.number("damping", 0):
            rate = damping / (1 + damping * duration)
            _damp(first, len(self._numbers), self._guides, rate, swarm.velocity, swarm.acceleration)
        if drag := self.number("air_drag", 0):
            moving = swarm.values["wind"], swarm.velocity, swarm.inverse_mass, swarm.acceleration
            air.blow(self.points, self._sails, drag * air.AIR_DENSITY / 2, duration, first, *moving)

    def project(self, duration: float) -> None:
        swarm, first = self.swarm, self.span.start
        read_points(self.points, self._numbers, first, swarm.end_position, swarm.inverse_mass)
        self.solve(duration)
        write_points(self.points, self._numbers, first, swarm.end_position)
        self._substeps += 1

    def solve(self, duration: float) -> None:
        """Corrects `points`: for each living particle, a row of its position and its inverse mass."""
        squared = duration * duration
        stretch, shear = (1 / (self.number(name) * squared) for name in ("stiffness", "shear_stiffness"))
        is_tethered = self._tethers and tethers.solve_tethers(self.points, self._numbers, self._tethers)
        if len(self._ties.gives):
            compliance = 1 / max(self._rigidity * squared, 1e-24)
            ties.solve_ties(self.points, self._ties, compliance)
        if len(self._chains.points):
            least = _LEAST_WOVEN_GIVE if len(self.structure.faces) else chains.LEAST_GIVE
            if is_tethered and not self._is_propped:  # so nothing can overstretch it
                least /= 10
            material = stretch, shear, least, self._rigidity * squared
            chains.solve_chains(self.points, self._chains, *material, self._pulls, self._scratch)

    def finish(self) -> None:
        if not len(self._torn):
            return
        assert self._bundles
        structure, values = self.structure, self.swarm.values
        loads = self._pulls / self._toughness * np.float32(self._substeps / self.swarm.step_length**2)
        limits = self.number("strength"), self.number("shear_stiffness")
        links = tearing.tearing(structure, self._bundles, loads, *limits)
        rows = self.left.rows[structure.links[links, 0]] + self.span.start
        values["tore"][self.span] = 0
        values["tore"][rows] = 1
        np.add.at(values[TORN], rows, structure.torn_bits[links])

    def _refresh(self) -> None:
        swarm, structure = self.swarm, self.structure
        ids, held = swarm.id[self.span], swarm.inverse_mass[self.span] == 0
        torn = swarm.values[TORN][self.span] if TORN in swarm.values else _NOTHING
        if not (np.array_equal(ids, self._ids) and np.array_equal(torn, self._torn)):
            self._ids, self._torn, self._held = ids.copy(), torn.copy(), self._held[:0]
            self.left = structure.remains(ids, torn)
            self.rejoin()
        if not np.array_equal(held, self._held):
            self._held, self._tethers = held, None
            guides = np.flatnonzero(held if held.any() else ~held)
            self._guides = guides[:: len(guides) // _GUIDES | 1].astype(np.int32)
            if self._tethering.allowed and held.any():
                size, convex = len(self._numbers), self._tethering.convex
                self._tethers = tethers.tethered(structure, self.left, held, size, convex=convex)

    def rejoin(self) -> None:
        """Prepares for what is `left` of the structure."""
        structure, left = self.structure, self.left
        if self._bundles is None:
            self._bundles = chains.bundled(structure)
            self._scratch = chains.scratch_for(self._bundles)
            self._tie_slots = ties.batched(structure.ties, len(structure.sites))
        self.points, self._numbers = blank_points(len(self._ids))
        size = len(self._numbers)
        self._chains = chains.whole_chains(structure, self._bundles, left, spare=size)
        self._pulls = np.zeros(len(self._chains.points) if len(self._torn) else 0, np.float32)
        self._ties = ties.whole_ties(structure, self._tie_slots, left, spare=size)
        self.living_share = structure.site_shares[left.rows >= 0].sum(dtype=np.float64)
        if "wind" in self.swarm.values:
            self._sails = air.sails(structure, left, size)
        if len(self._torn):
            self._toughness = tearing.toughness(structure, self._bundles, left)


@native
def _damp(first: int, size: int, guides: Ints, rate: float, velocity: Floats, acceleration: Floats) -> None:
    """Towards the velocity of the pins, or else of the whole, so that a fall is no slower."""
    x = y = z = 0.0
    for guide in guides:
        x, y, z = (
            x + velocity[0, first + guide],
            y + velocity[1, first + guide],
            z + velocity[2, first + guide],
        )
    mean = triple(x, y, z) * (1 / len(guides))
    for row in range(first, first + size, WIDTH):
        store_triple(
            acceleration, row, load_triple(acceleration, row) + (mean - load_triple(velocity, row)) * rate
        )
