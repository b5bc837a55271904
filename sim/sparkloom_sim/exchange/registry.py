"""Which formats there are, and which one a request means."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sparkloom_sim.document import Effect
from sparkloom_sim.errors import Diagnostic, suggest
from sparkloom_sim.exchange.format import Command, Exported, Format
from sparkloom_sim.exchange.job import LAST_FRAME, ExportError, Job, Progress


class Registry(Mapping[str, type[Format]]):
    def __init__(self, formats: Iterable[type[Format]]) -> None:
        self._formats = {each.name: each for each in formats}

    def __getitem__(self, name: str) -> type[Format]:
        return self._formats[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._formats)

    def __len__(self) -> int:
        return len(self._formats)

    @property
    def suffixes(self) -> list[str]:
        return list(dict.fromkeys(suffix for each in self.values() for suffix in each.suffixes))

    def of(self, command: Command) -> "Registry":
        return Registry(each for each in self.values() if each.command == command)

    def choose(
        self, path: Path, name: str | None, options: Mapping[str, Any], frames: range | None = None
    ) -> type[Format]:
        """Of formats that share an extension, it is the first that suits the frames and options."""
        if name is not None:
            if name not in self:
                raise ExportError(f"no format is called '{name}'. {suggest(name, self)}")
            return self[name]
        if implied := [each for each in self.values() if each.is_implied(path, options)]:
            return min(
                implied,
                key=lambda each: each.lacks_numbers(path, frames) or not each.params.keys() >= set(options),
            )
        raise ExportError(f"{path}: the name must end in one of {', '.join(self.suffixes)}.")

    def export(
        self,
        effect: Effect,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        frames: range | None = None,
        backend: str = "fused",
        progress: Progress = Job.progress,
        interrupt: Callable[[], bool] = Job.interrupt,
        warn: Callable[[Diagnostic], object] = Job.warn,
        **options: Any,
    ) -> Exported:
        """Writes `effect` in the format that is named, or else that the extension implies."""
        if frames is not None and not (isinstance(frames, range) and frames and 0 <= frames[0] < frames.stop):
            raise ExportError(f"frames is a rising range from 0 up, such as range(60), not {frames!r}.")
        if frames and frames[-1] > LAST_FRAME:
            raise ExportError(f"the last frame can be at most {LAST_FRAME:,}.")
        job = Job(effect, Path(path), frames, backend, progress, interrupt, warn)
        kind = self.choose(job.path, format, options, frames)
        kind.check_frames(job.path, frames)
        export = kind(job, options)
        for problem in job.simulation.diagnostics if kind.takes_frames else ():
            if problem.severity == "error":  # the rest of the effect is exported without that node
                job.report(problem)
        return export.run()
