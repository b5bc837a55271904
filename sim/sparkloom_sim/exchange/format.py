"""What every export format declares. The dialog, the command line and Python all derive from this."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from sparkloom_sim.errors import Diagnostic, EffectError, suggest
from sparkloom_sim.exchange.job import FRAME_FIELD, ExportError, Job, UsageError
from sparkloom_sim.files import Drafts
from sparkloom_sim.params import Param

Command = Literal["render", "export"]


class Exported(NamedTuple):
    files: list[Path]
    warnings: list[Diagnostic]


class Format:
    """A subclass declares a format, with its docstring as help. An instance is one export."""

    name: ClassVar[str]
    label: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    command: ClassVar[Command] = "export"  # "render" for pictures
    takes_frames: ClassVar[bool] = True
    numbered: ClassVar[bool] = False  # whether each frame is a file, so that several need #### in the name
    params: ClassVar[Mapping[str, Param[Any]]] = {}  # its options, which are constants

    help: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.help = " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split())
        cls.params = {name: param.changed(name=name) for name, param in cls.params.items()}

    @classmethod
    def is_implied(cls, path: Path, options: Mapping[str, Any]) -> bool:
        """Whether a request that names no format means this one. The first in the registry to agree wins."""
        return path.suffix.lower() in cls.suffixes

    @classmethod
    def lacks_numbers(cls, path: Path, frames: range | None) -> bool:
        """Whether several frames would be given the same file."""
        return cls.numbered and len(frames or ()) > 1 and not FRAME_FIELD.search(path.name)

    @classmethod
    def check_frames(cls, path: Path, frames: range | None) -> None:
        if frames is not None and not cls.takes_frames:
            raise UsageError(f"the {cls.name} format holds the whole effect, so it takes no frames.")
        if cls.lacks_numbers(path, frames):
            raise UsageError(
                f"several frames need #### in the file's name, as in {path.stem}_####{path.suffix}"
            )

    def __init__(self, job: Job, options: Mapping[str, Any]) -> None:
        """Raises ExportError if the request makes no sense. Simulates nothing and writes nothing."""
        if job.path.suffix.lower() not in self.suffixes:
            raise ExportError(f"{job.path}: the name must end in one of {', '.join(self.suffixes)}.")
        if self.takes_frames:
            self.check_frames(job.path, job.asked_frames)
        self.job = job
        self.options = {name: param.default for name, param in self.params.items()}
        for name, value in options.items():
            if name not in self.params:
                raise ExportError(f"{self.label} has no option '{name}'. {suggest(name, self.params)}")
            try:
                self.options[name] = self.params[name].parse(value)
            except EffectError as error:
                raise ExportError(f"option '{name}': {error}") from None
        self.check()

    def check(self) -> None:
        """Raises ExportError if the options do not go together."""

    def losses(self) -> list[Diagnostic]:
        """What the format cannot carry over, by node. Quick, and known before anything is written."""
        return []

    def write(self, files: Drafts) -> None:
        """Writes each file to `files.draft(path)`."""
        raise NotImplementedError

    def summary(self, files: list[Path]) -> str:
        """What was written, to follow the word "Wrote"."""
        return (
            ", ".join(map(str, files))
            if len(files) <= 4
            else f"{len(files):,} files: {files[0]} to {files[-1]}"
        )

    def run(self) -> Exported:
        """Raises ExportError, EffectError, or Interrupted. Each leaves earlier files as they were."""
        job = self.job
        for loss in self.losses():
            job.report(loss)
        try:
            job.path.parent.mkdir(parents=True, exist_ok=True)
            with Drafts(job.before_replacing) as files:
                self.write(files)
                job.check_interrupt()
        except OSError as error:
            raise ExportError(f"{job.path}: cannot be written: {error.strerror or error}.") from None
        return Exported(files.written, job.warnings)
