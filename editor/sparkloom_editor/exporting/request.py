"""One export's settings, apart from the effect that they are used on."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import sparkloom_sim as sl
from sparkloom_render import FORMATS
from sparkloom_sim.exchange.format import Format
from sparkloom_sim.exchange.job import FRAME_FIELD, LAST_FRAME, Job
from sparkloom_sim.params import FIXED, Choice, Number, Param

WHOLE, RANGE, ONE = "whole_timeline", "range", "one_frame"
NUMBERING = re.compile(f"[_.-]?{FRAME_FIELD.pattern}")


def _frame(name: str, help: str, span: str) -> Number:
    limits: dict[str, Any] = {"low": 0, "high": LAST_FRAME, "slider": (-1, 250), "whole": True}
    return Number(0, help, modes=FIXED, when={"frames": (span,)}, **limits).changed(name=name)


_SPAN: list[Param[Any]] = [
    Choice(WHOLE, "Which part of the timeline is exported.", options=(WHOLE, RANGE, ONE)).changed(
        name="frames"
    ),
    _frame("first_frame", "Where the range starts.", RANGE),
    _frame("last_frame", "Where the range ends. This frame is included.", RANGE),
    _frame("frame", "The frame to export.", ONE),
]
SPAN = {param.name: param for param in _SPAN}


def with_defaults(params: Mapping[str, Param[Any]], given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: given.get(name, param.default) for name, param in params.items()}


@dataclass(frozen=True)
class Request:
    """`span` has values of SPAN, and `options` of the format's parameters. Defaults are left out."""

    format: type[Format]
    path: Path
    span: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def frames(self) -> range | None:
        """None for the whole timeline."""
        span = with_defaults(SPAN, self.span)
        if span["frames"] == WHOLE or not self.format.takes_frames:
            return None
        if span["frames"] == ONE:
            return range(span["frame"], span["frame"] + 1)
        return range(span["first_frame"], span["last_frame"] + 1)

    @property
    def draws(self) -> bool:
        return self.format.command == "render"

    def job(self, effect: sl.Effect, backend: str) -> Job:
        return Job(effect, self.path, self.frames, backend)

    def export(self, job: Job) -> Format:
        """Raises ExportError if the settings make no sense."""
        params, values = self.format.params, with_defaults(self.format.params, self.options)
        return self.format(job, {name: values[name] for name in self.options if params[name].applies(values)})

    def with_option(self, name: str, value: Any) -> Self:
        params = self.format.params
        options = {**self.options, name: params[name].parse(value)}
        return replace(
            self, options={name: each for name, each in options.items() if each != params[name].default}
        )

    def with_span(self, name: str, value: Any) -> Self:
        """An end of the range pushes the other before it."""
        span = with_defaults(SPAN, self.span) | {name: SPAN[name].parse(value)}
        if name in ("first_frame", "last_frame") and span["first_frame"] > span["last_frame"]:
            span["first_frame"] = span["last_frame"] = span[name]
        changed = replace(self, span=span)
        return changed.named_like(self.path) if name == "frames" else changed

    def named_like(self, other: Path) -> Self:
        """With the folder and name of another path, but its own extension and numbering."""
        return self.to(other.with_name(f"{NUMBERING.sub('', other.stem) or 'effect'}{self.path.suffix}"))

    def to(self, path: Path) -> Self:
        """Completes a name that lacks an extension, or the #### that a sequence needs."""
        if path.suffix.lower() not in self.format.suffixes:
            name = path.stem if path.suffix.lower() in FORMATS.suffixes else path.name
            path = path.with_name(name + self.path.suffix)
        is_sequence = self.format.numbered and self.span.get("frames") != ONE
        if is_sequence and not FRAME_FIELD.search(path.name):
            path = path.with_stem(f"{path.stem}_####")
        return replace(self, path=path)

    @classmethod
    def fresh(cls, format: type[Format], like: Path) -> Self:
        return cls(format, Path(f"effect{format.suffixes[0]}")).named_like(like)
