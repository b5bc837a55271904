import os

import pytest

from render.scenes import release_qt_context
from sparkloom_render import Renderer
from sparkloom_render.gl.headless import headless_context

# Mesa grants 4.5 when asked for 3.3, which would let through what macOS refuses.
os.environ.update(MESA_GL_VERSION_OVERRIDE="3.3", MESA_GLSL_VERSION_OVERRIDE="330")


@pytest.fixture
def renderer():
    release_qt_context()
    with headless_context():
        renderer = Renderer()
        yield renderer
        renderer.release()
