"""How Sparkloom says that something is wrong with an effect."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


class EffectError(ValueError):
    """A file or an edit that cannot be accepted. The text names the file, node and parameter."""

    def __init__(
        self, reason: str, *, file: str | None = None, node: str | None = None, param: str | None = None
    ) -> None:
        self.reason, self.file, self.node, self.param = reason, file, node, param
        place = [f"{kind} '{name}'" for kind, name in (("node", node), ("parameter", param)) if name]
        super().__init__(": ".join(filter(None, [file, ", ".join(place), reason])))

    def within(
        self, *, file: str | None = None, node: str | None = None, param: str | None = None
    ) -> "EffectError":
        """The same error, with whatever it did not yet know about its place."""
        return EffectError(
            self.reason, file=self.file or file, node=self.node or node, param=self.param or param
        )


@dataclass(frozen=True)
class Diagnostic:
    """A problem with one node or, where that is "", with the whole. The rest of the effect still runs."""

    node: str
    severity: Literal["error", "warning", "note"]  # only an export gives notes, and nothing is wrong
    message: str

    def __str__(self) -> str:
        return f"node '{self.node}': {self.message}" if self.node else self.message


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that leads from a wrong name to the right one."""
    names = list(known)
    if nearest := difflib.get_close_matches(str(name)[:100].lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    more = f", and {len(names) - 8} more" if len(names) > 12 else ""
    return f"Choose from: {', '.join(names[:8] if more else names)}{more}." if names else "There are none."


class Interrupted(Exception):
    """A seek was told to give up. The steps that it had made are kept."""
