"""From the bytes of a JSON, XML or binary property-list file to its keys."""

import io
import json
import plistlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree
from xml.parsers import expat

from sparkloom_sim.errors import EffectError
from sparkloom_sim.exchange.importing.section import Section, folded
from sparkloom_sim.json_faults import described

MOST_BYTES = 16 * 2**20
MOST_VALUES = 50_000
UNKNOWN = "not a Particle Designer or Pixi emitter file."

Dialect = Literal["plist", "pex", "json"]


def read(path: Path) -> tuple[Section, Dialect]:
    """The content decides, not the extension."""
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise EffectError(f"cannot be read: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise EffectError(f"a file to import is at most {MOST_BYTES // 2**20} MiB.")
    if content.startswith(b"bplist00"):
        return Section(_binary_plist(content)), "plist"
    text = content.decode(json.detect_encoding(content), "replace")
    if sum(map(text.count, "<=,[{")) > MOST_VALUES:
        raise EffectError(f"a file to import has at most {MOST_VALUES:,} values.")
    if text.lstrip().startswith("<"):
        return _xml(text)
    if not text.strip():
        raise EffectError("it is empty.")
    if '"' not in text or "\0" in text or not isinstance(root := _json(text), dict):
        raise EffectError(UNKNOWN)
    return Section(root), "json"


def _json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=folded, parse_int=float)
    except json.JSONDecodeError as error:
        raise EffectError(described(error)) from None
    except RecursionError:
        raise EffectError("its lists or objects are nested too deeply.") from None


class _ReadOnce(io.BytesIO):
    """Objects of a binary property list can overlap, so that a small file would fill the memory."""

    total = 0

    def read(self, size: int | None = -1) -> bytes:
        part = super().read(size)
        self.total += len(part)
        if self.total > 2 * len(self.getvalue()):
            raise ValueError
        return part


def _binary_plist(content: bytes) -> dict[str, Any]:
    if int.from_bytes(content[-24:-16]) > MOST_VALUES:  # the trailer's count of objects
        raise EffectError(f"a damaged property list, or one of more than {MOST_VALUES:,} values.")
    try:
        root = plistlib.load(_ReadOnce(content))
    except (ValueError, TypeError, RecursionError, MemoryError):
        raise EffectError("a damaged property list.") from None
    if not isinstance(root, dict):
        raise EffectError(UNKNOWN)
    return folded((key, value) for key, value in root.items() if not isinstance(value, list | dict))


def _xml(text: str) -> tuple[Section, Dialect]:
    if "<!ENTITY" in text or "<!ATTLIST" in text:  # either can make a small file fill the memory
        raise EffectError("it declares XML entities or attributes, which no particle file needs.")
    body = text.lstrip()
    try:
        root = ElementTree.fromstring(body)
    except ElementTree.ParseError as error:
        line = error.position[0] + text[: -len(body)].count("\n")
        raise EffectError(f"not valid XML at line {line}: {expat.ErrorString(error.code)}.") from None
    if root.tag.lower() == "particleemitterconfig":
        return Section(folded(_pex_pairs(root))), "pex"
    if root.tag == "plist" and (table := root.find("dict")) is not None:
        return Section(folded(_plist_pairs(table))), "plist"
    raise EffectError(UNKNOWN)


def _pex_pairs(root: ElementTree.Element) -> Iterator[tuple[str, Any]]:
    """Under the names that a property list has: `<gravity x="1"/>` is `gravityx`."""
    endings = {"value": "", "name": "FileName", "data": "ImageData"}
    for element in root:
        for attribute, value in element.attrib.items():
            yield element.tag[:100] + endings.get(attribute.lower(), attribute), value


def _plist_pairs(table: ElementTree.Element) -> Iterator[tuple[str, Any]]:
    """plistlib would refuse an empty `<real>` or an `<integer>` of 1.0, and would not name its key."""
    for key, value in zip(table, [*table[1:], None], strict=False):
        if key.tag == "key" and value is not None and value.tag != "key":
            yield key.text or "", value.tag if value.tag in ("true", "false") else value.text
