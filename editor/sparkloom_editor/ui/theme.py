"""Every colour and icon of the editor. `theme.qss` refers to the colours by name."""

from functools import cache
from importlib.resources import files
from string import Template
from typing import NamedTuple, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from sparkloom_sim.nodes import Family, Wire

# isort: split
import qtawesome  # after PySide6, so that it picks that binding

CANVAS = QColor("#15161a")
PANEL = QColor("#1e2025")
RAISED = QColor("#272a31")
FIELD = QColor("#2f323b")
HOVER = QColor("#3b3f4a")
LINE = QColor("#0e0f12")
TEXT = QColor("#e4e6eb")
DIM = QColor("#9ba1ae")
FAINT = QColor("#666c79")
ACCENT = QColor("#ffab4d")
SLIDER = QColor("#454b5a")
CACHED = QColor("#4f9d7e")
SEVERITIES = {"error": QColor("#ff7b7b"), "warning": QColor("#eccb62")}
AXES = (QColor("#f08080"), QColor("#8fd17f"), QColor("#7fb0f5"))
WIRES = {Wire.PARTICLES: QColor("#6cb8f0"), Wire.EVENTS: QColor("#f08bc0"), Wire.VALUES: QColor("#9bd67e")}

RADIUS = 4
GAP = 6
MARGIN = 12
FIELD_HEIGHT = 24


class Badge(NamedTuple):
    """What tells one family of nodes from another."""

    colour: QColor
    icon: str


FAMILIES: dict[Family | None, Badge] = {
    Family.EMITTER: Badge(QColor("#a65a26"), "creation"),
    Family.FORCE: Badge(QColor("#2f64a3"), "weather-windy"),
    Family.COLLIDER: Badge(QColor("#23776f"), "call-missed"),
    Family.LIFE: Badge(QColor("#9c3b59"), "lightning-bolt"),
    Family.ATTRIBUTE: Badge(QColor("#6b4ca8"), "palette"),
    Family.RENDERER: Badge(QColor("#80701f"), "eye"),
    Family.VALUE: Badge(QColor("#47773a"), "function-variant"),
    Family.SCENE: Badge(QColor("#505868"), "video"),
    None: Badge(QColor("#5c3a3a"), "help-circle-outline"),  # a type that is not in the catalogue
}
SEVERITY_ICONS = {"error": "alert-octagon", "warning": "alert"}


def icon(name: str, colour: QColor = TEXT, when_checked: QColor = ACCENT) -> QIcon:
    """One of the Material Design Icons, by name."""
    return _icon(name, colour.name(), when_checked.name())


@cache
def _icon(name: str, colour: str, when_checked: str) -> QIcon:
    colours = {"color": colour, "color_on": when_checked, "color_on_active": when_checked}
    return cast(QIcon, qtawesome.icon(f"mdi6.{name}", color_disabled=FAINT, **colours))


def font(pixels: int = 12, *, bold: bool = False) -> QFont:
    sized = QApplication.font()
    sized.setPixelSize(pixels)
    sized.setBold(bold)
    return sized


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def apply(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    application.setFont(font())
    application.setPalette(_palette())
    colours = {name: value.name() for name, value in globals().items() if isinstance(value, QColor)}
    sheet = Template(files(__package__).joinpath("theme.qss").read_text(encoding="utf-8"))
    severities = {name.upper(): colour.name() for name, colour in SEVERITIES.items()}
    application.setStyleSheet(sheet.substitute(colours | severities))
    application.setWindowIcon(icon("creation", ACCENT))


def _palette() -> QPalette:
    palette = QPalette(FIELD, PANEL)
    role = QPalette.ColorRole
    for part in (role.WindowText, role.Text, role.ButtonText, role.ToolTipText):
        palette.setColor(part, TEXT)
        palette.setColor(QPalette.ColorGroup.Disabled, part, FAINT)
    palette.setColor(role.Base, CANVAS)
    palette.setColor(role.AlternateBase, PANEL)
    palette.setColor(role.PlaceholderText, FAINT)
    palette.setColor(role.Highlight, ACCENT.darker(230))
    palette.setColor(role.HighlightedText, TEXT)
    return palette
