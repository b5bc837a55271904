"""What was last exported from an effect. It outlasts the editor once the effect has a file."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from sparkloom_editor import profile
from sparkloom_editor.exporting.request import Request
from sparkloom_render import FORMATS
from sparkloom_sim.params import to_json

Period = tuple[int, int]  # the first and last time of modification, in nanoseconds
NEVER = (0, -1)


def period_of(files: Iterable[Path]) -> Period:
    times = [path.stat().st_mtime_ns for path in files]
    return (min(times), max(times)) if times else NEVER


class Memory:
    def __init__(self) -> None:
        self._file: Path | None = None
        self.requests: dict[str, Request] = {}  # by format, the latest last
        self._periods: dict[str, Period] = {}

    @property
    def last(self) -> Request | None:
        return next(reversed(self.requests.values()), None)

    def written(self, request: Request) -> Period:
        """When the last such export wrote its files. One of another date is somebody else's work."""
        name = request.format.name
        is_repeat = name in self.requests and self.requests[name].path == request.path
        return self._periods[name] if is_repeat else NEVER

    def note(self, request: Request, written: Period) -> None:
        name = request.format.name
        self.requests.pop(name, None)
        self.requests[name], self._periods[name] = request, written
        self._store()

    def belong_to(self, file: Path | None) -> None:
        """What is in mind follows the effect to a new file. With nothing in mind, the file's is recalled."""
        if file != self._file:
            if self._file:  # the earlier exports are still those of the earlier file
                self._periods = dict.fromkeys(self._periods, NEVER)
            self._file = file
            self._store() if self.requests else self._recall()

    def _key(self) -> str:
        return f"exports/{hashlib.sha256(os.fsencode(self._file or '')).hexdigest()[:32]}"

    def _store(self) -> None:
        if self._file:
            entries = [
                {
                    "format": name,
                    "path": str(request.path),
                    "span": dict(request.span),
                    "options": {option: to_json(value) for option, value in request.options.items()},
                    "written": self._periods[name],
                }
                for name, request in self.requests.items()
            ]
            profile.settings().setValue(self._key(), json.dumps(entries))

    def _recall(self) -> None:
        with suppress(ValueError, TypeError):
            for entry in json.loads(str(profile.settings().value(self._key(), "[]"))):
                with suppress(ValueError, TypeError, LookupError):  # another version's format or options
                    self._recall_one(**entry)

    def _recall_one(self, format: str, path: str, span: Any, options: Any, written: Any) -> None:
        request, (first, last) = Request(FORMATS[format], Path(path)), map(int, written)
        for name, value in dict(span).items():
            request = request.with_span(name, value)
        for name, value in dict(options).items():
            request = request.with_option(name, value)
        self.requests[format], self._periods[format] = request.to(Path(path)), (first, last)
