"""Curves and gradients to start from. They run from 0 to 1."""

from sparkloom_sim.params import Key


def _stops(*colours: str) -> tuple[Key, ...]:
    return tuple(Key(round(index / (len(colours) - 1), 3), colour) for index, colour in enumerate(colours))


CURVES = {
    "Constant": (Key(0, 1), Key(1, 1)),
    "Rise": (Key(0, 0), Key(1, 1)),
    "Fall": (Key(0, 1), Key(1, 0)),
    "Rise Smoothly": (Key(0, 0, "smooth"), Key(1, 1)),
    "Fall Quickly": (Key(0, 1, (3, 0)), Key(1, 0)),
    "Fall Late": (Key(0, 1, (0, 3)), Key(1, 0)),
    "Bell": (Key(0, 0, "smooth"), Key(0.5, 1, "smooth"), Key(1, 0)),
    "Pop and Fade": (Key(0, 0, "ease_out"), Key(0.1, 1, "smooth"), Key(1, 0)),
    "Fade In and Out": (Key(0, 0, "smooth"), Key(0.2, 1), Key(0.7, 1, "smooth"), Key(1, 0)),
    "Flicker": tuple(
        Key(index / 8, height, "smooth")
        for index, height in enumerate((0.3, 1, 0.2, 0.9, 0.4, 1, 0.1, 0.6, 0))
    ),
}
GRADIENTS = {
    "Fade Out": _stops("#ffffffff", "#ffffff00"),
    "Fade In and Out": _stops("#ffffff00", "#ffffffff", "#ffffffff", "#ffffff00"),
    "Fire": _stops("#fff3c0ff", "#ffb62eff", "#f2571bcc", "#8a160866", "#20080400"),
    "Embers": _stops("#ffffffff", "#ffc14dff", "#e8400cff", "#5a0a0000"),
    "Smoke": _stops("#4a474400", "#5c5a5899", "#7d7d8055", "#9a9ca000"),
    "Water": _stops("#eaf8ffff", "#6cc3f5dd", "#1f62c400"),
    "Magic": _stops("#d9fbffff", "#58c7ffff", "#a04dffcc", "#ff3fa400"),
    "Poison": _stops("#f4ffb8ff", "#79e036dd", "#14602a00"),
    "Rainbow": _stops("#ff4040ff", "#ffd23cff", "#4fe05aff", "#38c8f0ff", "#5560ffff", "#d04ff0ff"),
}
