"""Settings that change over time, and that no particle shader computes, become tracks of one animation."""

from collections.abc import Callable

import numpy as np

from sparkloom_sim.document.settings import Settings
from sparkloom_sim.exchange.godot.tscn import Literal, Properties, Scene, floats, spelled

MOST_KEYS = 2000  # in a track. A longer timeline is sampled more sparsely than its frames
Timed = Callable[[float], Properties]


class Animation:
    def __init__(self, scene: Scene, settings: Settings) -> None:
        self._scene, self._loops = scene, settings.loop
        frames = np.linspace(0, settings.last_frame, min(settings.last_frame + 1, MOST_KEYS)).round()
        self._times: list[float] = (frames / settings.fps).tolist()
        self._tracks: dict[str, list[object]] = {}

    def follow(self, path: str, properties: Timed, changes: bool) -> Properties:
        """The properties at the start. Those that differ later on get a track."""
        samples = [properties(time) for time in (self._times if changes else [0.0])]
        for name, first in samples[0].items():
            if any(sample[name] != first for sample in samples):
                self._tracks[f"{path}:{name}"] = [sample[name] for sample in samples]
        return samples[0]

    def material(self, path: str, shader: Literal, uniforms: Timed, changes: bool) -> Literal:
        def properties(time: float) -> Properties:
            return {f"shader_parameter/{name}": value for name, value in uniforms(time).items()}

        own = {"resource_local_to_scene": True, "resource_name": path, "shader": shader}
        return self._scene.resource("ShaderMaterial", {**own, **self.follow(path, properties, changes)})

    def finish(self) -> None:
        if not self._tracks:
            return
        scene = self._scene
        properties: dict[str, object] = {"length": self._times[-1], "loop_mode": int(self._loops)}
        timing = {"times": floats(self._times), "transitions": floats(np.ones(len(self._times))), "update": 0}
        for place, (path, values) in enumerate(self._tracks.items()):
            track = {
                "type": "value",
                "path": Literal(f"NodePath({spelled(path)})"),
                "keys": {**timing, "values": values},
            }
            properties |= {f"tracks/{place}/{name}": value for name, value in track.items()}
        library = scene.resource(
            "AnimationLibrary", {"_data": {"play": scene.resource("Animation", properties)}}
        )
        scene.add(
            scene.free_name("Animation"), "AnimationPlayer", {"libraries": {"": library}, "autoplay": "play"}
        )
