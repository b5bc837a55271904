"""One painter for each type of renderer node."""

from sparkloom_render.painters.painter import Painter
from sparkloom_render.painters.sprites import Sprites

PAINTERS: dict[str, type[Painter]] = {"sprites": Sprites}

__all__ = ["PAINTERS", "Painter"]
