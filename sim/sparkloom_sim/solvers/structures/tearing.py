"""Decides which links tear."""

from __future__ import annotations

import numpy as np

from sparkloom_sim.geometry.structure import Remains, Structure
from sparkloom_sim.solvers.operator import Floats, Ints
from sparkloom_sim.solvers.structures.chains import Bundles

_SPREAD = 0.1  # the strongest link is this much stronger than the weakest, so that a tear is ragged
_FRAYED = 0.5  # the strength that a surface keeps beside a tear, so that the tear runs
_RAGGED = 8  # spacings that a tear would stray to reach a link with the worst load
_MOST_SHEAR = 0.5  # the strain at which a link that resists shear would tear. It only follows others


def toughness(structure: Structure, bundles: Bundles, left: Remains) -> Floats:
    """The tension that each slot's link bears, for a strength of 1."""
    bears = structure.widths * (1 + _SPREAD * np.random.default_rng(0).random(len(left.links), np.float32))
    if len(structure.faces):
        frayed = np.zeros(len(structure.sites), bool)
        frayed[structure.links[~left.links]] = True
        is_beside = frayed[structure.links[:, 0]] | frayed[structure.links[:, 1]]
        bears[is_beside] *= _FRAYED
        bears[structure.shears & ~is_beside] = np.inf
    bears[~left.links | (structure.torn_bits == 0)] = np.inf
    return np.append(bears, np.float32(np.inf))[bundles.links]


def tearing(structure: Structure, bundles: Bundles, loads: Floats, strength: float, shear: float) -> Ints:
    """`loads` are tensions over `toughness`.

    A chain shares its tension, so one link of it goes: that nearest the worst, which makes one tear of many.
    """
    limits = np.repeat(np.where(bundles.shears, shear * _MOST_SHEAR, strength), np.diff(bundles.starts))
    slots = np.flatnonzero(loads > limits)
    links, excess = bundles.links[slots], loads[slots] / (limits[slots] + 1e-30)
    if not len(links):
        return links
    places = structure.sites[structure.links[links, 0]]
    distances = np.linalg.norm(places - places[excess.argmax()], axis=1) / structure.spacing
    links = links[np.argsort(distances - _RAGGED * excess / excess.max(), kind="stable")]
    chains = np.searchsorted(structure.chains[:, 1], links, side="right")
    return links[np.unique(chains, return_index=True)[1]]
