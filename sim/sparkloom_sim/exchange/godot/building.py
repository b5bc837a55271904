"""Puts the scene together."""

from functools import partial

import numpy as np

from sparkloom_sim.exchange.godot import resources
from sparkloom_sim.exchange.godot.animation import Animation
from sparkloom_sim.exchange.godot.census import Census
from sparkloom_sim.exchange.godot.drawing import Painter
from sparkloom_sim.exchange.godot.plan import Exposed, Part, ParticleNode, Plan
from sparkloom_sim.exchange.godot.process import ProcessShader
from sparkloom_sim.exchange.godot.stage import Floats, Stage
from sparkloom_sim.exchange.godot.tscn import Literal, Properties, Scene, built, template, transform, vector
from sparkloom_sim.exchange.job import ExportError, Job

MOST_SLOTS = 8_000_000  # in one node, where each takes 300 bytes of the graphics card's memory
_LIFETIME = 1e6  # seconds. Godot's own cycle of births only has to start every slot once
_TICKS = 100  # of progress


class Builder:
    def __init__(self, plan: Plan, job: Job, headroom: float) -> None:
        """Plays the effect."""
        self._plan, self._job = plan, job
        parts = list(dict.fromkeys(each.renderer.part for each in plan.drawn))
        self._done = 0
        job.progress(0, _TICKS)
        self._censuses: dict[Part, Census] = {}
        for place, part in enumerate(parts):
            effect, progress = plan.runnable[part], partial(self._progress, place, len(parts))
            seconds = max(effect.settings.duration, job.effect.settings.duration - part.delay)
            self._censuses[part] = Census(effect, seconds, job, progress)
        self.shaders: list[tuple[ParticleNode, ProcessShader]] = []
        for drawn in plan.drawn:
            part, lineage = drawn.renderer.part, drawn.lineage
            live = () if part.holder else plan.live
            slots = self._censuses[part].slots(
                lineage, part.pipeline.clock, part.prewarm_steps, live, headroom
            )
            if all(slots.counts):
                self.shaders.append((drawn, shader := ProcessShader(plan, drawn, slots)))
                if shader.amount > MOST_SLOTS:
                    raise ExportError(
                        f"node '{drawn.renderer.name}' would need {shader.amount:,} particles in Godot, "
                        f"and the most is {MOST_SLOTS:,}. Lower a rate, a lifetime or a trail's points."
                    )

    def _progress(self, place: int, count: int, share: float) -> None:
        if (done := int((place + share) / count * (_TICKS - 1))) > self._done:
            self._done = done
            self._job.progress(done, _TICKS)

    def text(self) -> str:
        scene, plan = Scene(), self._plan
        animation = Animation(scene, self._job.effect.settings)
        places = [self._places(drawn) for drawn, _ in self.shaders]
        everywhere = np.concatenate(places or [np.zeros((1, 3))])
        stage = Stage(plan, scene, animation, everywhere)
        painter, back = Painter(scene, animation, stage), stage.eye_axes(0)[:, 2]
        for (drawn, shader), own in zip(self.shaders, places, strict=True):
            self._job.check_interrupt()
            renderer, part = drawn.renderer, drawn.renderer.part
            name = scene.free_name(f"{part.name(drawn.lineage.generations[-1].emitter)} {renderer.node}")
            bounds = self._bounds(part)
            # Godot sorts whole nodes by their boxes. Those are alike, so an offset gives the mean depth.
            nearness = (own.mean(axis=0) - part.placement(0).points(bounds).mean(axis=0)) @ back
            properties = {
                **animation.follow(name, partial(_placed, part), part.moves),
                "amount": shader.amount,
                "lifetime": _LIFETIME,
                "explosiveness": 1.0,
                "fixed_fps": 0,
                "interpolate": False,
                "fract_delta": False,
                "local_coords": True,
                "cast_shadow": 0,
                "visibility_aabb": built("AABB", [bounds[0], bounds[1] - bounds[0]]),
                "sorting_offset": nearness + renderer.at(0).get("sort_offset", 0),
                "process_material": _process_material(scene, shader),
                **painter.properties(name, renderer),
            }
            scene.add(name, "GPUParticles3D", properties)
        for piece in plan.scenery:
            stage.add_scenery(piece)
        if plan.has_camera:
            stage.add_camera()
        animation.finish()
        self._job.progress(_TICKS, _TICKS)
        exposed = {
            name: [each.uniform, built("Color", each.value) if each.kind == "colour" else _value(each)]
            for name, each in plan.exposed.items()
        }
        script = scene.resource("GDScript", {"script/source": template("effect.gd")})
        return scene.text(self._job.path.stem, {"script": script, "exposed": exposed})

    def _places(self, drawn: ParticleNode) -> Floats:
        part = drawn.renderer.part
        tally = self._censuses[part].tallies[drawn.lineage.generations[-1].emitter]
        return (
            part.placement(0)
            .points(np.concatenate(tally.places or [np.zeros((1, 3), np.float32)]))
            .astype(float)
        )

    def _bounds(self, part: Part) -> Floats:
        """Godot pauses a node that is out of sight. One box for all keeps parents and children in step."""
        tallies = self._censuses[part].tallies.values()
        places = np.concatenate([np.zeros((1, 3)), *[places for tally in tallies for places in tally.places]])
        margin = 0.5 * np.ptp(places, axis=0).max() + 4 * max(tally.largest for tally in tallies) + 1e-3
        return np.array([places.min(axis=0) - margin, places.max(axis=0) + margin])


def _placed(part: Part, time: float) -> Properties:
    placement = part.placement(time)
    return {"transform": transform(placement.turn * placement.scale, placement.position)}


def _value(exposed: Exposed) -> float | Literal:
    return float(exposed.value[0]) if exposed.kind == "number" else vector(exposed.value)


def _process_material(scene: Scene, shader: ProcessShader) -> Literal:
    uniforms = {each.uniform: _value(each) for each in shader.exposed}
    uniforms |= {name: resources.float_texture(scene, table.rows) for name, table in shader.tables.items()}
    properties = {"resource_local_to_scene": True, "shader": scene.resource("Shader", {"code": shader.code})}
    return scene.resource(
        "ShaderMaterial", properties | {f"shader_parameter/{name}": value for name, value in uniforms.items()}
    )
