"""The one value that says most about a node, at its foot."""

from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

import sparkloom_sim as sl
from sparkloom_editor.graph.outline import Outline
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import blend, draw_elided, paint_miniature, paint_swatch, to_qt
from sparkloom_editor.ui.spelling import brief, param_label
from sparkloom_sim.nodes import Family
from sparkloom_sim.params import Choice, Colour, Curve, Gradient, Keys, Param, Range, Text, Vector

Align = Qt.AlignmentFlag


def key_param(node: sl.Node, outline: Outline) -> Param[Any] | None:
    """What a value or attribute node is defined by, or else the first thing that the user has changed."""
    if node.declaration is None:
        return None
    ports = frozenset(port.name for port in outline.parameters)
    params = [param for param in node.declaration.relevant(node.params, ports) if param.name not in ports]
    if params and outline.family in (Family.VALUE, Family.ATTRIBUTE):
        return params[0]
    in_use = [param for param in params if node.params[param.name] or isinstance(param, Text)]
    # A place is plain to see in the viewport.
    in_use.sort(key=lambda param: param.name in ("position", "normal", "rotation"))
    changed = [param for param in in_use if node.params[param.name] != param.default]
    return next(iter(changed or in_use or params), None)


def paint_value(painter: QPainter, room: QRectF, param: Param[Any], value: Any) -> None:
    """The name at the left, as far as the value at the right leaves room for it."""
    bar = QRectF(room.left(), room.center().y() - 7, room.width(), 14)
    if isinstance(param, Curve | Gradient):
        paint_miniature(painter, bar, value)
        return
    metrics, name = painter.fontMetrics(), param_label(param)
    if isinstance(param, Colour) and value is not None:
        taken = room.width() * 0.42
        bar.setLeft(bar.right() - taken)
        if isinstance(value, Keys):
            paint_miniature(painter, bar, value.keys)
        else:
            ends = (value.low, value.high) if isinstance(value, Range) else (value, value)
            paint_swatch(painter, bar, blend(list(map(to_qt, ends))))
    else:
        text = brief(param, value)
        if value is not None and not isinstance(value, Keys):
            text = f"{text} {param.unit}".replace(" 1/", "/").replace(" °", "°").strip()
        taken = metrics.horizontalAdvance(text)
        if taken + metrics.horizontalAdvance(name) + 6 > room.width() and isinstance(
            param, Vector | Choice | Text
        ):
            name = ""  # such values speak for themselves
        painter.setPen(theme.TEXT)
        draw_elided(painter, room, text, Align.AlignRight if name else Align.AlignHCenter)
    painter.setPen(theme.DIM)
    draw_elided(painter, room.adjusted(0, 0, -taken - 5, 0), name, Align.AlignLeft)
