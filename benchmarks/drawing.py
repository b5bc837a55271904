"""The renderer beside bare OpenGL, and the time to draw a frame with each kind of renderer node."""

import itertools
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from OpenGL.GL import shaders

import sparkloom_sim as sl
from fountain import CHAIN, SIZES, fountain
from measuring import header, row, verdict
from sparkloom_render import Renderer, View, effect_view
from sparkloom_render.gl import GL
from sparkloom_render.gl.headless import headless_context
from sparkloom_render.gl.target import BYTES, LIGHT, Target
from sparkloom_render.scene import Scene

SIZE = (1280, 720)
WIDTH = 0.02  # metres
FIRST_FRAME = 130
LOOKS = {
    "sprites, additive": ("sprites", {}),
    "sprites, alpha": ("sprites", {"blend": "alpha"}),
    "sprites, lit smoke": ("sprites", {"blend": "alpha", "texture": "smoke", "lit": True}),
    "points": ("points", {}),
    "streaks": ("streaks", {}),
    "trails": ("trails", {}),
    "meshes": ("meshes", {}),
}
HEAVY = ("trails", "meshes")  # tens of triangles for each particle, so a million are left out

BARE_VERTEX = """#version 330 core
layout(location = 0) in vec4 ball;
layout(location = 1) in vec4 colour;
uniform mat4 world_to_clip;
uniform vec2 picture_size;
uniform float focal_length;
out vec2 place;
flat out vec4 paint;
void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    paint = colour;
    vec4 centre = world_to_clip * vec4(ball.xyz, 1.0);
    float radius = max(0.5 * ball.w * focal_length, 1.75 * centre.w);  // the same pixels as the renderer's
    gl_Position = centre + vec4(2.0 * place * radius / picture_size, 0.0, 0.0);
}"""
BARE_FRAGMENT = """#version 330 core
in vec2 place;
flat in vec4 paint;
out vec4 light;
void main() { light = paint * max(1.0 - dot(place, place), 0.0); }"""


def milliseconds(*jobs: Callable[[], object], rounds: int = 7) -> list[float]:
    """The median time of each job. They take turns, so that a busy moment costs them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _, (job, own) in itertools.product(range(rounds + 1), zip(jobs, times, strict=True)):
        start = time.perf_counter()
        job()
        GL.glFinish()
        own.append(1000 * (time.perf_counter() - start))
    return [statistics.median(own[1:]) for own in times]


def simulation(alive: int, node: str = "sprites", params: dict | None = None) -> sl.Simulation:
    chain = {name: values for name, values in CHAIN.items() if name != "sprites"} | {node: params or {}}
    return sl.Simulation(fountain(alive, chain).with_param("source", "size", WIDTH))


def drawer(renderer: Renderer, source: sl.Simulation, view: View, target: Target) -> Callable[[], None]:
    """Uploads and draws a different frame each time."""
    frames = itertools.cycle([source.seek(FIRST_FRAME), source.seek(FIRST_FRAME + 1)])
    return lambda: renderer.draw(next(frames), view, SIZE, framebuffer=target.framebuffer)


def bare_upload(rows: np.ndarray) -> Callable[[], None]:
    buffer = GL.glGenBuffers(1)
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
    GL.glBufferData(GL.GL_ARRAY_BUFFER, rows.nbytes, rows, GL.GL_STREAM_DRAW)

    def upload() -> None:
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
        GL.glBufferSubData(GL.GL_ARRAY_BUFFER, 0, rows.nbytes, rows)

    return upload


def interleaved(frame: sl.Frame) -> np.ndarray:
    particles = frame["source"]
    return np.ascontiguousarray(np.column_stack([particles.position, particles.size, particles.colour]))


def bare_quads(frame: sl.Frame, view: View) -> Callable[[], None]:
    """Instanced quads from a buffer that is already uploaded, added into a half-float target."""
    program = shaders.compileProgram(
        shaders.compileShader(BARE_VERTEX, GL.GL_VERTEX_SHADER),
        shaders.compileShader(BARE_FRAGMENT, GL.GL_FRAGMENT_SHADER),
        validate=False,
    )
    array, target = GL.glGenVertexArrays(1), Target(LIGHT)
    GL.glBindVertexArray(array)
    bare_upload(interleaved(frame))
    for attribute in range(2):
        GL.glVertexAttribPointer(attribute, 4, GL.GL_FLOAT, False, 32, GL.GLvoidp(16 * attribute))
        GL.glVertexAttribDivisor(attribute, 1)
        GL.glEnableVertexAttribArray(attribute)
    GL.glUseProgram(program)
    GL.glUniformMatrix4fv(
        GL.glGetUniformLocation(program, "world_to_clip"), 1, True, view.matrix(SIZE).astype("f4")
    )
    GL.glUniform2f(GL.glGetUniformLocation(program, "picture_size"), *SIZE)
    GL.glUniform1f(GL.glGetUniformLocation(program, "focal_length"), view.focal_length(SIZE))

    def draw() -> None:
        target.bind(SIZE)
        GL.glUseProgram(program)
        GL.glBindVertexArray(array)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, frame.count)

    return draw


def compare(title: str, ours: float, bare: float, most: float) -> bool:
    return verdict(
        f"{title}, within {most}x", f"{ours:.1f} ms / {bare:.1f} ms = {ours / bare:.2f}x", ours <= most * bare
    )


def measure_upload() -> bool:
    source, scene, numbers = simulation(SIZES[-1]), Scene(), itertools.count(FIRST_FRAME)
    frame = source.seek(next(numbers))
    upload = bare_upload(interleaved(frame))

    def step() -> None:
        nonlocal frame
        frame = source.seek(next(numbers))

    def prepare_and_upload() -> None:
        frame.prepare()
        scene.load(frame)

    _, ours, bare = milliseconds(step, prepare_and_upload, upload, rounds=31)
    scene.release()
    return compare(f"preparing and uploading {SIZES[-1]:,} sprites, against a bare upload", ours, bare, 2)


def main() -> bool:
    print(f"{GL.glGetString(GL.GL_RENDERER).decode()}, {SIZE[0]}x{SIZE[1]}, particles {WIDTH} m wide")
    renderer, target, view = Renderer(), Target(BYTES), effect_view(simulation(SIZES[0]), SIZE[0] / SIZE[1])
    target.bind(SIZE)
    met = [measure_upload()]
    for alive in SIZES:
        source = simulation(alive)
        ours, bare = milliseconds(
            drawer(renderer, source, view, target), bare_quads(source.seek(FIRST_FRAME), view)
        )
        met.append(compare(f"a frame of {alive:,} sprites, against bare quads", ours, bare, 1.5))

    header("ms to upload and draw", *(f"{alive:,}" for alive in SIZES))
    for name, look in LOOKS.items():
        jobs = (
            drawer(renderer, simulation(alive, *look), view, target)
            for alive in SIZES[: 2 if name in HEAVY else 3]
        )
        row(name, *(f"{milliseconds(job, rounds=3)[0]:,.0f}" for job in jobs))
    return all(met)


if __name__ == "__main__":
    with headless_context():
        sys.exit(not main())
