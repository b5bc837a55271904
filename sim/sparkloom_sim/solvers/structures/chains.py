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
from sparkloom_sim.solvers.triples import (
    dot,
    gather_points,
    load_triple,
    scatter,
    split,
    store_triple,
    triple,
)

# About what float32 can solve for, against a particle's inertia in one substep.
STIFFEST_BEND = 2e4
LEAST_GIVE = 4e-6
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
    points = np.append(np.where(left.rows < 0, spare, left.rows), spare).astype(np.int32).take(bundles.sites)
    whole = np.append(left.links, False).take(bundles.links)
    lengths, gives = structure.lengths.take(bundles.links), structure.lengths / structure.widths
    bends = structure.bends.take(bundles.links) * (whole & np.roll(whole, WIDTH))
    return Chains(bundles.starts, bundles.shears, points, lengths * whole, gives.take(bundles.links), bends)


def scratch_for(bundles: Bundles) -> tuple[Floats, ...]:
    longest = int(np.diff(bundles.starts).max(initial=0)) + 2 * WIDTH
    return tuple(np.zeros((3, longest), np.float32) for _ in range(3))


@native
def solve_chains(
    points: Floats,
    chains: Chains,
    stretch: float,
    shear: float,
    least_give: float,
    rigidity: float,
    pulls: Floats,
    scratch: tuple[Floats, ...],
) -> None:
    """`points` has rows of a position and an inverse mass. Time is in substeps.

    `stretch` and `shear` are compliances. Each slot's tension is added to `pulls`, unless that is empty.
    """
    starts, shears, numbers, lengths, gives, bends = chains
    gaps, systems, weights = scratch
    stride, zero, still = gaps.shape[1], spread(0), triple(0, 0, 0)
    for bundle in range(len(shears)):
        first, size = starts[bundle], starts[bundle + 1] - starts[bundle]
        compliance = shear if shears[bundle] else stretch

        # Forwards: measure the links, and eliminate from the system for their tensions.
        before, light_before = gather_points(points, numbers, first)
        heading_before, per_pivot, excess = still, zero, zero
        store_triple(gaps, 0, still)
        store_triple(systems, 0, still)
        store_triple(weights, 0, triple(0, 0, light_before))
        for at in range(WIDTH, size, WIDTH):
            place, light = gather_points(points, numbers, first + at)
            natural, gap, lightness = load(lengths, first + at), place - before, light + light_before
            length = root(dot(gap, gap))
            per_reach = 1 / (length + 1e-18)
            heading = gap * per_reach
            coupling = dot(heading, heading_before) * light_before
            give = larger(load(gives, first + at) * compliance, lightness * least_give)
            ratio = coupling * per_pivot
            per_pivot = if_below(0, natural * lightness, 1 / (lightness + give - coupling * ratio), 0)
            excess = length - natural + ratio * excess
            bend = smaller(
                load(bends, first + at) * rigidity, natural * natural * STIFFEST_BEND / (lightness + 1e-12)
            )
            store_triple(gaps, at, gap)
            store_triple(systems, at, triple(excess * per_pivot, ratio, give))
            store_triple(weights, at, triple(natural * per_reach, bend, light))
            before, light_before, heading_before = place, light, heading

        # Backwards: find the tensions, and eliminate from the system for the moves. There a link is a spring
        # of no length, as stiff as it is taut, which has the link's force once it has the link's length.
        carried = bend_after = joint_after = spring_after = zero
        near = far = far_after = coupling_near = coupling_far = coupling_far_after = zero
        curl_after = force_after = rest = rest_after = still
        per_length = 1 / (load(lengths, first + size - WIDTH) + 1e-12)
        for at in range(size - WIDTH, -1, -WIDTH):
            previous, gap = max(at - WIDTH, 0), load_triple(gaps, at)
            tension, ratio, give = split(load_triple(systems, at))
            squash, bend, light = split(load_triple(weights, at))
            tension = tension + carried
            carried = tension * ratio
            stress = larger(tension, 0 - tension)
            taut = stress / (load(lengths, first + at) + give * stress + 1e-12)
            if len(pulls):
                store(pulls, first + at, load(pulls, first + at) + tension)
            per_length_before = 1 / (load(lengths, first + previous) + 1e-12)
            own, other = bend * per_length, bend * per_length_before
            curl = gap * own - load_triple(gaps, previous) * other
            force = gap * (taut * if_below(tension, 0, 1 - squash * 2, 1)) + (curl - curl_after) * per_length
            joint = own * per_length_before
            spring = taut + (bend + bend_after) * per_length * per_length

            stiffness = spring + spring_after + joint_after * 2
            stiffness -= near * coupling_near + far_after * coupling_far_after
            per_pivot = light / (1 + light * stiffness)
            rest, rest_after = force_after - force + rest * near - rest_after * far_after, rest
            coupling_near = spring + joint + joint_after - near * coupling_far
            coupling_far_after, coupling_far = coupling_far, joint
            far_after, near, far = far, coupling_near * per_pivot, joint * per_pivot
            store_triple(gaps, at, rest * per_pivot)
            store(weights, at, near)
            store(weights, at + stride, far)
            curl_after, force_after, bend_after, joint_after, spring_after = curl, force, bend, joint, spring
            per_length = per_length_before

        # Forwards again: the moves.
        move = move_before = still
        for at in range(0, size, WIDTH):
            followed = move * load(weights, at) - move_before * load(weights, at + stride)
            move, move_before = load_triple(gaps, at) + followed, move
            place, light = gather_points(points, numbers, first + at)
            scatter(points, numbers, first + at, place + move, light)
