"""What stands round the particles: the camera with its background, the light, and scenery."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparkloom_sim.colour import to_linear
from sparkloom_sim.errors import EffectError
from sparkloom_sim.exchange.godot import resources
from sparkloom_sim.exchange.godot.animation import Animation
from sparkloom_sim.exchange.godot.plan import Plan, Shown
from sparkloom_sim.exchange.godot.tscn import Literal, Properties, Scene, floats, transform, vector
from sparkloom_sim.geometry import models
from sparkloom_sim.nodes.scene import MOST_LIGHTS
from sparkloom_sim.runtime.placement import rotation_matrix
from sparkloom_sim.runtime.props import default_params

HORIZON = 2.5  # where an endless plane has faded away, in distances from the eye to its target
_WHITE = 16.0  # the most light that Godot's Reinhard curve tells apart
_GLOW_HEIGHT = 720  # Godot's glow is measured in pixels, so it is matched at one size
_SKY, _DISABLED, _REINHARD, _ADDITIVE = 2, 1, 1, 0

Params = Mapping[str, Any]
Floats = NDArray[np.float64]


def axes_facing(back: ArrayLike) -> Floats:
    """Columns to the right, upwards and along `back`. The first is level."""
    x, y, z = np.asarray(back, float) + 0.0
    return rotation_matrix(
        (-math.degrees(math.atan2(y, math.hypot(x, z))), math.degrees(math.atan2(x, z)), 0)
    )


def finish(params: Params) -> Properties:
    return {name: params[name] for name in ("gloss", "glow", "mottle", "mottle_size")}


class Stage:
    def __init__(self, plan: Plan, scene: Scene, animation: Animation, places: Floats) -> None:
        """With no Camera node, the view is of `places`."""
        self._scene, self._animation = scene, animation
        self._lamps = plan.of_type("light")[:MOST_LIGHTS]
        self._cameras, self._pictures = plan.of_type("camera"), plan.of_type("picture")
        self.light_changes = any(each.changes for each in (*self._lamps, *self._pictures))
        low, high = np.quantile(places, [0.005, 0.995], axis=0)
        distance = max(1.5 * math.dist(low, high), 1.0)
        position = (low + high) / 2 + distance * np.array([0.35, 0.21, 0.91])
        self._fitted = {**default_params("camera"), "target": (low + high) / 2, "position": position}

    def camera(self, time: float) -> Params:
        return self._cameras[0].at(time) if self._cameras else self._fitted

    def eye_axes(self, time: float) -> Floats:
        camera = self.camera(time)
        return axes_facing(np.subtract(camera["position"], camera["target"]))

    def picture(self, time: float) -> Params:
        return self._pictures[0].at(time) if self._pictures else default_params("picture")

    def light(self, time: float) -> Properties:
        """The uniforms of light.gdshaderinc."""
        picture, lamps = self.picture(time), [lamp.at(time) for lamp in self._lamps]
        sun = picture["sun_direction"]
        uniforms: dict[str, Any] = {
            "sun_direction": vector(axes_facing(sun if any(sun) else (0, 1, 0))[:, 2]),
            "sun_light": vector(to_linear(picture["sun_colour"][:3]) * picture["sun_intensity"]),
            "ambient_light": vector(to_linear(picture["ambient"][:3])),
        }
        if lamps:
            uniforms |= {
                "lamp_count": len(lamps),
                "lamp_places": floats([(*lamp["position"], lamp["radius"]) for lamp in lamps]),
                "lamp_lights": floats([to_linear(lamp["colour"]) * lamp["intensity"] for lamp in lamps]),
            }
        return uniforms

    def _background(self, time: float) -> Properties:
        picture = self.picture(time)
        bottom = picture["background"]
        return {"bottom": vector(bottom[:3]), "top": vector((picture["sky"] or bottom)[:3])}

    def add_camera(self) -> None:
        scene, name = self._scene, self._scene.free_name(self._cameras[0].name if self._cameras else "Camera")
        is_flat = self.camera(0)["projection"] == "orthographic"

        def lens(time: float) -> Properties:
            camera, axes = self.camera(time), self.eye_axes(time)
            distance = math.dist(camera["position"], camera["target"]) or 1e-3
            # An orthographic view also shows what is behind the eye, so Godot's stands further back.
            retreat = 10 * max(distance, camera["height"]) if is_flat else 0
            return {
                "transform": transform(axes, axes[:, 2] * retreat + camera["position"]),
                **({"size": camera["height"]} if is_flat else {"fov": camera["fov"]}),
                "near": 0.005 * distance,
                "far": 2 * retreat + distance if is_flat else 1000 * distance,
            }

        properties = self._animation.follow(name, lens, any(each.changes for each in self._cameras))
        scene.add(
            name,
            "Camera3D",
            {"projection": int(is_flat), **properties, "environment": self._environment(name)},
        )

    def _environment(self, camera: str) -> Literal:
        """It belongs to the camera, so that it never competes with the WorldEnvironment of a game."""
        scene, picture, path = self._scene, self.picture(0), f"{camera}:environment"
        changes = any(each.changes for each in self._pictures)
        sky_shader = resources.shader(scene, "sky", [])
        sky = self._animation.material(f"{path}:sky:sky_material", sky_shader, self._background, changes)
        properties: dict[str, Any] = {
            "background_mode": _SKY,
            "sky": scene.resource("Sky", {"sky_material": sky, "radiance_size": 0}),
            "ambient_light_source": _DISABLED,
            "reflected_light_source": _DISABLED,
            **self._animation.follow(path, lambda time: _film(self.picture(time)), changes),
        }
        if picture["bloom"] is not None:
            properties |= {"glow_enabled": True, "glow_blend_mode": _ADDITIVE, "glow_hdr_threshold": 0.0}
        if picture["tone_mapping"] != "none":
            properties |= {
                "tonemap_mode": _REINHARD,
                "tonemap_white": _WHITE,
                "adjustment_enabled": True,
                "adjustment_color_correction": resources.float_texture(
                    scene, _tone_table(picture["tone_mapping"])
                ),
            }
        return scene.resource("Environment", properties)

    def add_scenery(self, piece: Shown) -> None:
        scene, first = self._scene, piece.at(0)
        try:
            vertices, _ = models.scenery(first)
        except EffectError:  # the compiler has reported its file
            return
        name = scene.free_name(piece.name)
        is_endless = "normal" in first or first.get("shape") == "plane"

        def pose(time: float) -> tuple[Floats, Floats, ArrayLike]:
            params, camera = piece.at(time), self.camera(time)
            position = np.array(params["position"])
            axes = rotation_matrix(params.get("rotation", (0, 0, 0)))
            if "normal" in params:
                axes = axes_facing(params["normal"] if any(params["normal"]) else (0, 1, 0))[:, [1, 2, 0]]
            if not is_endless:
                return axes, position, models.scenery(params)[1]
            distance = math.dist(camera["position"], camera["target"])
            height = 2 * distance * math.tan(math.radians(camera["fov"]) / 2)
            height = camera["height"] if camera["projection"] == "orthographic" else height
            above = axes[:, 1] @ (camera["target"] - position)
            width = 2 * HORIZON * (max(distance, height) + abs(above))
            return axes, camera["target"] - axes[:, 1] * above, (width, 1, width)

        def placed(time: float) -> Properties:
            axes, position, scale = pose(time)
            return {"transform": transform(axes * np.asarray(scale), position)}

        def uniforms(time: float) -> Properties:
            params, (axes, position, _) = piece.at(time), pose(time)
            own = {
                "surface_colour": vector(params["colour"][:3]),
                "grain_offset": vector((position - params["position"]) @ axes),
            }
            return {
                **own,
                **finish(params),
                **self.light(time),
                **(self._background(time) if is_endless else {}),
            }

        flags = ["endless"] * is_endless + ["mottled"] * (first["mottle"] > 0 or piece.changes)
        culling = "cull_back" if is_endless else "cull_front" if first.get("container") else "cull_disabled"
        moves = piece.changes or (is_endless and any(each.changes for each in self._cameras))
        shader = resources.shader(scene, "solids", flags, culling)
        material = self._animation.material(
            f"{name}:material_override", shader, uniforms, moves or self.light_changes
        )
        properties = {
            "mesh": resources.mesh(scene, vertices),
            "material_override": material,
            "cast_shadow": 0,
        }
        scene.add(name, "MeshInstance3D", {**self._animation.follow(name, placed, moves), **properties})


def _film(picture: Params) -> Properties:
    properties = {"tonemap_exposure": 2 ** picture["exposure"]}
    if picture["bloom"] is None:
        return properties
    blurs = 2.0 ** np.arange(2, 9) / _GLOW_HEIGHT
    weights = 1 / (1 + (blurs / picture["bloom_radius"]) ** 2)
    weights[0] += 0.7  # the first level stands in for finer ones
    return properties | {
        **{f"glow_levels/{level}": weight for level, weight in enumerate(weights / weights.sum(), 1)},
        "glow_intensity": picture["bloom"],
        "glow_hdr_scale": max(2 * picture["bloom_threshold"], 1e-3),
    }


def _tone_table(curve: str) -> Floats:
    """Turns Godot's Reinhard curve into ours. Both ends of the table are sRGB."""
    encoded = (np.arange(1024) + 0.5) / 1024
    light = np.geomspace(1e-6, _WHITE, 4096)
    light = np.interp(to_linear(encoded), light * (1 + light / _WHITE**2) / (1 + light), light)
    excess, steep = np.maximum(light - 0.5, 0), light**1.35
    mapped = light - excess + 0.5 * (1 - np.exp(-2 * excess)) if curve == "soft" else steep / (steep + 0.36)
    return np.interp(mapped, to_linear(encoded), encoded).repeat(4)
