"""Settings that belong to a whole effect."""

from dataclasses import dataclass
from typing import Any

from sparkloom_sim.nodes.integrators import INTEGRATORS
from sparkloom_sim.params import FIXED, Choice, Number, Param, Toggle

_DECLARED: dict[str, Param[Any]] = {
    "fps": Number(60, "Frames in a second.", unit="1/s", low=1, high=1000, slider=(1, 240), modes=FIXED),
    "duration": Number(
        5, "The length of the timeline.", unit="s", low=0.01, high=3600, slider=(0.1, 30), modes=FIXED
    ),
    "seed": Number(1, "Picks one of the effect's random patterns.", whole=True, slider=(0, 100), modes=FIXED),
    "substeps": Number(
        1,
        "Simulation steps in a frame. Raise it for stiff springs.",
        whole=True,
        low=1,
        high=64,
        modes=FIXED,
    ),
    "integrator": Choice("trapezoid", "How forces become motion.", options=INTEGRATORS),
    "loop": Toggle(False, "Start warm, and repeat exactly after the duration."),
    "prewarm": Number(
        0, "Play this long before frame 0.", unit="s", low=0, high=600, slider=(0, 10), modes=FIXED
    ),
}
SETTINGS = {name: param.changed(name=name) for name, param in _DECLARED.items()}


@dataclass(frozen=True)
class Settings:
    fps: float = SETTINGS["fps"].default
    duration: float = SETTINGS["duration"].default
    seed: int = SETTINGS["seed"].default
    substeps: int = SETTINGS["substeps"].default
    integrator: str = SETTINGS["integrator"].default
    loop: bool = SETTINGS["loop"].default
    prewarm: float = SETTINGS["prewarm"].default

    @property
    def last_frame(self) -> int:
        """The frame at the end of the timeline. In a loop it equals frame 0."""
        return max(1, round(self.duration * self.fps))
