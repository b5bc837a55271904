"""Draws simulated frames with OpenGL 3.3 core, into a window or an image."""

from sparkloom_render.errors import GraphicsError
from sparkloom_render.framing import effect_view, fit_view, showcase_frame
from sparkloom_render.picking import Pick
from sparkloom_render.picture import BACKGROUND, Alpha
from sparkloom_render.renderer import Mode, Renderer
from sparkloom_render.textures.atlas import generate_textures
from sparkloom_render.view import Size, View

__all__ = [
    "BACKGROUND",
    "Alpha",
    "GraphicsError",
    "Mode",
    "Pick",
    "Renderer",
    "Size",
    "View",
    "effect_view",
    "fit_view",
    "generate_textures",
    "showcase_frame",
]
