"""Decides which links tear."""

from __future__ import annotations

import numpy as np

from sparkloom_sim.geometry.structure import Remains, Structure
from sparkloom_sim.solvers.chains import Bundles
from sparkloom_sim.solvers.operator import Floats, Ints

_SPREAD = 0.1  # the strongest link is this much stronger than the weakest, so that a tear is ragged
_FRAYED = 0.5  # the strength that a surface keeps beside a tear, so that the tear runs
_MOST_SHEAR = 0.5  # the strain at which a link that resists shear tears


def toughness(structure: Structure, bundles: Bundles, left: Remains) -> Floats:
    """The tension that each slot's link bears, for a strength of 1."""
    bears = structure.widths * (1 + _SPREAD * np.random.default_rng(0).random(len(left.links), np.float32))
    if len(structure.faces):
        frayed = np.zeros(len(structure.sites), bool)
        frayed[structure.links[~left.links]] = True
        bears[frayed[structure.links[:, 0]] | frayed[structure.links[:, 1]]] *= _FRAYED
    return np.append(np.where(left.links & (structure.torn_bits > 0), bears, np.inf), np.inf).astype(
        np.float32
    )[bundles.links]  # type: ignore[no-any-return]


def tearing(structure: Structure, bundles: Bundles, loads: Floats, strength: float, shear: float) -> Ints:
    """`loads` are tensions over `toughness`. A chain shares its tension, so only its weakest link goes."""
    limits = np.repeat(np.where(bundles.shears, shear * _MOST_SHEAR, strength), np.diff(bundles.starts))
    slots = np.flatnonzero(loads > limits)
    links = bundles.links[slots[np.argsort(-loads[slots], kind="stable")]]
    chains = np.searchsorted(structure.chains[:, 1], links, side="right")
    return links[np.unique(chains, return_index=True)[1]]
