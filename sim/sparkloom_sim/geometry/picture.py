"""An image as a shape: it says where particles are born, and in what colour."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.random import Dice
from sparkloom_sim.expr.trace import Expr, Table, clamp, floor, uniform
from sparkloom_sim.expr.vectors import UP, Rgba, Vec3, select
from sparkloom_sim.geometry.flat import Rectangle
from sparkloom_sim.geometry.shape import Nearest, Sample, Shape
from sparkloom_sim.geometry.triangles import chances


class Mask:
    """A pixel's weight is its alpha or, in an image with no transparency, its brightest channel."""

    def __init__(self, pixels: NDArray[np.float32]) -> None:
        """`pixels` has the shape (height, width, 4), from 0 to 1."""
        self.height, self.width, _ = pixels.shape
        colours, alpha = pixels[..., :3].reshape(-1, 3), pixels[..., 3].ravel()
        weights = (alpha if alpha.min() < 1 else colours.max(axis=1)).astype(np.float64)
        if not weights.any():
            raise EffectError("is entirely transparent or black.")
        rows, columns = np.divmod(np.arange(len(weights)), self.width)
        self.table = Table(np.column_stack([chances(weights), columns, rows, weights, colours]))


@dataclass
class Picture(Shape):
    """Lies in the XZ plane with its top towards -Z. Turned 90° about X, it stands facing +Z."""

    solid = convex = False

    mask: Mask
    width: Expr

    @property
    def _pixels(self) -> Vec3:
        return Vec3(
            uniform((self.mask, "width"), self.mask.width),
            0,
            uniform((self.mask, "height"), self.mask.height),
        )

    def bounds(self) -> tuple[Vec3, Vec3]:
        half = self._pixels * (self.width * 0.5 / self._pixels.x)
        return -half, half

    def sample(self, dice: Dice, surface: bool) -> Sample:
        _, column, row, _, *colour = self.mask.table[self.mask.table.search(dice.unit())]
        pixel = Vec3(column + dice.unit(), 0, row + dice.unit())
        return Sample((pixel - self._pixels * 0.5) * (self.width / self._pixels.x), UP, Rgba(*colour, 1))

    def nearest(self, point: Vec3) -> Nearest:
        """The distance to the image's rectangle, but far away over a pixel that is masked out."""
        distance, normal = Rectangle(self.bounds()[1]).nearest(point)
        return Nearest(select(self._pixel_under(point)[3] >= 0.5, distance, distance + 1e9), normal)

    def colour_at(self, point: Vec3) -> Rgba:
        return Rgba(*self._pixel_under(point)[4:], 1)

    def _pixel_under(self, point: Vec3) -> list[Expr]:
        columns, _, rows = self._pixels
        x, _, z = point * (columns / self.width) + self._pixels * 0.5
        return self.mask.table[
            floor(clamp(z, 0, rows - 1)).to_int() * columns.to_int() + clamp(x, 0, columns - 1).to_int()
        ]
