"""The declaration of the format."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.exchange.format import Format
from sparkloom_sim.exchange.job import ExportError
from sparkloom_sim.files import Drafts
from sparkloom_sim.params import FIXED, Number, Toggle

if TYPE_CHECKING:
    from sparkloom_sim.exchange.godot.plan import Plan


class GodotScene(Format):
    """A Godot 4 scene that simulates the effect live, with its exposed parameters as uniforms."""

    name = "godot"
    label = "Godot 4 scene"
    suffixes = (".tscn",)
    takes_frames = False
    params = {  # noqa: RUF012
        "camera": Toggle(True, "Includes the camera, which carries the background, tone mapping and glow."),
        "scenery": Toggle(True, "Includes backdrops and visible colliders. Particles collide either way."),
        "headroom": Number(
            2,
            "Makes room for this many times the particles, where an exposed parameter could call for more.",
            low=1,
            high=100,
            slider=(1, 8),
            modes=FIXED,
        ),
    }

    @cached_property
    def _plan(self) -> Plan:
        from sparkloom_sim.exchange.godot.plan import Plan

        return Plan(self.job.effect, camera=self.options["camera"], scenery=self.options["scenery"])

    def losses(self) -> list[Diagnostic]:
        return self._plan.losses

    def write(self, files: Drafts) -> None:
        from sparkloom_sim.exchange.godot.building import Builder

        if self._plan.losses and not self._plan.drawn:
            raise ExportError("the scene would show no particles. Export a flipbook or OpenUSD instead.")
        text = Builder(self._plan, self.job, self.options["headroom"]).text()
        files.draft(self.job.path).write_text(text, encoding="utf-8", newline="\n")
