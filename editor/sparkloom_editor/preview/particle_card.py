"""The values of the picked particle."""

from typing import Any

from PySide6.QtCore import Qt

from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui.widgets import Card, ElidedLabel, column, command, label, row, tool_button, words

UNITS = {
    "position": "m",
    "velocity": "m/s",
    "age": "s",
    "lifetime": "s",
    "size": "m",
    "mass": "kg",
    "rotation": "°",
    "spin": "°/s",
}


class ParticleCard(Card):
    def __init__(self, player: Player) -> None:
        # Two labels of many lines, because they change on every frame.
        self.title, self.names, self.values = ElidedLabel(tone="strong"), label(tone="dim"), label()
        self.values.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.values.setMinimumWidth(170)
        top = row(self.title)
        super().__init__(column(top, row(self.names, self.values, gap=10), margin=8, gap=2))
        self.drop_action = command(
            self, "Deselect &Particle", lambda: player.set_pick(None), "Shift+Esc", icon="close"
        )
        top.addWidget(tool_button(self.drop_action, 14))
        player.answered.connect(self._show)
        self.hide()

    def _show(self, result: Result) -> None:
        pick = result.request.pick
        if pick:
            shown = {name: value for name, value in (result.picked or {}).items() if name != "id"}
            self.title.setText(f"Particle {pick.id} of {pick.emitter}")
            self.names.setText("\n".join(map(words, shown)) or "Not alive at this frame.")
            self.values.setText("\n".join(_spelled(name, value) for name, value in shown.items()))
            self.values.setVisible(bool(shown))
        self.setVisible(pick is not None)


def _spelled(name: str, value: Any) -> str:
    parts = value if isinstance(value, tuple) else (value,)
    digits = 2 if len(parts) > 1 else 3
    numbers = ", ".join(f"{part:z.{digits}f}" if isinstance(part, float) else str(part) for part in parts)
    return f"{numbers} {UNITS.get(name, '')}"
