"""One step in the life of one particle, as the nodes that watch or steer it see it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from sparkloom_sim.expr.control import record, repeat
from sparkloom_sim.expr.maths import INFINITY
from sparkloom_sim.expr.trace import ONE, SHORTFALL, TRUE, ZERO, Expr, clamp, column, maximum
from sparkloom_sim.expr.vectors import TINY, Vec3, mix, select
from sparkloom_sim.nodes.particle import Particle

_BISECTIONS = 14


def memory(node: str, name: str) -> str:
    """The name of the column in which a node remembers a number."""
    return f"{name}@{node}"


class Leg(NamedTuple):
    """Motion with no impact in it, from `elapsed` seconds into the step until the step ends."""

    elapsed: Expr
    position: Vec3
    velocity: Vec3
    end_position: Vec3
    end_velocity: Vec3


class Event(NamedTuple):
    particle: Particle  # as it is at that moment
    elapsed: Expr
    normal: Vec3 | None = None  # of the surface that it hit
    ordinal: Expr = ZERO  # tells apart the events that one particle has at one port in one step


class Report(NamedTuple):
    """A queue whose records each have a count. `message` has `{count}` where their sum goes."""

    node: str
    message: str


class Life(Protocol):
    """What outlasts a step."""

    def aged(self, particle: Particle, lead: Expr) -> Particle:
        """The particle with the age and time that it has `lead` seconds before the step ends."""
        ...

    def modified(self, particle: Particle) -> Particle:
        """The particle after every node of its path that changes an attribute over life."""
        ...

    def each(self, role: type[Any], particle: Particle) -> Iterator[Any]: ...

    def is_heard(self, node: str, port: str) -> bool: ...

    def announce(
        self, flight: Flight, node: str, port: str, happens: Expr, event: Callable[[], Event]
    ) -> None: ...


@dataclass
class Flight:
    life: Life
    stored: Particle  # at the start of the step, before anything that changes over life
    duration: Expr
    newborn: bool
    memory: dict[str, Expr] = field(default_factory=dict)
    leg: Leg = field(init=False)  # the last one known so far

    def __post_init__(self) -> None:
        position, velocity = self.stored.position, self.stored.velocity
        self.leg = Leg(ZERO, position, velocity, position, velocity)

    def lead(self, elapsed: Expr) -> Expr:
        return SHORTFALL if elapsed is self.duration else SHORTFALL + (self.duration - elapsed)

    def at(self, elapsed: Expr, position: Vec3, velocity: Vec3) -> Particle:
        moved = self.stored.replace(position=position, velocity=velocity, step_duration=self.duration)
        return self.life.modified(self.life.aged(moved, self.lead(elapsed)))

    @property
    def start(self) -> Particle:
        return self.at(ZERO, self.stored.position, self.stored.velocity)

    @property
    def end(self) -> Particle:
        return self.at(self.duration, self.leg.end_position, self.leg.end_velocity)

    def along(self, elapsed: Expr) -> Particle:
        """The particle part of the way through: on a parabola after its last impact, on a line before."""
        leg, start = self.leg, self.stored
        span = self.duration - leg.elapsed
        part = clamp((elapsed - leg.elapsed) / maximum(span, TINY))
        bulge = (leg.velocity - leg.end_velocity) * (span * 0.5 * part * (1 - part))
        state = mix(leg.position, leg.end_position, part) + bulge, mix(leg.velocity, leg.end_velocity, part)
        if leg.elapsed is not ZERO:
            earlier = mix(start.position, leg.position, elapsed / maximum(leg.elapsed, TINY)), start.velocity
            state = select(elapsed < leg.elapsed, earlier, state)
        return self.at(elapsed, *state)

    def first_time(self, holds_at_end: Expr, holds: Callable[[Particle], Expr]) -> Expr:
        """Seconds into the step at which a condition comes true, or infinity if it does not."""

        def halve(bounds: tuple[Expr, Expr]) -> tuple[tuple[Expr, Expr], Expr]:
            low, high = bounds
            middle = (low + high) * 0.5
            return select(holds(self.along(middle)), (low, middle), (middle, high)), TRUE

        return select(
            holds_at_end, repeat(holds_at_end, (ZERO, self.duration), halve, _BISECTIONS)[1], INFINITY
        )

    def recall(self, node: str, name: str) -> Expr:
        """What a node remembered about this particle on the step before. Zero at first."""
        return ZERO if self.newborn else column(memory(node, name))

    def remember(self, node: str, name: str, value: Expr) -> None:
        self.memory[memory(node, name)] = value

    def fire(self, node: str, port: str, happens: Expr, event: Callable[[], Event]) -> None:
        self.life.announce(self, node, port, happens, event)

    def fire_on_rise(
        self,
        node: str,
        port: str,
        holds: Callable[[Particle], Expr],
        until: Expr,
        normal: Callable[[Particle], Vec3 | None] = lambda _: None,
    ) -> None:
        """Fires each time that a condition comes true, if that is within `until` seconds."""
        if not self.life.is_heard(node, port):
            return
        now = holds(self.end)
        self.remember(node, port, now.to_float())
        elapsed = self.first_time(now & self.recall(node, port).equals(0), holds)
        self.fire(
            node, port, elapsed <= until, lambda: Event(then := self.along(elapsed), elapsed, normal(then))
        )

    @staticmethod
    def report(node: str, message: str, happens: Expr, count: Expr = ONE) -> None:
        record(Report(node, message), happens, lambda: {"count": count})
