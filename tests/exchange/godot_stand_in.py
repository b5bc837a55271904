"""Runs a scene's particle shaders in plain OpenGL, with the variables that Godot would give them."""

import base64
import ctypes
import re

import numpy as np

from sparkloom_render.gl import GL

STRING = r'"(?:[^"\\]|\\.)*"'
STATE = ["COLOR", "CUSTOM", "moving", *(f"USERDATA{n}" for n in range(1, 7)), *(f"axis{n}" for n in range(4))]
OPENING = "\n".join(
    [
        "#version 330 core",
        *(
            f"layout(location = {place}) in vec4 old_{name}; out vec4 {name};"
            for place, name in enumerate(STATE)
        ),
        "uniform float DELTA; vec3 VELOCITY; mat4 TRANSFORM;",
        "#define INDEX uint(gl_VertexID)\n",
    ]
)
MAIN = f"""
void main() {{
    {" ".join(f"{name} = old_{name};" for name in STATE)}
    VELOCITY = moving.xyz; TRANSFORM = mat4(axis0, axis1, axis2, axis3);
    process();
    moving.xyz = VELOCITY; {" ".join(f"axis{n} = TRANSFORM[{n}];" for n in range(4))}
}}"""


def sections(text):
    """Each as a dict of its heading's attributes and its properties, with strings unquoted."""
    found = []
    pattern = rf"^\[(\w+)((?: \w+=(?:{STRING}|\d+))*)\]$|^([\w/]+) = ((?:{STRING}|[^\n\"])+)$|(\S+)"
    for kind, attributes, name, value, stray in re.findall(pattern, text, re.M):
        assert not stray
        if kind:
            found.append({key: _plain(item) for key, item in re.findall(rf"(\w+)=({STRING})", attributes)})
        else:
            found[-1][name] = _plain(value)
    return found


def _plain(value):
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(STRING, value) else value


class Particles:
    def __init__(self, node, resources):
        material = resources[node["process_material"]]
        code = re.sub(r"^(shader_type|render_mode) .*", "", resources[material["shader"]]["code"], flags=re.M)
        self.program, self.textures = _linked(OPENING + code + MAIN), []
        self.state = np.zeros((int(node["amount"]), len(STATE), 4), np.float32)
        for key, value in material.items():
            name = key.removeprefix("shader_parameter/")
            if value in resources and name != key:
                self._add_texture(name, resources[resources[value]["image"]]["data"])
            elif name != key:
                self.set(name, *map(float, re.sub(r"\w+\(|\)", "", value).split(",")))

    def set(self, name, *values):
        GL.glUseProgram(self.program)
        getattr(GL, f"glUniform{len(values)}f")(GL.glGetUniformLocation(self.program, name), *values)

    def _add_texture(self, name, data):
        texels, height, width = re.search(r'Array\("(.*?)"\).*"height": (\d+).*"width": (\d+)', data).groups()
        GL.glUseProgram(self.program)
        GL.glUniform1i(GL.glGetUniformLocation(self.program, name), len(self.textures))
        self.textures.append(GL.glGenTextures(1))
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.textures[-1])
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
        values = np.frombuffer(base64.b64decode(texels), np.float32)
        GL.glTexImage2D(
            GL.GL_TEXTURE_2D, 0, GL.GL_RGBA32F, int(width), int(height), 0, GL.GL_RGBA, GL.GL_FLOAT, values
        )

    def process(self, delta):
        self.set("DELTA", delta)
        for unit, texture in enumerate(self.textures):
            GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
            GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
        old, new = buffers = GL.glGenBuffers(2)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, old)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, self.state, GL.GL_STREAM_DRAW)
        for place in range(len(STATE)):
            GL.glEnableVertexAttribArray(place)
            GL.glVertexAttribPointer(place, 4, GL.GL_FLOAT, False, 16 * len(STATE), GL.GLvoidp(16 * place))
        GL.glBindBufferBase(GL.GL_TRANSFORM_FEEDBACK_BUFFER, 0, new)
        GL.glBufferData(GL.GL_TRANSFORM_FEEDBACK_BUFFER, self.state, GL.GL_STREAM_READ)
        GL.glBeginTransformFeedback(GL.GL_POINTS)
        GL.glDrawArrays(GL.GL_POINTS, 0, len(self.state))
        GL.glEndTransformFeedback()
        words = GL.glGetBufferSubData(GL.GL_TRANSFORM_FEEDBACK_BUFFER, 0, self.state.nbytes)
        self.state = np.frombuffer(words, np.float32).reshape(self.state.shape)
        GL.glDeleteBuffers(2, buffers)

    @property
    def showing(self):
        """The state of each slot that shows, by name."""
        return dict(zip(STATE, self.state[self.state[:, 0, 3] > 0].transpose(1, 0, 2), strict=True))

    @property
    def rows(self):
        state = self.showing
        return np.column_stack(
            [state["axis3"][:, :3], np.linalg.norm(state["axis0"], axis=1), state["COLOR"]]
        )


def load(path):
    """Its GPUParticles3D nodes by name. Needs a current context."""
    found = sections(path.read_text(encoding="utf-8"))
    resources = {f'SubResource("{each["id"]}")': each for each in found if "id" in each}
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))  # nothing is drawn without one
    GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, target := GL.glGenRenderbuffers(1))
    GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_RGBA8, 1, 1)
    GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_RENDERBUFFER, target)
    GL.glEnable(GL.GL_RASTERIZER_DISCARD)
    return {
        each["name"]: Particles(each, resources) for each in found if each.get("type") == "GPUParticles3D"
    }


def _linked(source):
    shader, program = GL.glCreateShader(GL.GL_VERTEX_SHADER), GL.glCreateProgram()
    GL.glShaderSource(shader, source)
    GL.glCompileShader(shader)
    assert GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS), GL.glGetShaderInfoLog(shader)
    GL.glAttachShader(program, shader)
    names = (ctypes.c_char_p * len(STATE))(*[name.encode() for name in STATE])
    pointers = ctypes.cast(names, ctypes.POINTER(ctypes.POINTER(GL.GLchar)))
    GL.glTransformFeedbackVaryings(program, len(STATE), pointers, GL.GL_INTERLEAVED_ATTRIBS)
    GL.glLinkProgram(program)
    assert GL.glGetProgramiv(program, GL.GL_LINK_STATUS), GL.glGetProgramInfoLog(program)
    return program
