"""The system clipboard, holding JSON as plain text so that it also goes to and from a text editor."""

import json
from typing import Any

from PySide6.QtWidgets import QApplication

import sparkloom_sim as sl


def put(data: Any) -> None:
    QApplication.clipboard().setText(json.dumps(data))


def take(wanted: str) -> Any:
    try:
        return json.loads(QApplication.clipboard().text())
    except (ValueError, RecursionError):
        raise sl.EffectError(f"the clipboard holds no {wanted}.") from None
