"""The picked particle: its values, the forces on it, its hits and its parent."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import Qt

import sparkloom_sim as sl
from sparkloom_editor.document import Document
from sparkloom_editor.preview.player import Player
from sparkloom_editor.preview.worker import Result
from sparkloom_editor.ui.spelling import title_of, words
from sparkloom_editor.ui.widgets import Card, ElidedLabel, column, command, label, row, tool_button
from sparkloom_render import Pick
from sparkloom_sim.params.kinds import LARGEST

PARENT = "parent's story"
UNITS = {"position": "m", "velocity": "m/s", "size": "m", "mass": "kg", "rotation": "°", "spin": "°/s"}
UNREMARKABLE = {"mass": 1, "weight": 1, "rotation": 0, "spin": 0, "owner": 0}
TOLD_OTHERWISE = ("id", "age", "lifetime", "colour", "parent", "parent_emitter")
LONGEST_NAME = 16


@dataclass(frozen=True)
class StoryOf:
    pick: Pick
    _told: dict[str, Any] = field(default_factory=dict, compare=False)

    def __call__(self, simulation: sl.Simulation, frame: sl.Frame) -> Any:
        if self._told.get("effect") is not simulation.effect:
            story = simulation.inspect.story(*self.pick, frame.number)
            self._told.update(effect=simulation.effect, story=story)
        return self._told["story"]


class ParticleCard(Card):
    def __init__(self, document: Document, player: Player) -> None:
        # Two labels of many lines, because they change on every frame.
        self.title, self.names, self.values = ElidedLabel(tone="strong"), label(tone="dim"), label()
        self.values.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.values.setMinimumWidth(176)
        top = row(self.title, gap=0)
        super().__init__(column(top, row(self.names, self.values, gap=10), margin=8, gap=2))
        self._document, self._player = document, player
        self._parent: Pick | None = None
        self._parent_action = command(
            self, "Pick Its &Parent", self._pick_parent, "P", icon="arrow-up-left",
            help="Follows the particle whose event made this one.",
        )  # fmt: skip
        jump = partial(command, self, help="Its birth, each hit, or its death.")
        self.commands = [
            jump("Its P&revious Event", partial(self._jump, -1), "Ctrl+Left", icon="chevron-left"),
            jump("Its &Next Event", partial(self._jump, 1), "Ctrl+Right", icon="chevron-right"),
            self._parent_action,
            command(self, "&Deselect Particles", lambda: player.set_pick(None), "Shift+Esc", icon="close"),
        ]
        for action in self.commands:
            top.addWidget(tool_button(action, 14))
        player.answered.connect(self._show)
        player.story_changed.connect(self._show_excerpt)
        player.pick_changed.connect(self._forget)
        self._forget()

    def _forget(self) -> None:
        self._set_parent(None)
        for action in self.commands[:2]:
            action.setEnabled(self._player.pick is not None)
        if not self._player.chosen:
            self.hide()

    def _set_parent(self, parent: Pick | None) -> None:
        self._parent = parent
        self._parent_action.setEnabled(parent is not None)
        self._player.ask(PARENT, parent and StoryOf(parent))

    def _pick_parent(self) -> None:
        if parent := self._parent:
            born = self._player.story and self._player.story.times[0] * self._player.fps
            self._player.set_pick(parent)
            self._document.select([parent.emitter])
            if born is not None:  # the parent may be dead by now
                self._player.go_to(math.ceil(born) - 1)

    def _jump(self, direction: int) -> None:
        if story := self._player.story:
            fps, now = self._player.fps, int(self._player.number)
            first, *hits = (
                math.ceil(time * fps - 1e-4) for time in (story.times[0], *(hit.time for hit in story.hits))
            )
            last = math.ceil(story.times[-1] * fps - 1e-4) - story.dies
            if ahead := [each for each in (first, *hits, last) if (each - now) * direction > 0]:
                self._player.go_to(min(ahead, key=lambda each: abs(each - now)))

    def _show(self, result: Result) -> None:
        pick, values = self._player.pick, result.picked
        if pick != result.request.pick or not self._player.chosen:
            return
        lines = []
        if pick is None:
            count = sum(map(len, self._player.chosen.values()))
            self.title.setText(f"{count:,} particles")
            lines = [(self._name(emitter), f"{len(ids):,}") for emitter, ids in self._player.chosen.items()]
        else:
            self.title.setText(f"{self._name(pick.emitter)} #{pick.id}")
            lines = self._attributes(values) if values else [("Not alive", "at this frame")]
            if values and result.frame and (structure := result.frame[pick.emitter].structure):
                lines[:0] = [
                    ("One point of", f"body {number} of {len(structure.bodies)}, which has {past - first}")
                    for number, (first, past) in enumerate(structure.bodies.tolist(), start=1)
                    if first <= pick.id < past
                ]
            lines += self._fate(self._player.story)
            if values and values.get("parent", -1) >= 0:
                self._set_parent(Pick(values["parent_emitter"], values["parent"]))
            if self._parent:
                lines.append(("Parent", f"{self._name(self._parent.emitter)} #{self._parent.id}"))
            lines += [
                (f"Force of {self._name(node)}", _spelled(force, "N"))
                for node, force in result.forces.items()
            ]
        self.names.setText("\n".join(name for name, _ in lines))
        self.values.setText("\n".join(value for _, value in lines))
        self.show()

    def _show_excerpt(self) -> None:
        """It comes after its frame."""
        if self._player.result and self._player.story and self._player.story.is_excerpt:
            self._show(self._player.result)

    def _name(self, node: str) -> str:
        title = title_of(self._document.effect, node)
        return title if len(title) <= LONGEST_NAME else title[: LONGEST_NAME - 1] + "…"

    def _attributes(self, values: dict[str, Any]) -> list[tuple[str, str]]:
        lines = [
            (
                "Age",
                f"{values['age']:.3f} s" + f" of {values['lifetime']:.4g} s" * (values["lifetime"] < LARGEST),
            )
        ]
        lines += [
            (words(name), _spelled(value, UNITS.get(name, "")))
            for name, value in values.items()
            if name not in TOLD_OTHERWISE and "." not in name and value != UNREMARKABLE.get(name)
        ]
        return [*lines, ("Colour", _spelled(values["colour"], ""))]

    def _fate(self, story: sl.Story | None) -> list[tuple[str, str]]:
        if story is None:
            return []
        if story.is_excerpt:
            return [
                (
                    "Path shown",
                    f"{story.times[0]:z.2f} s to {story.times[-1]:.2f} s" + ", its death" * story.dies,
                )
            ]
        lines = [("Lives", f"from {story.times[0]:z.2f} s" + f" to {story.times[-1]:.2f} s" * story.dies)]
        if story.hits:
            coming = [hit for hit in story.hits if hit.time * self._player.fps > self._player.number]
            ahead = f", next {self._name(coming[0].node)}, {coming[0].time:.2f} s" if coming else ""
            lines.append(("Hits", f"{len(story.hits) - len(coming)} of {len(story.hits)}{ahead}"))
        return lines


def _spelled(value: Any, unit: str) -> str:
    parts = value if isinstance(value, tuple) else (value,)
    digits = 2 if len(parts) > 1 else 3
    numbers = ", ".join(f"{part:z.{digits}f}" if isinstance(part, float) else str(part) for part in parts)
    return f"{numbers} {unit}"
