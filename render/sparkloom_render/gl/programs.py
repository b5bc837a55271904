"""Shader programs, built from the files in shaders/."""

import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from OpenGL.GL import shaders

from sparkloom_render.errors import GraphicsError
from sparkloom_render.gl import GL

Uniforms = Mapping[str, ArrayLike]
_SHADERS = files("sparkloom_render") / "shaders"
_VECTOR_WIDTHS = {GL.GL_FLOAT: 1, GL.GL_FLOAT_VEC2: 2, GL.GL_FLOAT_VEC3: 3, GL.GL_FLOAT_VEC4: 4}
_MATRIX_WIDTHS = {GL.GL_FLOAT_MAT3: 3, GL.GL_FLOAT_MAT4: 4}


class _Program(NamedTuple):
    name: int
    uniforms: dict[str, tuple[int, int]]  # the location and type of each that it uses


class Programs:
    """Compiles each variant of a program once, when it is first used."""

    def __init__(self, constants: Mapping[str, int]) -> None:
        self._constants = [f"{name} {value}" for name, value in constants.items()]
        self._built: dict[tuple[str, frozenset[str]], _Program] = {}

    def use(self, name: str, defines: Iterable[str], uniforms: Uniforms) -> None:
        """Makes `name`.frag current, with `name`.vert or else with screen.vert, which fills the target."""
        key = name, frozenset(defines)
        if key not in self._built:
            self._built[key] = _build(name, [*self._constants, *sorted(key[1])])
        program = self._built[key]
        GL.glUseProgram(program.name)
        for uniform in program.uniforms.keys() & uniforms.keys():
            _set_uniform(*program.uniforms[uniform], uniforms[uniform])

    def release(self) -> None:
        while self._built:
            GL.glDeleteProgram(self._built.popitem()[1].name)


def draw_quad() -> None:
    """Runs the current program on the four corners that `quad_corner` gives it."""
    GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)


def _build(name: str, defines: Iterable[str]) -> _Program:
    header = "#version 330 core\n" + "".join(f"#define {define}\n" for define in defines)
    vertex_file = f"{name}.vert" if (_SHADERS / f"{name}.vert").is_file() else "screen.vert"
    try:
        vertex = shaders.compileShader(header + _source(vertex_file), GL.GL_VERTEX_SHADER)
        fragment = shaders.compileShader(header + _source(f"{name}.frag"), GL.GL_FRAGMENT_SHADER)
        program = int(shaders.compileProgram(vertex, fragment, validate=False))
    except RuntimeError as error:
        raise GraphicsError(f"The driver cannot build the '{name}' shader: {error.args[0]}") from error
    uniforms = {}
    for index in range(GL.glGetProgramiv(program, GL.GL_ACTIVE_UNIFORMS)):
        spelled, _, kind = GL.glGetActiveUniform(program, index)
        uniform = bytes(spelled).decode().rstrip("\0").removesuffix("[0]")
        uniforms[uniform] = GL.glGetUniformLocation(program, uniform), int(kind)
    return _Program(program, uniforms)


def _source(file_name: str) -> str:
    text = (_SHADERS / file_name).read_text(encoding="utf-8")
    return re.sub(r'#include "(.+)"', lambda match: _source(match[1]), text)


def _set_uniform(location: int, kind: int, value: ArrayLike) -> None:
    if kind in _MATRIX_WIDTHS:
        matrix = np.ascontiguousarray(value, np.float32)
        getattr(GL, f"glUniformMatrix{_MATRIX_WIDTHS[kind]}fv")(location, 1, GL.GL_TRUE, matrix)
    elif width := _VECTOR_WIDTHS.get(kind):
        floats = np.ascontiguousarray(value, np.float32)
        getattr(GL, f"glUniform{width}fv")(location, floats.size // width, floats)
    else:
        integers = np.ascontiguousarray(value, np.int32)
        GL.glUniform1iv(location, integers.size, integers)
