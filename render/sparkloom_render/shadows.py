"""The depths that the sun sees, from which every lit pass tells what is in shadow."""

from collections.abc import Iterator
from contextlib import contextmanager

from sparkloom_render.gl import GL
from sparkloom_render.gl.target import DEPTH, Target
from sparkloom_render.stage import Stage, Unit


class Shadows:
    def __init__(self) -> None:
        self._target = Target(DEPTH, smooth=True)
        depths = self._target.textures[0]
        depths.bind(0)
        GL.glTexParameteri(depths.kind, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
        GL.glBindTexture(depths.kind, 0)

    @contextmanager
    def casting(self, sun: Stage) -> Iterator[None]:
        """What is drawn meanwhile casts a shadow."""
        self._target.bind(sun.size)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        switches = GL.GL_DEPTH_TEST, GL.GL_POLYGON_OFFSET_FILL
        for switch in switches:
            GL.glEnable(switch)
        GL.glPolygonOffset(2, 2)  # keeps slopes from shadowing themselves within the filter's reach
        yield
        for switch in switches:
            GL.glDisable(switch)

    def bind(self) -> None:
        self._target.textures[0].bind(Unit.SHADOWS)

    def release(self) -> None:
        self._target.release()
