"""Shader programs, built from the files in shaders/."""

import re
from collections.abc import Mapping
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike
from OpenGL.GL import shaders

from sparkloom_render.errors import GraphicsError
from sparkloom_render.gl import GL

Uniforms = Mapping[str, ArrayLike]


class Programs:
    """Compiles each variant of a program once, when it is first used."""

    def __init__(self) -> None:
        self._built: dict[tuple[str, ...], int] = {}

    def use(self, name: str, *defines: str, uniforms: Uniforms) -> None:
        """Makes `name`.vert with `name`.frag current. Only a Python int sets an int uniform."""
        if (name, *defines) not in self._built:
            self._built[name, *defines] = _build(name, defines)
        program = self._built[name, *defines]
        GL.glUseProgram(program)
        for uniform, value in uniforms.items():
            _set_uniform(GL.glGetUniformLocation(program, uniform), value)

    def release(self) -> None:
        while self._built:
            GL.glDeleteProgram(self._built.popitem()[1])


def draw_quad() -> None:
    """Runs the current program on the four corners that `quad_corner()` gives it."""
    GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)


def _build(name: str, defines: tuple[str, ...]) -> int:
    header = "#version 330 core\n" + "".join(f"#define {define}\n" for define in defines)
    try:
        vertex = shaders.compileShader(header + _source(f"{name}.vert"), GL.GL_VERTEX_SHADER)
        fragment = shaders.compileShader(header + _source(f"{name}.frag"), GL.GL_FRAGMENT_SHADER)
        return int(shaders.compileProgram(vertex, fragment, validate=False))
    except RuntimeError as error:
        raise GraphicsError(f"The driver cannot build the '{name}' shader: {error.args[0]}") from error


def _source(file_name: str) -> str:
    text = (files("sparkloom_render") / "shaders" / file_name).read_text(encoding="utf-8")
    return re.sub(r'#include "(.+)"', lambda match: _source(match[1]), text)


def _set_uniform(location: int, value: ArrayLike) -> None:
    if isinstance(value, int):
        GL.glUniform1i(location, value)
        return
    floats = np.array(value, np.float32, ndmin=1)
    if floats.ndim == 2:
        GL.glUniformMatrix4fv(location, 1, GL.GL_TRUE, floats)
    else:
        (GL.glUniform1fv, GL.glUniform2fv, GL.glUniform3fv, GL.glUniform4fv)[len(floats) - 1](
            location, 1, floats
        )
