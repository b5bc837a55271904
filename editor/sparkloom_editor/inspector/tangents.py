"""The two handles that shape a curve on either side of its selected key."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF

from sparkloom_editor.animation import slopes_of
from sparkloom_sim.params import Key

LENGTH = 38
STEEPEST = 100


class Tangent(NamedTuple):
    owner: int  # the index of the key whose ease it belongs to
    side: int  # 0 leaves that key, and 1 arrives at the next
    root: QPointF
    chord: QPointF  # from the root to the key at the other end

    def tip(self, key: Key) -> QPointF:
        line = QLineF(
            self.root, self.root + QPointF(self.chord.x(), self.chord.y() * slopes_of(key)[self.side])
        )
        line.setLength(min(LENGTH, QLineF(QPointF(), self.chord).length() * 0.4))
        return line.p2()

    def aimed_at(self, key: Key, point: QPointF) -> Key:
        reach = point - self.root
        along = max(reach.x() / self.chord.x(), 0.01)
        slope = round(min(max(reach.y() / self.chord.y() / along, -STEEPEST), STEEPEST), 2)
        leaving, arriving = slopes_of(key)
        return key._replace(ease=(leaving, slope) if self.side else (slope, arriving))


def tangents(keys: tuple[Key, ...], points: list[QPointF], selected: int) -> list[Tangent]:
    """None on a step, or on a level stretch, whose slopes change nothing."""
    found = []
    for index, side, other in ((selected, 0, selected + 1), (selected - 1, 1, selected - 1)):
        if 0 <= other < len(keys) and keys[index].ease != "step":
            chord = points[other] - points[selected]
            if abs(chord.x()) > 4 and abs(chord.y()) > 1:
                found.append(Tangent(index, side, points[selected], chord))
    return found
