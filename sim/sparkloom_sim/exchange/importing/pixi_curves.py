"""Pixi's values over life, as keys with its easing baked in."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.exchange.importing.section import Section
from sparkloom_sim.params.kinds import refuse

MOST_POINTS = 1000
SAMPLES = 513
TOLERANCE = 0.003  # of a curve's largest value

Floats = NDArray[np.float64]
Ease = Callable[[Floats], Floats]
Reader = Callable[[Section, str], list[float]]


def read_number(holder: Section, key: str) -> list[float]:
    return [holder.number(key, None)]


def read_colour(holder: Section, key: str) -> list[float]:
    """Pixi reads and ignores an alpha in front."""
    text = holder.text(key, None)
    found = re.fullmatch(r"(?:#|0x)?(?:([0-9a-f]{3})|(?:[0-9a-f]{2})?([0-9a-f]{6}))", text.lower())
    if not found:
        raise holder.error(key, refuse("a colour such as ff8800", text))
    return list(bytes.fromhex(found[2] or "".join(digit * 2 for digit in found[1])))


def read_ease(holder: Section, warnings: list[str]) -> Ease | None:
    """Quadratic Bézier segments of equal length."""
    if isinstance(holder.get("ease"), str):
        warnings.append(f"key '{holder.name('ease')}' names a function of the game's, so it was left out.")
        return None
    rows = [
        [part.number(key, None) for key in ("s", "cp", "e")] for part in holder.sections("ease", MOST_POINTS)
    ]

    def ease(life: Floats) -> Floats:
        index = np.minimum((life * len(rows)).astype(int), len(rows) - 1)
        (start, control, end), along = np.array(rows)[index].T, life * len(rows) - index
        return np.asarray(start + along * (2 * (1 - along) * (control - start) + along * (end - start)))

    return ease if rows else None


@dataclass(frozen=True)
class Track:
    times: Floats
    values: Floats  # a row of channels for each time
    stepped: bool = False

    @staticmethod
    def constant(channels: list[float]) -> "Track":
        return Track(np.zeros(1), np.array([channels], float))

    @staticmethod
    def read(holder: Section, read: Reader, age_ease: Ease | None, warnings: list[str]) -> "Track":
        """From `{start, end}` or `{list}`."""
        if points := holder.sections("list", MOST_POINTS):
            points.sort(key=lambda point: point.number("time", None))
            times, values = [each.number("time") for each in points], [read(each, "value") for each in points]
        else:
            times, values = (
                [0, 1],
                [read(holder, "start"), read(holder, "end" if "end" in holder else "start")],
            )
        if len(times) > 1 and times[1] >= 1:  # Pixi takes this for a plain blend, stepped or not
            track = Track(np.array([0.0, 1.0]), np.array(values[:2], float))
        else:
            track = Track(np.array(times, float), np.array(values, float), holder.flag("isStepped"))
        eases = [ease for ease in (age_ease, read_ease(holder, warnings)) if ease]
        return track._eased(eases) if eases and track.varies else track

    @property
    def varies(self) -> bool:
        return bool((self.values != self.values[0]).any())

    @property
    def first(self) -> float:
        return float(self.values[0, 0])

    def normalised(self) -> tuple[float, "Track"]:
        """The largest size, and the track as shares of it."""
        peak = float(np.abs(self.values).max())
        return peak, replace(self, values=self.values / (peak or 1))

    def curve(self) -> list[list[Any]]:
        return self._keys([round(float(row[0]), 5) for row in self.values])

    def gradient(self) -> list[list[Any]]:
        rows = self.values.round().clip(0, 255).astype(np.uint8)
        return self._keys(["#" + row.tobytes().hex() for row in rows])

    def _keys(self, values: list[Any]) -> list[list[Any]]:
        ease = "step" if self.stepped else "linear"
        return [[round(float(time), 5), value, ease] for time, value in zip(self.times, values, strict=True)]

    def _at(self, lives: Floats) -> Floats:
        if self.stepped:
            return self.values[np.maximum(np.searchsorted(self.times, lives) - 1, 0)]
        if self.times.tolist() == [0, 1]:  # an ease that overshoots carries the value past its end
            return np.asarray(self.values[0] + lives[:, None] * (self.values[1] - self.values[0]))
        return np.column_stack([np.interp(lives, self.times, channel) for channel in self.values.T])

    def _eased(self, eases: list[Ease]) -> "Track":
        times = lives = np.linspace(0, 1, SAMPLES, dtype=np.float64)
        for ease in eases:
            lives = ease(lives.clip(0, 2)).clip(-10, 10)
        whole = Track(times, self._at(lives))
        kept = [0, SAMPLES - 1]
        while True:  # adds the sample that is furthest off, until none is far
            few = Track(times[kept], whole.values[kept])
            errors = np.abs(few._at(times) - whole.values).max(axis=1)
            errors[kept] = 0
            if errors.max() <= TOLERANCE * np.abs(whole.values).max():
                return few
            kept = sorted([*kept, int(errors.argmax())])
