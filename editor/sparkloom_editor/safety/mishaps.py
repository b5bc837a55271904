"""What happens to an error that nothing expected: the work is kept, and the user is told."""

import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication

from sparkloom_editor.files import Files
from sparkloom_editor.safety.recovery import Recovery
from sparkloom_editor.ui.notices import Notices


class Mishaps(QObject):
    _happened = Signal(str, str)

    def __init__(self, files: Files, recovery: Recovery, notices: Notices) -> None:
        super().__init__(files)
        self._files, self._recovery, self._notices = files, recovery, notices
        # Queued, because the error may come from the middle of painting or from another thread.
        self._happened.connect(self._tell, Qt.ConnectionType.QueuedConnection)
        self._details = ""

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Takes the place of sys.excepthook."""
        details = "".join(traceback.format_exception(kind, error, trace))
        if details != self._details:  # an error in painting comes again with every frame
            self._details = details
            traceback.print_exception(kind, error, trace)
            self._happened.emit(f"{kind.__name__}: {error}".splitlines()[0][:160], details)

    def _tell(self, summary: str, details: str) -> None:
        self._recovery.save_now()
        self._notices.post(
            "mishap",
            f"Sparkloom ran into an error of its own ({summary}). Your effect is intact: save it to be safe.",
            {
                "Save": self._files.save,
                "Save As…": self._files.save_as,
                "Copy Details": lambda: QApplication.clipboard().setText(details),
            },
        )
