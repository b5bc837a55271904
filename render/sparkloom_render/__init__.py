"""Draws simulated frames with OpenGL 3.3 core, into a window or a file."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sparkloom_render.errors import GraphicsError
from sparkloom_render.framing import effect_view, fit_view, showcase_frame
from sparkloom_render.pictures.formats import FORMATS, export
from sparkloom_render.view import Size, View

if TYPE_CHECKING:
    from sparkloom_render.atlas import generate_textures
    from sparkloom_render.picking import Pick
    from sparkloom_render.picture import BACKGROUND, Alpha
    from sparkloom_render.renderer import Mode, Renderer

__all__ = [
    "BACKGROUND",
    "FORMATS",
    "Alpha",
    "GraphicsError",
    "Mode",
    "Pick",
    "Renderer",
    "Size",
    "View",
    "effect_view",
    "export",
    "fit_view",
    "generate_textures",
    "showcase_frame",
]

# These load OpenGL, which listing the formats and exporting data do without.
_ON_USE = {
    "BACKGROUND": "picture",
    "Alpha": "picture",
    "Mode": "renderer",
    "Pick": "picking",
    "Renderer": "renderer",
    "generate_textures": "atlas",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ON_USE[name]}"), name)
