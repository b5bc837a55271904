"""How forces become motion.

Every scheme is a choice of two accelerations, one for the position and one for the velocity, handed to
the same closed-form solution of drag. Without drag, each is its textbook self.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sparkloom_sim.expr.control import repeat
from sparkloom_sim.expr.maths import exp, polynomial
from sparkloom_sim.expr.trace import ONE, TRUE, ZERO, Expr, clamp, maximum, minimum, sqrt
from sparkloom_sim.expr.vectors import ORIGIN, TINY, Vec3, select
from sparkloom_sim.nodes.roles import Push

ADAPTIVE_TOLERANCE = 1e-5  # metres, in each inner step
_MOST_INNER_STEPS = 64


class State(NamedTuple):
    position: Vec3
    velocity: Vec3


Forces = Callable[[Expr, State], Sequence[Push]]  # of seconds into the step, and a trial state


def _total(pushes: Sequence[Push]) -> Vec3:
    return sum((push.acceleration for push in pushes), ORIGIN)


@dataclass
class Medium:
    """The drag on a particle, held still over a step: dv/dt = a + pull - rate × v."""

    rate: Expr
    pull: Vec3

    @staticmethod
    def of(pushes: Sequence[Push], start: State, duration: Expr) -> Medium:
        def at(*velocities: Vec3) -> Medium:
            speeds = [sum((velocity - push.wind).length() for velocity in velocities) for push in pushes]
            rates = [
                push.linear + push.quadratic * speed * (1 / len(velocities))
                for push, speed in zip(pushes, speeds, strict=True)
            ]
            return Medium(
                sum(rates, ZERO),
                sum((push.wind * rate for push, rate in zip(pushes, rates, strict=True)), ORIGIN),
            )

        # Quadratic drag uses the mean of the first and a predicted last speed. That is second order, and
        # where drag dominates it is Heron's iteration for the terminal speed, so it cannot oscillate.
        predicted = at(start.velocity).drift(start, duration, _total(pushes)).velocity
        return at(start.velocity, predicted)

    def drift(
        self, start: State, duration: Expr, acceleration: Vec3, for_position: Vec3 | None = None
    ) -> State:
        kept, first, second = _decay(self.rate * duration)
        drive = acceleration + self.pull
        bend = drive if for_position is None else drive + (for_position - acceleration) * kept
        return State(
            start.position + (start.velocity * (duration * first) + bend * (duration * duration * second)),
            start.velocity * kept + drive * (duration * first),
        )


def _decay(x: Expr) -> tuple[Expr, Expr, Expr]:
    """exp(-x), (1 - exp(-x)) / x and (exp(-x) - 1 + x) / x², with a series where those would cancel."""
    if x.is_constant(0):
        return ONE, ONE, ONE * 0.5
    second = polynomial(x, [1 / 2, -1 / 6, 1 / 24, -1 / 120, 1 / 720, -1 / 5040])
    first = 1 - x * second
    kept = exp(-x)
    large = (1 - kept) / x
    return select(x < 0.3, (1 - x * first, first, second), (kept, large, (1 - large) / x))


class Motion(NamedTuple):
    end: State
    drag_rate: Expr


def _one_evaluation(position_share: float) -> Callable[[Forces, State, Expr], Motion]:
    def integrate(forces: Forces, start: State, duration: Expr) -> Motion:
        pushes = forces(ZERO, start)
        medium, acceleration = Medium.of(pushes, start, duration), _total(pushes)
        return Motion(medium.drift(start, duration, acceleration, acceleration * position_share), medium.rate)

    return integrate


def trapezoid(forces: Forces, start: State, duration: Expr, begin: Expr = ZERO) -> Motion:
    half = duration * 0.5
    pushes = forces(begin + half, State(start.position + start.velocity * half, start.velocity))
    medium = Medium.of(pushes, start, duration)
    return Motion(medium.drift(start, duration, _total(pushes)), medium.rate)


def _halfway(forces: Forces, start: State, duration: Expr) -> tuple[Vec3, Vec3, Medium]:
    """The accelerations at the start and after half an Euler step, and the drag there."""
    half, first = duration * 0.5, forces(ZERO, start)
    second = forces(half, Medium.of(first, start, half).drift(start, half, _total(first), ORIGIN))
    return _total(first), _total(second), Medium.of(second, start, duration)


def midpoint(forces: Forces, start: State, duration: Expr) -> Motion:
    first, second, medium = _halfway(forces, start, duration)
    return Motion(medium.drift(start, duration, second, first), medium.rate)


def rk4(forces: Forces, start: State, duration: Expr) -> Motion:
    first, second, medium = _halfway(forces, start, duration)
    third = _total(forces(duration * 0.5, medium.drift(start, duration * 0.5, second, first * 2)))
    fourth = _total(forces(duration, medium.drift(start, duration, third, second)))
    for_velocity = (first + (second + third) * 2 + fourth) * (1 / 6)
    return Motion(
        medium.drift(start, duration, for_velocity, (first + second + third) * (1 / 3)), medium.rate
    )


def verlet(forces: Forces, start: State, duration: Expr) -> Motion:
    """The velocity form: its positions obey x' = 2x - x_prev + a h², yet it keeps no history."""
    pushes = forces(ZERO, start)
    medium, first = Medium.of(pushes, start, duration), _total(pushes)
    last = _total(forces(duration, medium.drift(start, duration, first)))
    return Motion(medium.drift(start, duration, (first + last) * 0.5, first), medium.rate)


def adaptive(forces: Forces, start: State, duration: Expr) -> Motion:
    """Trapezoid steps, each as long as keeps it within the tolerance of two half steps."""
    shortest = duration * (2 / _MOST_INNER_STEPS)

    def attempt(progress: tuple[Motion, Expr, Expr]) -> tuple[tuple[Motion, Expr, Expr], Expr]:
        motion, elapsed, wanted = progress
        left = duration - elapsed
        length = minimum(wanted, left)
        half = length * 0.5
        whole = trapezoid(forces, motion.end, length, elapsed)
        halves = trapezoid(forces, trapezoid(forces, motion.end, half, elapsed).end, half, elapsed + half)
        error = (whole.end.position - halves.end.position).length()
        accepted = (error <= ADAPTIVE_TOLERANCE) | (length <= shortest)
        wanted = maximum(
            length * clamp(0.9 * sqrt(ADAPTIVE_TOLERANCE / maximum(error, TINY)), 0.2, 2), shortest
        )
        motion, elapsed = select(accepted, (halves, elapsed + length), (motion, elapsed))
        return (motion, elapsed, wanted), ~accepted | (length < left)

    # Each refusal shortens the step by a tenth or more, so this limit is never what ends the loop.
    return repeat(TRUE, (Motion(start, ZERO), ZERO, duration), attempt, 8 * _MOST_INNER_STEPS)[0]


INTEGRATORS: dict[str, Callable[[Forces, State, Expr], Motion]] = {
    "trapezoid": trapezoid,
    "euler": _one_evaluation(0),
    "semi_implicit": _one_evaluation(2),
    "midpoint": midpoint,
    "rk4": rk4,
    "verlet": verlet,
    "adaptive": adaptive,
}
