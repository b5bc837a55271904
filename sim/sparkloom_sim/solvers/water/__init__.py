"""Water and thicker liquids.

Rates are in units of sqrt(GRAVITY / spacing), so that a liquid behaves alike at any scale.
"""

GRAVITY = 9.81
THICKENING = 20.0  # the rate at which neighbours share their velocities, at a viscosity of 1

MEMORIES = (
    "strain",  # its recent compression
    "ceiling",  # the most compression that it pushes back against. Zero marks a newborn
    "crowding",  # how compressed it has been lately, with no ceiling
    "stiffness",  # the same for all
)
