"""The bar under the viewport: transport, ruler, speed and readouts."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QToolButton

from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.timeline.ruler import Ruler
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.widgets import column, command, label, row, tool_button

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4)


class Timeline(QFrame):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.play_action = command(self, "&Play", player.toggle, "Space", icon="play")
        self.reverse_action = command(self, "Play Back&wards", self._reverse, "Shift+Space", "J")
        self.restart_action = command(
            self, "&Restart", lambda: player.seek(player.span[0]), "Home", icon="skip-backward"
        )
        self.back_action = command(self, "Step &Back", partial(player.step, -1), "Left", icon="step-backward")
        self.forward_action = command(
            self, "Step &Forward", partial(player.step, 1), "Right", icon="step-forward"
        )
        self.end_action = command(self, "Go to &End", lambda: player.go_to(player.span[1]), "End")
        self.loop_action = command(
            self, "&Loop", self._set_repeats, "L", icon="repeat", checked=player.repeats
        )
        self.play_action.setToolTip("Play or Pause (Space)")
        self.slower_action = command(self, "Sl&ower", partial(self._shift_speed, -1), "[")
        self.faster_action = command(self, "F&aster", partial(self._shift_speed, 1), "]")
        self.reverse_action.setIconVisibleInMenu(False)
        self.range_actions: list[QAction] = [
            command(self, "Loop from &Here", partial(self._mark_loop, is_start=True), "I"),
            command(self, "Loop &to Here", partial(self._mark_loop, is_start=False), "O"),
            command(self, "&Clear Loop Range", partial(player.set_loop_range, 0, 0), "Shift+L"),
        ]

        self.speed_menu = QMenu("&Speed", self)
        self._speeds = QActionGroup(self)
        for speed in SPEEDS:
            self._speeds.addAction(
                command(self, f"{speed:g}×", partial(self._set_speed, speed), checked=False)
            )
        self.speed_menu.addActions(self._speeds.actions())
        self.speed_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.speed_button.setMenu(self.speed_menu)
        self.speed_button.setToolTip("Playback Speed")
        self.speed_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.speed_button.setFixedSize(48, 26)
        self._set_speed(1)

        self.ruler = Ruler(player)
        self.time, self.frame_number = _readout("strong", 78), _readout("dim", 78)
        self.count, caption = _readout("strong", 76), _readout("dim", 76)
        caption.setText("particles")
        buttons = [
            tool_button(action, 20)
            for action in (
                self.restart_action,
                self.back_action,
                self.reverse_action,
                self.play_action,
                self.forward_action,
                self.loop_action,
            )
        ]
        readouts = column(self.time, self.frame_number, gap=0), column(self.count, caption, gap=0)
        layout = row(row(*buttons, self.speed_button, gap=0), self.ruler, *readouts)
        layout.setContentsMargins(8, 6, theme.MARGIN, 6)
        self.setLayout(layout)

        player.moved.connect(self._show_time)
        player.answered.connect(self._show_count)
        player.playing_changed.connect(self._show_playing)
        self._show_playing()

    def _reverse(self) -> None:
        self._player.pause() if self._plays(-1) else self._player.play(-1)

    def _plays(self, direction: int) -> bool:
        return self._player.is_playing and self._player.direction == direction

    def _mark_loop(self, *, is_start: bool) -> None:
        (first, last), now = self._player.span, int(self._player.number)
        if is_start:
            self._player.set_loop_range(now, last if last > now else self._player.last_frame)
        else:
            self._player.set_loop_range(first if first < now else 0, now)

    def _set_repeats(self) -> None:
        self._player.repeats = self.loop_action.isChecked()

    def _set_speed(self, speed: float) -> None:
        self._player.speed = speed
        action = self._speeds.actions()[SPEEDS.index(speed)]
        action.setChecked(True)
        self.speed_button.setText(action.text())

    def _shift_speed(self, notches: int) -> None:
        self._set_speed(SPEEDS[min(max(SPEEDS.index(self._player.speed) + notches, 0), len(SPEEDS) - 1)])

    def _show_time(self) -> None:
        self.time.setText(f"{self._player.number / self._player.fps:.2f} s")
        self.frame_number.setText(f"frame {int(self._player.number)}")

    def _show_count(self, result: Result) -> None:
        self.count.setText("–" if result.frame is None else f"{result.frame.count:,}")

    def _show_playing(self) -> None:
        self.play_action.setText("&Pause" if self._player.is_playing else "&Play")
        self.play_action.setIcon(theme.icon("pause" if self._plays(1) else "play"))
        self.reverse_action.setIcon(theme.icon("pause" if self._plays(-1) else "play", mirrored=True))


def _readout(tone: str, width: int) -> QLabel:
    made = label(tone=tone)
    made.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    made.setFixedSize(width, 16)  # so that a new number does not lay the window out again
    return made
