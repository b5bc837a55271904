import pytest

from render.scenes import release_qt_context
from sparkloom_render.gl.headless import headless_context


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Works in an empty folder, with no OpenGL context current."""
    release_qt_context()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def context():
    with headless_context():
        yield
