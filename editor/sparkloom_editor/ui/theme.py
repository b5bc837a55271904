"""Every colour and icon of the editor. `theme.qss` refers to the colours by name.

Switching theme changes these very QColor objects, so hold on to them and never to a copy.
"""

from functools import cache
from importlib.resources import files
from string import Template
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from sparkloom_editor.ui.icon_cache import CachedIcon
from sparkloom_sim import Node
from sparkloom_sim.nodes import Family, Wire

# isort: split
import qtawesome  # after PySide6, so that it picks that binding

THEMES = ("dark", "light")
_SHADES: list[tuple[QColor, dict[str, str]]] = []


def themed(dark: str, light: str) -> QColor:
    """A colour that follows the theme. Call it while a module loads."""
    _SHADES.append((QColor(dark), {"dark": dark, "light": light}))
    return _SHADES[-1][0]


CANVAS = themed("#15161a", "#e3e5ea")
PANEL = themed("#1e2025", "#f3f4f6")
RAISED = themed("#272a31", "#fefefe")
FIELD = themed("#2f323b", "#dfe2e8")
HOVER = themed("#3b3f4a", "#cfd4dd")
LINE = themed("#0e0f12", "#bcc1cb")
TEXT = themed("#e4e6eb", "#1b1e25")
DIM = themed("#9ba1ae", "#505766")
FAINT = themed("#666c79", "#878e9c")
ACCENT = themed("#ffab4d", "#b45309")
CHOSEN = themed("#6f4a21", "#f6cfa2")  # behind selected text and rows
SLIDER = themed("#454b5a", "#bcc5d6")
CACHED = themed("#4f9d7e", "#2f8a66")
MUTED = QColor("#5f636c")
ON_BADGE = QColor("#ffffff")
SEVERITIES = {"error": themed("#ff7b7b", "#bd1f1f"), "warning": themed("#eccb62", "#7d5c00"), "note": DIM}
AXES = (themed("#f08080", "#b92d2d"), themed("#8fd17f", "#27721a"), themed("#7fb0f5", "#1f5bbf"))
WIRES = {
    Wire.PARTICLES: themed("#6cb8f0", "#1c6fb8"),
    Wire.EVENTS: themed("#f08bc0", "#b82a78"),
    Wire.VALUES: themed("#9bd67e", "#377d19"),
}

RADIUS = 4
GAP = 6
MARGIN = 12
FIELD_HEIGHT = 24


class Badge(NamedTuple):
    """What tells one family of nodes from another."""

    colour: QColor
    icon: str


_BADGES: dict[Family | None, Badge] = {
    Family.EMITTER: Badge(QColor("#a65a26"), "creation"),
    Family.FORCE: Badge(QColor("#2f64a3"), "weather-windy"),
    Family.INTERACTION: Badge(QColor("#1f6f8f"), "graph-outline"),
    Family.COLLIDER: Badge(QColor("#23776f"), "call-missed"),
    Family.LIFE: Badge(QColor("#9c3b59"), "lightning-bolt"),
    Family.ATTRIBUTE: Badge(QColor("#6b4ca8"), "palette"),
    Family.RENDERER: Badge(QColor("#80701f"), "eye"),
    Family.VALUE: Badge(QColor("#47773a"), "function-variant"),
    Family.SCENE: Badge(QColor("#505868"), "video"),
    Family.GROUP: Badge(QColor("#3d5a73"), "group"),
    Family.ANNOTATION: Badge(QColor("#6f6446"), "note-text-outline"),
    None: Badge(QColor("#5c3a3a"), "help-circle-outline"),  # a type that is not in the catalogue
}
_TINTS = {
    family: themed(each.colour.lighter(170).name(), each.colour.name()) for family, each in _BADGES.items()
}
PLAIN_BADGE = Badge(QColor("#566075"), "tune-variant")
_SEVERITY_ICONS = {"error": "alert-octagon", "warning": "alert", "note": "information-outline"}


def badge(family: Family | None) -> Badge:
    return _BADGES.get(family, PLAIN_BADGE)


def badge_of(node: Node) -> Badge:
    return badge(node.declaration.family if node.declaration else None)


def severity_icon(severity: str) -> QIcon:
    return icon(_SEVERITY_ICONS[severity], SEVERITIES[severity])


def family_icon(family: Family | None) -> QIcon:
    """In a colour that reads on a panel, where the badge's own may be too dark."""
    tint = _TINTS.get(family, DIM)
    return icon(badge(family).icon, tint, tint)


def icon(name: str, colour: QColor = TEXT, when_checked: QColor = ACCENT, *, mirrored: bool = False) -> QIcon:
    """One of the Material Design Icons, by name. It reads its colours each time it is painted."""
    colours = {"color": colour, "color_on": when_checked, "color_on_active": when_checked}
    source = qtawesome.icon(f"mdi6.{name}", color_disabled=FAINT, hflip=mirrored, **colours)
    return QIcon(
        CachedIcon(source, lambda: f"{name} {mirrored} {colour.rgba()} {when_checked.rgba()} {FAINT.rgba()}")
    )


@cache
def font(pixels: int = 12, *, bold: bool = False) -> QFont:
    sized = QApplication.font()
    sized.setPixelSize(pixels)
    sized.setBold(bold)
    return sized


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def apply(application: QApplication, name: str = THEMES[0]) -> None:
    application.setStyle("Fusion")
    application.setFont(font())
    switch(name)
    application.setWindowIcon(icon("creation", ACCENT))


def switch(name: str) -> None:
    """Every widget gets a StyleChange event, and is painted again."""
    for colour, shades in _SHADES:
        colour.setRgba(QColor(shades[name]).rgba())
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.styleHints().setColorScheme(Qt.ColorScheme[name.capitalize()])
    application.setPalette(_palette())
    colours = {name: value.name() for name, value in globals().items() if isinstance(value, QColor)}
    sheet = Template(files(__package__).joinpath("theme.qss").read_text(encoding="utf-8"))
    severities = {name.upper(): colour.name() for name, colour in SEVERITIES.items()}
    application.setStyleSheet(sheet.substitute(colours | severities))


def _palette() -> QPalette:
    palette = QPalette(FIELD, PANEL)
    role = QPalette.ColorRole
    for part in (role.WindowText, role.Text, role.ButtonText, role.ToolTipText):
        palette.setColor(part, TEXT)
        palette.setColor(QPalette.ColorGroup.Disabled, part, FAINT)
    palette.setColor(role.Base, CANVAS)
    palette.setColor(role.AlternateBase, PANEL)
    palette.setColor(role.PlaceholderText, FAINT)
    palette.setColor(role.Highlight, CHOSEN)
    palette.setColor(role.HighlightedText, TEXT)
    return palette
