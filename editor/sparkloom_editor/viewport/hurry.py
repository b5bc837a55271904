"""Decides how many of the particles to draw, and how sharply, so that a heavy effect still moves smoothly."""

import math
from collections import deque

from PySide6.QtCore import QObject, QTimer, Signal

BUDGET = 0.05  # seconds for one picture, while something moves
REST_MS = 250
FEWEST_TRIANGLES = 20_000  # with fewer, the time goes on other things, such as bloom
SHARPNESSES = (1.0, 0.7, 0.5)  # each has half the pixels of the last


class Hurry(QObject):
    rested = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # In particles. One slow picture is forgiven, since it may have been making a shader or a texture.
        self._affordable = deque([math.inf], maxlen=2)
        self._share = 1.0
        self._blur = 0  # a place in SHARPNESSES
        self._seconds = deque[float](maxlen=3)  # of the latest pictures at that sharpness
        self._movement = QTimer(self, singleShot=True, interval=REST_MS)
        self._movement.timeout.connect(self.rested)

    def note_movement(self) -> None:
        self._movement.start()

    def note_drawing(self, particles: float, triangles: int, seconds: float) -> None:
        if triangles:
            self._affordable.append(
                particles * max(BUDGET / max(seconds, 1e-6), FEWEST_TRIANGLES / triangles)
            )
        if self._movement.isActive():
            self._movement.start()  # time spent drawing is not rest

    def sharpness(self, *, is_playing: bool) -> float:
        """For surfaces, which cost by the pixel and cannot be thinned."""
        return SHARPNESSES[self._blur] if is_playing or self._movement.isActive() else 1.0

    def note_surfaces(self, sharpness: float, seconds: float) -> None:
        """It takes three slow pictures, or three very quick ones, to change the sharpness."""
        if sharpness == SHARPNESSES[self._blur]:
            self._seconds.append(seconds)
        if len(self._seconds) != self._seconds.maxlen:
            return
        if change := (min(self._seconds) > BUDGET) - (max(self._seconds) < BUDGET / 3):
            self._blur = min(max(self._blur + change, 0), len(SHARPNESSES) - 1)
            self._seconds.clear()

    def share(self, particles: int, *, is_playing: bool) -> float:
        """A power of two that changes only when it is well off, so that the subset stays the same."""
        if not (is_playing or self._movement.isActive()):
            return 1.0
        wanted = max(*self._affordable, 1) / max(particles, 1)
        if not self._share / 1.5 <= wanted <= self._share * 3 or wanted >= 1:
            self._share = 2.0 ** round(math.log2(min(wanted, 1)))
        return self._share
