import pytest
from PySide6.QtCore import QEvent, QMimeData, QSettings
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat
from PySide6.QtWidgets import QApplication

from editor.driver import User
from sparkloom_editor import profile
from sparkloom_editor.desktop import surface_format
from sparkloom_editor.ui import theme
from sparkloom_editor.window import EditorWindow

QT_COMPLAINTS = ("QPainter", "QLayout", "QObject", "QAction", "QGraphics", "Could not parse")


@pytest.fixture(scope="session")
def application(qapp, tmp_path_factory):
    settings = str(tmp_path_factory.mktemp("settings"))  # where Qt's file dialog keeps its history
    for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, settings)
    QSurfaceFormat.setDefaultFormat(surface_format())
    theme.apply(qapp)
    return qapp


@pytest.fixture(autouse=True)
def own_profile(tmp_path, monkeypatch):
    monkeypatch.setenv(profile.FOLDER_VARIABLE, str(tmp_path / "profile"))


@pytest.fixture(autouse=True)
def idle_inspector(request, monkeypatch):
    """It would build pages ahead of time, for nodes that most tests never select."""
    if request.path.stem not in ("test_inspector", "test_random_editing", "soak"):
        monkeypatch.setattr("sparkloom_editor.inspector.panel.PREPARE_EVERY_MS", 600_000)


@pytest.fixture
def clipboard(monkeypatch):
    """One that tests running beside this one cannot disturb."""
    held = QMimeData()
    monkeypatch.setattr(QApplication, "clipboard", lambda: held)
    return held


@pytest.fixture
def user(application, qtbot, qtlog, tmp_path, monkeypatch):
    """Someone in front of the real window, at the size that a 1366x768 screen leaves for it."""
    monkeypatch.chdir(tmp_path)
    window = EditorWindow("fused")
    window.setGeometry(0, 0, 1358, 732)
    with qtbot.waitExposed(window, timeout=60_000):
        window.show()
    user = User(window, qtbot)
    user.take_focus()
    yield user
    while popup := application.activePopupWidget():
        popup.close()
    window.setFocus()
    window.document.history.setClean()
    assert window.close()
    window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if context := QOpenGLContext.currentContext():
        context.doneCurrent()  # other tests make an EGL context current on this thread
    complaints = [record.message for record in qtlog.records if record.message.startswith(QT_COMPLAINTS)]
    assert complaints == []
