"""Solves links a whole chain at a time, eight chains side by side.

One link at a time, a pull would creep along a chain over hundreds of passes. Here one tridiagonal system
gives every link's tension at once. The move that those tensions ask for then goes through a second, banded
system, which holds the chain's resistance to bending and the stiffness that tension gives it sideways. That
makes both implicit, so a taut or stiff chain cannot buzz, however long the substep.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.geometry.structure import Remains, Structure
from sparkloom_sim.solvers.lanes import WIDTH, if_below, larger, load, root, smaller, spread, store
from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.operator import Floats, Ints
from sparkloom_sim.solvers.triples import dot, gather_points, load_triple, scatter, store_triple, triple

# The most stiffness, against a particle's inertia in one substep, that float32 can solve for.
_STIFFEST = 2e4
_MOST_THRUST = 0.25  # the same for compression. With more, a chain would buckle explosively
_LOOK_AHEAD = 64  # chains that are tried for each bundle


class Bundles(NamedTuple):
    """Chains that share no site lie side by side. Each slot has a site, and the link that leads to it."""

    starts: Ints  # the first slot of each bundle, then the number of slots
    shears: NDArray[np.bool_]  # of each bundle
    sites: Ints  # or -1
    links: Ints  # or -1


class Chains(NamedTuple):
    """The same, as far as they are whole."""

    starts: Ints
    shears: NDArray[np.bool_]
    points: Ints
    lengths: Floats  # 0 for no link
    gives: Floats  # compliance, for a stiffness of 1
    bends: Floats  # at the link's first site


def bundled(structure: Structure) -> Bundles:
    """Those that resist shear come first, so that stretch has the last word."""
    chains = structure.chains
    shears = structure.shears[chains[:, 0]]
    chains = chains[np.lexsort((chains[:, 0] - chains[:, 1], ~shears))]
    places = _places(chains, structure.links, structure.shears, len(structure.sites))
    (bundle, lane), sizes = np.divmod(places, WIDTH), chains[:, 1] - chains[:, 0]
    leaders = np.flatnonzero(lane == 0)
    starts = np.concatenate([[0], np.cumsum((sizes[leaders] + 1) * WIDTH)])
    turns = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
    slots = np.repeat(starts[bundle] + lane, sizes) + (turns + 1) * WIDTH
    sites, links = np.full((2, starts[-1]), -1, np.int32)
    links[slots] = np.repeat(chains[:, 0], sizes) + turns
    sites[slots - WIDTH], sites[slots] = structure.links[links[slots]].T
    return Bundles(starts.astype(np.int32), structure.shears[chains[leaders, 0]], sites, links)


@native
def _places(chains: Ints, links: Ints, shears: NDArray[np.bool_], site_count: int) -> Ints:
    places, taken_by, bundle = np.full(len(chains), -1, np.int32), np.full(site_count, -1, np.int32), 0
    for leader in range(len(chains)):
        if places[leader] >= 0:
            continue
        lane = 0
        for chain in range(leader, min(leader + _LOOK_AHEAD, len(chains))):
            first, past = chains[chain, 0], chains[chain, 1]
            fits = lane < WIDTH and places[chain] < 0 and shears[first] == shears[chains[leader, 0]]
            for link in range(first, past if fits else first):
                fits &= taken_by[links[link, 0]] != bundle and taken_by[links[link, 1]] != bundle
            if fits:
                for link in range(first, past):
                    taken_by[links[link, 0]] = taken_by[links[link, 1]] = bundle
                places[chain] = bundle * WIDTH + lane
                lane += 1
        bundle += 1
    return places


def whole_chains(structure: Structure, bundles: Bundles, left: Remains, spare: int) -> Chains:
    """Slots with no living site use the `spare` point."""
    points = np.append(np.where(left.rows < 0, spare, left.rows), spare)[bundles.sites].astype(np.int32)
    whole = np.append(left.links, False)[bundles.links]
    lengths, gives = (structure.lengths * left.links)[bundles.links], structure.lengths / structure.widths
    bends = structure.bends[bundles.links] * (whole & np.roll(whole, WIDTH))
    return Chains(bundles.starts, bundles.shears, points, lengths * whole, gives[bundles.links], bends)


def scratch_for(bundles: Bundles) -> tuple[Floats, ...]:
    longest = int(np.diff(bundles.starts).max(initial=0)) + 2 * WIDTH
    return tuple(np.zeros((rows, longest), np.float32) for rows in (3, 3, 3, 3))


@native
def solve_chains(
    points: Floats,
    chains: Chains,
    stretch: float,
    shear: float,
    rigidity: float,
    pulls: Floats,
    scratch: tuple[Floats, ...],
) -> None:
    """`points` has rows of a position and an inverse mass. Time is in substeps.

    `stretch` and `shear` are compliances. Each slot's tension is added to `pulls`, unless that is empty.
    """
    starts, shears, numbers, lengths, gives, bends = chains
    headings, systems, limits, moves = scratch
    stride, zero, still = headings.shape[1], spread(0), triple(0, 0, 0)
    for bundle in range(len(shears)):
        first, size = starts[bundle], starts[bundle + 1] - starts[bundle]
        compliance = shear if shears[bundle] else stretch

        # Forwards: measure the links, and eliminate from the system for their tensions.
        before, light_before = gather_points(points, numbers, first)
        heading_before, per_pivot, rest_before = still, zero, zero
        store_triple(headings, 0, still)
        store_triple(systems, 0, still)
        store_triple(limits, 0, triple(0, 0, light_before))
        for at in range(WIDTH, size, WIDTH):
            place, light = gather_points(points, numbers, first + at)
            natural, gap, lightness = load(lengths, first + at), place - before, light + light_before
            length = root(dot(gap, gap))
            counts = if_below(0, natural * lightness, 1, 0)
            reach = larger(length, natural * 0.5 + 1e-12)
            per_reach = if_below(0, natural, 1, 0) / reach
            heading = gap * per_reach
            coupling = dot(heading, heading_before) * light_before
            ratio = coupling * per_pivot
            diagonal = lightness * (1 + 0.2 / _STIFFEST) + load(gives, first + at) * compliance + 1e-20
            per_pivot = counts / (diagonal - coupling * ratio)
            rest_before = length - natural + ratio * rest_before
            store_triple(headings, at, heading)
            store_triple(systems, at, triple(rest_before * per_pivot, ratio, per_reach))
            heft = reach / (lightness + 1e-12)
            bend = smaller(load(bends, first + at) * rigidity, heft * reach * _STIFFEST)
            store_triple(limits, at, triple(heft, bend, light))
            before, light_before, heading_before = place, light, heading

        # Backwards: find the tensions, and eliminate from the system for the moves.
        carried = bend_after = joint_after = spring_after = zero
        near = far = far_after = coupling_near = coupling_far = coupling_far_after = zero
        curl_after = force_after = rest = rest_after = still
        for at in range(size - WIDTH, -1, -WIDTH):
            heading, per_reach = load_triple(headings, at), load(systems, at + 2 * stride)
            heft, bend, light = load(limits, at), load(limits, at + stride), load(limits, at + 2 * stride)
            pull = load(systems, at) + carried
            carried = pull * load(systems, at + stride)
            pull = smaller(larger(pull, heft * -_MOST_THRUST), heft * _STIFFEST)
            if len(pulls):
                store(pulls, first + at, load(pulls, first + at) + pull)
            previous = max(at - WIDTH, 0)
            curl = (heading - load_triple(headings, previous)) * bend
            force = heading * pull + (curl - curl_after) * per_reach
            joint = bend * per_reach * load(systems, previous + 2 * stride)
            spring = (larger(pull, 0) + (bend + bend_after) * per_reach) * per_reach

            stiffness = (
                spring
                + spring_after
                + joint_after * 2
                - near * coupling_near
                - far_after * coupling_far_after
            )
            per_pivot = light / (1 + light * stiffness)
            rest, rest_after = force_after - force + rest * near - rest_after * far_after, rest
            coupling_near = spring + joint + joint_after - near * coupling_far
            coupling_far_after, coupling_far = coupling_far, joint
            far_after, near, far = far, coupling_near * per_pivot, joint * per_pivot
            store_triple(moves, at, rest * per_pivot)
            store(limits, at, near)
            store(limits, at + stride, far)
            curl_after, force_after, bend_after, joint_after, spring_after = curl, force, bend, joint, spring

        move = move_before = still
        for at in range(0, size, WIDTH):
            followed = move * load(limits, at) - move_before * load(limits, at + stride)
            move, move_before = load_triple(moves, at) + followed, move
            place, light = gather_points(points, numbers, first + at)
            scatter(points, numbers, first + at, place + move, light)
