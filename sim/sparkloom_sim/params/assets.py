"""Parameters that name a file."""

from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import Any

from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.params.kinds import Text


class Asset(Text):
    """The path of a file: absolute in memory, and relative to the effect in its file.

    It may instead be one of the `built_in` names or, where there are none, "" for no file.
    """

    def __init__(
        self, help: str, *, suffixes: Sequence[str], built_in: Collection[str] = (), **options: Any
    ) -> None:
        self.suffixes, self.built_in = tuple(suffixes), tuple(built_in)
        super().__init__(next(iter(built_in), ""), help, **options)

    def is_file(self, value: str) -> bool:
        return bool(value) and value not in self.built_in

    def _parse(self, raw: Any) -> str:
        text = super()._parse(raw)
        if self.built_in and text not in self.built_in and not PurePath(text).suffix:
            raise EffectError(
                f"'{text[:100]}' is neither built in nor a file. {suggest(text, self.built_in)}"
            )
        return text
