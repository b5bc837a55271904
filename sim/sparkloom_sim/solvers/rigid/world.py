"""The operators of rigid bodies and joints. The first source's solves for them all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from sparkloom_sim.geometry.joints import JOINT, Joining, joint_between
from sparkloom_sim.geometry.rigs import Rig
from sparkloom_sim.geometry.solids import SOLID
from sparkloom_sim.solvers.neighbours import find_overlaps
from sparkloom_sim.solvers.operator import Floats, Operator, Records, Swarm
from sparkloom_sim.solvers.rigid import motion, rows, touch
from sparkloom_sim.solvers.rigid.records import (
    BODY,
    BROKEN,
    CONTACT,
    CONTACT_LOADS,
    FEELER,
    FELT,
    HIT,
    JOINT_LOADS,
    ROLE,
    ROW,
    SITE,
    WALL,
)

_TURN = 0.15  # radians: the most that a body should turn in a substep
_MOST_HURRY = 4  # times the solver rate
_ROOM = 0.2  # of a body's bound: how far a still one may move before pairs are found again
_CAP = 48  # of the others that an ordinary body looks at
_NEW, _PASSED_OVER, _FIRST, _SECOND, _TO_WORLD = range(5)  # roles


def _read(swarm: Swarm, names: Sequence[str], at: Any) -> Floats:
    return np.array([swarm.values[name][at] for name in names]).T


def _write(swarm: Swarm, names: Sequence[str], at: Any, table: Records) -> None:
    for name, values in zip(names, table.T, strict=True):
        swarm.values[name][at] = values


class Bodies(Operator):
    """The bodies of one source. What it keeps between steps follows from the living alone."""

    def __init__(self) -> None:
        self._ids = np.empty(0, np.int32)
        self.world: World | None = None

    def begin(self, swarm: Swarm) -> int:
        self.swarm, self.world = swarm, None
        ((self.emitter, span),) = swarm.spans.items()
        rig = swarm.structures[self.emitter]
        assert isinstance(rig, Rig)
        if not np.array_equal(ids := swarm.id[span], self._ids):
            self.rig, self._ids = rig, ids.copy()
            self._gather()
        swarm.values[BROKEN][span] = ~self._is_whole
        bodies, sites = self.bodies, self.sites
        sites["row"] = self.rows = self._kept + span.start
        sites["mass"] = np.maximum(swarm.mass[self.rows], 1e-12)
        sites["loads"] = _read(swarm, CONTACT_LOADS, self.rows)
        self.leads = self.rows[bodies["first"]]
        for name in ("friction", "restitution"):
            bodies[name] = swarm.values[name][self.leads]
        if len(joints := self.joints):
            leads = self.leads[joints["one"]]
            joints["friction"] = self._joint_friction * swarm.values["joint friction"][leads]
            joints["loads"] = _read(swarm, JOINT_LOADS, leads)
        motion.weigh(bodies, sites)
        motion.fit(bodies, sites, swarm.position)
        motion.take_momentum(bodies, sites, swarm.position, swarm.position, swarm.velocity, 1.0)
        rate = float(swarm.values["solver_rate"][span.start])
        spin = np.sqrt(np.fmax.reduce((bodies["motion"][:, 3:] ** 2).sum(axis=1), initial=0))
        return swarm.substeps_at(min(max(rate, spin / _TURN), rate * _MOST_HURRY))

    def _gather(self) -> None:
        """Leaves out each body that has lost a particle, and its joints."""
        rig, counts = self.rig, np.diff(self.rig.bodies).ravel()
        owners = rig.site_bodies[self._ids]
        whole = np.bincount(owners, minlength=len(counts)) == counts
        self._is_whole, numbers = whole[owners], whole.cumsum() - 1
        self._kept = np.flatnonzero(self._is_whole)
        ids = self._ids[self._kept]
        self.sites = np.zeros(len(ids), SITE)
        self.sites["place"], self.sites["radius"] = rig.places[ids], rig.radii[ids]
        self.sites["body"] = numbers[owners[self._kept]]
        self.bodies = np.zeros(whole.sum(), BODY)
        self.bodies[list(SOLID.names or ())] = rig.solids[whole]
        self.bodies["past"] = counts[whole].cumsum()
        self.bodies["first"] = self.bodies["past"] - counts[whole]
        self.joints = rig.joints[whole[rig.joints["one"]] & whole[rig.joints["other"]]]
        self._joint_friction = self.joints["friction"].copy()
        for end in ("one", "other"):
            self.joints[end] = numbers[self.joints[end]]

    def project(self, duration: float) -> None:
        swarm = self.swarm
        world = self.world or World(list(swarm.operators.values()))
        if world.leader is self:
            world.solve(duration)
        moving = swarm.free_position, swarm.end_position, swarm.end_velocity
        motion.move(world.bodies[world.spans[self]], world.sites, swarm.inverse_mass, *moving, duration)

    def finish(self) -> None:
        world = self.world
        assert world
        _write(self.swarm, CONTACT_LOADS, self.rows, world.sites["loads"][world.site_spans[self]])
        _write(self.swarm, HIT, self.leads, world.bodies["hit"][world.spans[self]])
        if len(self.joints):
            loads = world.joints["loads"][world.joint_spans[self]]
            _write(self.swarm, JOINT_LOADS, self.leads[self.joints["one"]], loads)


class Joint(Operator):
    """A Joint node. It chooses its bodies as they are born, and remembers them in their roles."""

    def __init__(self, joining: Joining) -> None:
        self.joining = joining

    def begin(self, swarm: Swarm) -> int:
        self.swarm = swarm
        self.world: World | None = None
        if not any(isinstance(structure, Rig) for structure in swarm.structures.values()):
            swarm.report("joins nothing: wire a Rigid Body or a Ragdoll through it.", 1)
        return 1

    def joints_in(self, world: World) -> Records:
        swarm, nothing = self.swarm, np.zeros(0, JOINT)
        spans = [world.spans[source] for source in world.sources if source.emitter in swarm.spans]
        members = np.array([number for span in spans for number in range(span.start, span.stop)], np.intp)
        leads, roles = world.sites["row"][world.bodies["first"][members]], swarm.values[ROLE]
        if (roles[leads] == _NEW).any():
            roles[leads] = self._roles(world, members)
        first = np.flatnonzero((roles[leads] == _FIRST) | (roles[leads] == _TO_WORLD))
        if not len(first):
            return nothing
        self._lead = leads[first]
        second = [-1] if roles[self._lead[0]] == _TO_WORLD else members[roles[leads] == _SECOND]
        if not len(second) or not swarm.values["holds"][self._lead[0]]:
            return nothing
        ends = np.array([members[first[0]], second[0]]) % len(world.bodies)
        born = self._at_birth(world, ends)
        axes = born["axes"].reshape(2, 3, 3).transpose(0, 2, 1)
        origins = born["centre"] - (axes * born["balance"][:, None]).sum(axis=2)
        joint = joint_between(self.joining, ends, origins, axes)
        joint["friction"] = swarm.values["friction"][self._lead]
        joint["loads"] = _read(swarm, JOINT_LOADS, self._lead)
        return joint

    def _at_birth(self, world: World, members: Records) -> Records:
        born = world.bodies[members]
        motion.fit(born[: np.count_nonzero(born["past"])], world.sites, self.swarm.values["home"])
        return born

    def _roles(self, world: World, members: Records) -> Records:
        joining, born = self.joining, self._at_birth(world, members)
        x, y, z = joining.position
        distances = np.array([touch.nearest(body, world.field, (x, y, z))[0] for body in born])
        near = np.argsort(distances, kind="stable")[: 1 if joining.to_world else 2]
        near = np.sort(near[distances[near] <= joining.reach])
        roles = np.full(len(members), _PASSED_OVER)
        if len(near) == 2:
            lightness = born["inverse_mass"][near]
            roles[near] = (_FIRST, _SECOND) if lightness[0] > lightness[1] * 1.001 else (_SECOND, _FIRST)
        elif len(near):
            roles[near] = _TO_WORLD
        else:
            away = f"the nearest body is born {np.min(distances):.3g} m away, which is beyond its reach"
            self.swarm.report(f"joins nothing: {away}.", 1)
        return roles

    def finish(self) -> None:
        if self.world and len(loads := self.world.joints["loads"][self.world.joint_spans[self]]):
            _write(self.swarm, JOINT_LOADS, self._lead, loads)


class World:
    """All the bodies and joints of one step. The last body stands for whatever does not give way."""

    def __init__(self, operators: Sequence[Operator]) -> None:
        self.sources = [each for each in operators if isinstance(each, Bodies)]
        self.leader = self.sources[0]  # the first to project
        self.sources.sort(key=lambda source: source.emitter)
        self.spans = _spans({source: len(source.bodies) for source in self.sources})
        self.site_spans = _spans({source: len(source.sites) for source in self.sources})
        self.bodies = _joined([*(source.bodies for source in self.sources), np.zeros(1, BODY)])
        self.bodies["axes"][-1] = np.eye(3).ravel()
        self.sites = _joined([source.sites for source in self.sources])
        self.field = np.concatenate([source.rig.field for source in self.sources])
        joints: dict[Operator, Records] = {}
        field = 0
        for source in self.sources:
            span, sites = self.spans[source], self.site_spans[source]
            self.sites["body"][sites] += span.start
            for name, offset in (("first", sites.start), ("past", sites.start), ("field", field)):
                self.bodies[name][span] += offset
            joints[source] = source.joints.copy()
            for end in ("one", "other"):
                joints[source][end] += span.start
            source.world, field = self, field + len(source.rig.field)
        for node in operators:
            if isinstance(node, Joint):
                node.world, joints[node] = self, node.joints_in(self)
        self.joint_spans = _spans({operator: len(own) for operator, own in joints.items()})
        self.joints = _joined(list(joints.values()))
        self._walls = [(source, wall) for source in self.sources for wall in _walls(source.swarm)]
        self._pairs: Records | None = None
        self._contacts, self._rows = np.empty(len(self.sites), CONTACT), np.empty(0, ROW)

    def solve(self, duration: float) -> None:
        swarm, bodies, sites = self.leader.swarm, self.bodies, self.sites
        motion.fit(bodies[:-1], sites, swarm.position)
        moving = swarm.free_position, swarm.end_position, swarm.end_velocity
        motion.take_momentum(bodies[:-1], sites, *moving, duration)
        self._pair_up(duration, swarm.step_length)
        while (count := self._find_contacts(swarm, duration)) > len(self._contacts):
            self._contacts = np.empty(2 * count, CONTACT)
        contacts, of_joints = self._contacts[:count], len(self.joints) * rows.JOINT_ROWS
        if (size := of_joints + count * rows.CONTACT_ROWS) > len(self._rows):
            self._rows = np.empty(2 * size, ROW)
        if of_joints:
            rows.add_joints(bodies, self.joints, self._rows, duration)
        has_impact = rows.add_contacts(bodies, sites, contacts, self._rows[of_joints:], duration)
        rows.solve(bodies, self._rows[:size], of_joints, has_impact)
        rows.remember(sites, self.joints, contacts, self._rows, duration)

    def _find_contacts(self, swarm: Swarm, duration: float) -> int:
        bodies, sites, found, count = self.bodies, self.sites, self._contacts, 0
        if self._pairs is not None and len(self._pairs):
            count = touch.with_bodies(bodies, sites, self.field, self._pairs, duration, found, count)
        for source, wall in self._walls:
            span = self.site_spans[source]
            own = bodies, sites, self.field, span.start, span.stop, swarm.position, swarm.inverse_mass
            count = touch.with_wall(*own, *wall, duration, found, count)  # type: ignore[call-arg]
        places = swarm.position, swarm.end_position
        return touch.with_pins(bodies, sites, *places, swarm.inverse_mass, duration, found, count)

    def _pair_up(self, duration: float, step_length: float) -> None:
        """Lists the bodies that may meet, unless the last list still holds."""
        bodies = self.bodies[:-1]
        if len(bodies) < 2 or (self._pairs is not None and not touch.has_strayed(bodies, duration)):
            return
        bodies["paired_at"] = centre = bodies["centre"]
        bodies["room"] = (
            bodies["bound"] * _ROOM + np.linalg.norm(bodies["motion"][:, :3], axis=1) * step_length
        )
        reach = bodies["bound"] + np.linalg.norm(bodies["balance"], axis=1) + bodies["room"]
        pairs = find_overlaps(centre.T, np.nan_to_num(reach).astype(np.float32), _CAP)
        pairs = np.sort(pairs).astype(np.int64) @ (1 << 32, 1)
        joined = self.joints[~self.joints["collides"]]
        ends = np.sort([joined["one"], joined["other"]], axis=0)
        pairs = np.setdiff1d(pairs, ends[0] << 32 | ends[1])
        self._pairs = np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF])


def _walls(swarm: Swarm) -> list[tuple[Any, ...]]:
    """Each one's values, and the feelers, and whether it is the one that they found."""
    feelers = tuple(swarm.values[name] for name in FEELER)
    walls = [name.removesuffix(WALL[0]) for name in swarm.values if name.endswith(WALL[0])]
    return [(*(swarm.values[wall + name] for name in WALL), feelers, wall == f"{FELT} ") for wall in walls]


def _joined(tables: Sequence[Records]) -> Records:
    """As bytes, which is far quicker than field by field."""
    return np.concatenate([table.view(np.uint8) for table in tables]).view(tables[0].dtype)


def _spans(sizes: dict[Operator, int]) -> dict[Operator, slice]:
    ends = np.cumsum(list(sizes.values())).tolist()
    return {key: slice(end - size, end) for (key, size), end in zip(sizes.items(), ends, strict=True)}
