"""What plays the textures in Godot 4. No text from an effect enters a shader or the scene."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sparkloom_sim.exchange.figures import roughness
from sparkloom_sim.exchange.vat.baking import Track
from sparkloom_sim.nodes.materials import hiding

_FACINGS = ("camera", "velocity", "axis", "upright")
# Left to itself, Godot would compress the textures once a 3D shader reads them, and simplify the mesh.
_TEXTURE = (
    '[remap]\n\nimporter="texture"\n\n[params]\n\n'
    "compress/mode=0\nprocess/fix_alpha_border=false\ndetect_3d/compress_to=0\n"
)
IMPORT_AS_DATA, IMPORT_AS_SHEET = (f"{_TEXTURE}mipmaps/generate={mipmaps}\n" for mipmaps in ("false", "true"))
IMPORT_AS_MESH = (
    '[remap]\n\nimporter="scene"\n\n[params]\n\nmeshes/ensure_tangents=false\n'
    "meshes/generate_lods=false\nmeshes/create_shadow_meshes=false\nmeshes/force_disable_compression=true\n"
)


def lacking(params: Mapping[str, Any]) -> list[str]:
    """What the shaders cannot do of a renderer's parameters."""
    if "mesh" in params:
        return ["mottle"] * (params["mottle"] > 0)
    return [
        *["multiply blending"] * (params["blend"] == "multiply"),
        *["lighting"] * params["lit"],
    ]


def described(track: Track, sheet: str | None) -> dict[str, Any]:
    params = track.params
    if track.type == "meshes":
        uniforms = {"roughness": roughness(params), "glow": params["glow"]}
    else:
        uniforms = {
            "hiding": hiding(params),
            "soft": params["texture"] == "soft",
            "pixels": params.get("pixels") or 0.0,
            "facing": _FACINGS.index(
                params.get("facing", "velocity" if track.type == "streaks" else "camera")
            ),
        }
        names = ("axis", "aspect", "pivot_x", "pivot_y", "shutter", "fade", "lead")
        uniforms |= {name: params[name] for name in names if name in params}
        if source := track.source:
            uniforms["aspect"] = params.get("aspect", 1) * source.aspect
            uniforms |= {"sheet_columns": source.sheet.columns, "sheet_rows": source.sheet.rows}
    return {
        "name": track.name,
        "node": track.node,
        "emitter": track.emitter,
        "slots": track.slots.count,
        "shader": "solids" if track.type == "meshes" else "quads",
        "sheet": sheet,
        "uniforms": uniforms,
    }


def godot_files(description: Mapping[str, Any], stem: str) -> dict[str, str]:
    """Texts, by what follows `stem` in their file's name."""
    layers = description["layers"]
    shaders = {f"_{layer['shader']}.gdshader": layer["shader"] for layer in layers}
    sources = [
        ("PackedScene", description["mesh"], "mesh"),
        *(("Texture2D", file, name) for name, file in description["textures"].items()),
        *(("Texture2D", layer["sheet"], f"{layer['name']}_sheet") for layer in layers if layer["sheet"]),
        *(("Shader", stem + ending, shader) for ending, shader in shaders.items()),
    ]
    lines = ["[gd_scene format=3]\n"]
    lines += [f'[ext_resource type="{type}" path={_value(file)} id="{id}"]' for type, file, id in sources]
    shared = {name: description[name] for name in ("fps", "frames", "rows_per_frame")}
    for layer in layers:
        lines.append(f'\n[sub_resource type="ShaderMaterial" id="{layer["name"]}"]')
        lines.append(f'shader = ExtResource("{layer["shader"]}")')
        lines += [f'shader_parameter/{name}_map = ExtResource("{name}")' for name in description["textures"]]
        if layer["sheet"]:
            lines.append(f'shader_parameter/sheet = ExtResource("{layer["name"]}_sheet")')
        lines += [
            f"shader_parameter/{name} = {_value(item)}" for name, item in (shared | layer["uniforms"]).items()
        ]
    lines.append('\n[node name="Effect" instance=ExtResource("mesh")]')
    low, high = description["bounds"]
    box = (*low, *(end - start for start, end in zip(low, high, strict=True)))
    for layer in layers:
        lines.append(f'\n[node name="{layer["name"]}" parent="."]\ncustom_aabb = AABB{box}')
        lines.append(f'material_override = SubResource("{layer["name"]}")')
    return {".tscn": "\n".join(lines) + "\n"} | {ending: _shader(name) for ending, name in shaders.items()}


def _value(value: Any) -> str:
    return f"Vector3{value}" if isinstance(value, tuple) else json.dumps(value, ensure_ascii=False)


def _shader(name: str) -> str:
    own, shared = (
        Path(__file__).with_name(f"{each}.gdshader").read_text("utf-8") for each in (name, "slots")
    )
    return own.replace('#include "slots.gdshader"\n', shared)
