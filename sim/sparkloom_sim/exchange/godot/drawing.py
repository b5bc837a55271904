"""How each renderer node draws in Godot: a mesh, and a material that makes it look as it does here."""

from typing import Any

import numpy as np

from sparkloom_sim.exchange.godot import resources
from sparkloom_sim.exchange.godot.animation import Animation
from sparkloom_sim.exchange.godot.plan import Shown
from sparkloom_sim.exchange.godot.stage import Stage, finish
from sparkloom_sim.exchange.godot.tscn import Properties, Scene, floats, vector
from sparkloom_sim.geometry.models import particle_model
from sparkloom_sim.nodes.materials import hiding
from sparkloom_sim.nodes.renderers import MODELS
from sparkloom_sim.textures.sheets import Source

_BY_INDEX, _BY_DEPTH = 0, 3
_NUMBERS = ("softness", "pixels", "shutter", "lead", "fade", "slide")


class Painter:
    def __init__(self, scene: Scene, animation: Animation, stage: Stage) -> None:
        self._scene, self._animation, self._stage = scene, animation, stage
        self._sheets: dict[Source, Properties] = {}

    def properties(self, name: str, renderer: Shown) -> Properties:
        """Of the GPUParticles3D that is called `name`."""
        draw = self._meshes if renderer.type == "meshes" else self._quads
        return draw(f"{name}:material_override", renderer)

    def _meshes(self, path: str, renderer: Shown) -> Properties:
        params, stage = renderer.at(0), self._stage
        flags = ["particles"] + ["mottled"] * (params["mottle"] > 0 or renderer.changes)
        culling = "cull_back" if params["mesh"] in MODELS else "cull_disabled"  # a file may be open
        material = self._animation.material(
            path,
            resources.shader(self._scene, "solids", flags, culling),
            lambda time: {**finish(renderer.at(time)), **stage.light(time)},
            renderer.changes or stage.light_changes,
        )
        return {
            "draw_pass_1": resources.mesh(self._scene, particle_model(params["mesh"])),
            "material_override": material,
        }

    def _quads(self, path: str, renderer: Shown) -> Properties:
        params, scene = renderer.at(0), self._scene
        source, blend = Source.of(params), params["blend"]
        needs = {
            renderer.type: True,
            f"facing_{params.get('facing', 'camera')}": True,
            "pixels": params.get("pixels") is not None,
            "soft": params["texture"] == "soft",
            "textured": source is not None,
            "tiles_blend": source and source.sheet.play != "random" and params["blend_tiles"],
            "relief": source and source.has_relief,
            "lit": params["lit"],
            "multiply": blend == "multiply",
        }
        mode = "blend_mul" if blend == "multiply" else "blend_premul_alpha"
        material = self._animation.material(
            path,
            resources.shader(scene, "quads", [flag for flag, needed in needs.items() if needed], mode),
            lambda time: self._uniforms(renderer, source, time),
            renderer.changes or (params["lit"] and self._stage.light_changes),
        )
        quad = {"size": vector((2, 2)), "subdivide_depth": 3 if renderer.type == "trails" else 0}
        is_sorted = blend in ("alpha", "premultiplied") and params["sort"] == "depth"
        return {
            "draw_pass_1": scene.resource("QuadMesh", quad),
            "material_override": material,
            "draw_order": _BY_DEPTH if is_sorted else _BY_INDEX,
        }

    def _uniforms(self, renderer: Shown, source: Source | None, time: float) -> Properties:
        params = renderer.at(time)
        uniforms: dict[str, Any] = {name: params[name] for name in _NUMBERS if params.get(name) is not None}
        uniforms |= {
            "hiding": hiding(params),
            "aspect": params.get("aspect", 1.0) * (source.aspect if source else 1.0),
            "pivot": vector((params.get("pivot_x", 0), params.get("pivot_y", 0))),
            "axis": vector(params.get("axis", (0, 1, 0))),
        }
        if renderer.type == "trails":
            ramps = {"widths": floats(params["width"]), "gradient": floats(np.transpose(params["gradient"]))}
            uniforms |= {"repeats": params["repeat"], **ramps}
        return {
            **uniforms,
            **(self._sheet(source) if source else {}),
            **(self._stage.light(time) if params["lit"] else {}),
        }

    def _sheet(self, source: Source) -> Properties:
        if source not in self._sheets:
            light, (columns, rows, _) = source.light(), source.sheet
            self._sheets[source] = {
                "sheet": resources.sheet_texture(self._scene, light, source.has_relief),
                "tiling": vector((columns, rows, len(light) // rows)),
            }
        return self._sheets[source]
