"""The options that picture formats share."""

from typing import Any

from sparkloom_sim.exchange.options import Pair
from sparkloom_sim.params import FIXED, Choice, Number, Param, Toggle

LONGEST_SIDE = 8192
ALPHAS = {
    "opaque": "has the effect's background",
    "straight": "is transparent, for viewers and most importers",
    "premultiplied": "is transparent, and keeps glow exact",
    "black": "is opaque on black, for additive blending",
}
_BLURRED = {"motion_blur": (True,)}

FPS = Number(
    30,
    "Frames in a second, in place of the effect's own. The speed stays the same.",
    unit="1/s",
    low=1,
    high=1000,
    slider=(1, 120),
    modes=FIXED,
    optional=True,
)
QUALITY = Number(80, "Higher is more faithful, and a larger file.", low=0, high=100, whole=True, modes=FIXED)


def picture_params(size: tuple[int, int], *alphas: str, **own: Param[Any]) -> dict[str, Param[Any]]:
    """A format's `own` options among those of every picture. With no `alphas`, it takes them all."""
    alphas = alphas or tuple(ALPHAS)
    meanings = "; ".join(f"{name} {ALPHAS[name]}" for name in alphas)
    return {
        "size": Pair(size, "The width and height of a frame.", unit="px", high=LONGEST_SIDE),
        "alpha": Choice("opaque", f"{meanings.capitalize()}.", options=alphas),
        **own,
        "fit": Toggle(False, "Frame the particles, and take only the direction from the effect's Camera."),
        "scenery": Toggle(True, "Draw backdrops and visible colliders."),
        "supersample": Number(
            1,
            "Draw at this many times the width and height, and average.",
            low=1,
            high=4,
            whole=True,
            modes=FIXED,
        ),
        "motion_blur": Toggle(False, "Average several moments for each frame."),
        "shutter": Number(
            0.5, "The share of a frame's time that is averaged.", low=0, high=1, modes=FIXED, when=_BLURRED
        ),
        "blur_samples": Number(
            8, "How many moments are averaged.", low=2, high=64, whole=True, modes=FIXED, when=_BLURRED
        ),
    }
