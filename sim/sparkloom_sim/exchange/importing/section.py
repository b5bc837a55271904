"""The keys of another tool's file, read loosely, with errors that name them."""

import difflib
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from sparkloom_sim.errors import EffectError
from sparkloom_sim.params.kinds import parse_number, refuse

LARGEST = 1e6  # pixels, degrees or seconds
_AMBIGUOUS = object()
_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d{1,2}|\d{4,}))")  # but 1,000 could be either


def folded(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Real files spell keys in any case, and some hold two spellings of one."""
    content: dict[str, Any] = {}
    for spelled, value in pairs:
        key = str(spelled).strip().lower()
        content[key] = value if content.get(key, value) in (value,) else _AMBIGUOUS
    return content


class Section:
    """An object whose keys are `folded`. A key that is absent, null or empty takes its default."""

    def __init__(
        self, content: dict[str, Any], path: str = "", family: list["Section"] | None = None
    ) -> None:
        self._content, self._path = content, path
        self._asked: dict[str, str] = {}
        self._family = [] if family is None else family
        self._family.append(self)

    def name(self, key: str) -> str:
        return f"{self._path}[{key}]" if key.isdigit() else f"{self._path}.{key}".removeprefix(".")

    def error(self, key: str, reason: object) -> EffectError:
        return EffectError(f"key '{self.name(key)}': {reason}")

    def get(self, key: str) -> Any:
        self._asked[key.lower()] = key
        value = self._content.get(key.lower())
        if value is _AMBIGUOUS:
            raise self.error(key, "it is given twice, with different values.")
        return (value.strip() or None) if isinstance(value, str) else value

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def _given(self, key: str, default: Any) -> Any:
        value = self.get(key)
        if value is None and default is None:
            twin = self._misspelling(key.lower())
            raise self.error(key, "it is missing." + (f" Is {twin!r} meant to be it?" if twin else ""))
        return default if value is None else value

    def number(
        self, key: str, default: float | None = 0, low: float = -LARGEST, high: float = LARGEST
    ) -> float:
        """With no default, the key must be there."""
        value = self._given(key, default)
        if isinstance(value, str) and "_" not in value:
            with suppress(ValueError):
                value = float(value.replace(",", ".") if _DECIMAL_COMMA.fullmatch(value) else value)
        try:
            return parse_number(value, low, high)
        except EffectError as error:
            raise self.error(key, error) from None

    def flag(self, key: str) -> bool:
        value = self.get(key)
        if isinstance(value, bool | str) and str(value).lower() in ("true", "false"):
            return str(value).lower() == "true"
        return self.number(key) != 0

    def text(self, key: str, default: str | None = "") -> str:
        value = self._given(key, default)
        if not isinstance(value, str):
            raise self.error(key, refuse("text", value))
        return value

    def section(self, key: str, *, required: bool = False) -> "Section":
        value = self._given(key, None if required else {})
        if not isinstance(value, dict):
            raise self.error(key, refuse("an object", value))
        return Section(value, self.name(key), self._family)

    def items(self, key: str, most: int) -> list[tuple["Section", str]]:
        """Each item of a list, as a section and the key at which that holds it."""
        value = self._given(key, [])
        if not isinstance(value, list) or len(value) > most:
            raise self.error(key, refuse(f"a list of at most {most:,} items", value))
        holder = Section({str(index): item for index, item in enumerate(value)}, self.name(key), [])
        holder._family = self._family
        return [(holder, str(index)) for index in range(len(value))]

    def sections(self, key: str, most: int) -> list["Section"]:
        return [holder.section(index, required=True) for holder, index in self.items(key, most)]

    def misspellings(self) -> list[str]:
        """A warning for each unread key, anywhere in the file, that is much like one that was missed."""
        found = [
            f"key {section.name(twin)!r} was ignored. Did you mean '{spelled}'?"
            for section in self._family
            for key, spelled in section._asked.items()
            if key not in section._content and (twin := section._misspelling(key))
        ]
        return found[:10]

    def _misspelling(self, key: str) -> str | None:
        unread = [other for other in self._content if other not in self._asked][:200]
        return next(iter(difflib.get_close_matches(key, unread, 1, 0.87)), None)
