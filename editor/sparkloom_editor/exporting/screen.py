"""Plays a preview over black, white or a checker."""

import time
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QBrush, QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from sparkloom_editor.exporting.reel import Reel
from sparkloom_editor.exporting.slide import Slide
from sparkloom_editor.ui import theme
from sparkloom_editor.ui.painting import chequers
from sparkloom_editor.ui.spelling import local_number, sentence
from sparkloom_editor.ui.widgets import ElidedLabel, column, command, row, smooth_painter, tool_button

TICK_MS = 16
WAITING = "Drawing the preview…"
OPAQUE = "The picture is opaque, so no background shows."
MOST_ENLARGED = 2
BACKGROUNDS = {"Black": (0, 0), "White": (255, 255), "Checker": (72, 104)}


class Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.slide: Slide | None = None
        self.message = WAITING
        self.background = BACKGROUNDS["Checker"]
        self.setMinimumSize(320, 180)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def box(self) -> QRect:
        """Where the slide is."""
        size = self.slide.size * MOST_ENLARGED if self.slide else self.size()
        fitted = size.scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio).boundedTo(size)
        fitted = fitted.expandedTo(QSize(1, 1))
        margin = (self.size() - fitted) / 2
        return QRect(margin.width(), margin.height(), fitted.width(), fitted.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.fillRect(self.rect(), theme.CANVAS)
            if self.slide:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                box = self.box()
                painter.drawImage(box, self.slide.over(self.background, box.size().toTuple()))
            else:
                painter.setPen(theme.DIM)
                room = self.rect().adjusted(40, 0, -40, 0)
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)


class Screen(QWidget):
    def __init__(self, reel: Reel) -> None:
        super().__init__()
        self._reel = reel
        self.picture, self.caption = Picture(), ElidedLabel(tone="dim")
        self.slider = QSlider(Qt.Orientation.Horizontal, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._position, self._last_tick = 0.0, 0.0
        self._clock = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._wants_to_play = True
        self.play_action = command(self, "Play or Pause", lambda: self._play(not self._wants_to_play))
        self._choices = QActionGroup(self)
        self.backgrounds = {name: tool_button(self._background_action(name), 16) for name in BACKGROUNDS}
        self.play_button = tool_button(self.play_action)
        controls = row(self.play_button, self.slider, row(*self.backgrounds.values(), gap=2))
        below = column(controls, self.caption, margin=8, gap=2)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.picture, below, gap=0))

        self._clock.timeout.connect(self._tick)
        self.slider.valueChanged.connect(self._show_slide)
        self.slider.actionTriggered.connect(lambda: self._play(False))
        reel.grew.connect(self._follow_reel)
        self._play(True)

    @property
    def room(self) -> QSize:
        """In the screen's own pixels."""
        return self.picture.size() * self.devicePixelRatioF()

    def say(self, message: str = WAITING) -> None:
        """In place of a picture."""
        self._follow_reel()
        self.picture.message = sentence(message)

    def _background_action(self, name: str) -> QAction:
        choose = partial(self._set_background, name)
        action = self._choices.addAction(command(self, f"Over {name}", choose, checked=name == "Checker"))
        swatch = QPixmap(32, 32)
        dark, light = (QColor(grey, grey, grey) for grey in BACKGROUNDS[name])
        with QPainter(swatch) as painter:
            painter.fillRect(swatch.rect(), theme.MUTED)
            painter.fillRect(swatch.rect().adjusted(2, 2, -2, -2), QBrush(chequers(dark, light, 8)))
        action.setIcon(QIcon(swatch))
        return action

    def _set_background(self, name: str) -> None:
        self.picture.background = BACKGROUNDS[name]
        self.picture.update()

    def _play(self, is_on: bool) -> None:
        self._wants_to_play, self._position = is_on, self.slider.value()
        self.play_action.setIcon(theme.icon("pause" if is_on else "play"))
        self._run_clock()

    def _run_clock(self) -> None:
        if not (self._wants_to_play and len(self._reel.slides) > 1):
            self._clock.stop()
        elif not self._clock.isActive():
            self._last_tick = time.monotonic()
            self._clock.start()

    def _tick(self) -> None:
        now, count = time.monotonic(), len(self._reel.slides)
        position, self._last_tick = self._position + (now - self._last_tick) * self._reel.fps, now
        # Until all the frames are there, it keeps pace with their making.
        self._position = min(position, count - 1) if self._reel.is_growing else position % max(count, 1)
        self.slider.setValue(int(self._position))

    def _follow_reel(self) -> None:
        reel, count = self._reel, len(self._reel.slides)
        if not count:
            self._position = 0
        self.slider.setMaximum(max(count - 1, 0))
        self.slider.setEnabled(count > 1)
        self.play_action.setEnabled(count > 1)
        self.picture.message = sentence(reel.failure) or WAITING
        self.caption.setText(
            "   ·   ".join(self._facts())
            if count
            else WAITING * (reel.is_growing and bool(self.picture.slide))
        )
        if count:
            for name, button in self.backgrounds.items():
                button.defaultAction().setEnabled(reel.slides[0].alpha is not None)
                button.defaultAction().setToolTip(f"Over {name}" if button.isEnabled() else OPAQUE)
                button.setVisible(reel.size is not None)
        self._show_slide()
        self._run_clock()

    def _facts(self) -> list[str]:
        reel, count = self._reel, len(self._reel.slides)
        facts = ["{} × {} px".format(*reel.size) if reel.size else "The effect, as Sparkloom draws it"]
        if reel.is_growing:
            return [*facts, f"Drawing frame {count + 1:,}…"]
        if reel.failure:
            return [*facts, reel.failure]
        if count > 1:
            frames = f"{'The first ' * reel.is_cut_short}{count:,} frames"
            facts += [frames, f"{local_number(reel.fps, 4)} fps"]
        return facts

    def _show_slide(self) -> None:
        slides = self._reel.slides
        if slides or not self._reel.is_growing:  # the last picture stays until there is a new one
            slide = slides[min(self.slider.value(), len(slides) - 1)] if slides else None
            if slide is not self.picture.slide or slide is None:
                self.picture.slide = slide
                self.picture.update()
