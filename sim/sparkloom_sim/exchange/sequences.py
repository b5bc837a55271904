"""Formats that hold frames either in one file, or in one file each."""

from collections.abc import Iterable
from pathlib import Path

from sparkloom_sim.exchange.format import Format
from sparkloom_sim.files import Drafts
from sparkloom_sim.runtime.frame import Frame


class Sequence(Format):
    """With #### in the name, each frame is a file that depends on no other frame."""

    def check(self) -> None:
        self.check_frames(self.job.path, self.job.frames)

    def write(self, files: Drafts) -> None:
        job = self.job
        if not job.is_numbered:
            self.write_file(files.draft(job.path), job.frames, map(job.seek, job.numbers()))
            return
        for number in job.numbers():
            self.write_file(files.draft(job.numbered(number)), range(number, number + 1), [job.seek(number)])
            files.release()

    def write_file(self, path: Path, numbers: range, frames: Iterable[Frame]) -> None:
        raise NotImplementedError
