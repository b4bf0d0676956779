"""What the engine is doing, and with which model."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from beamscope.engine.registry.info import ModelInfo
from beamscope.gui.models.downloads import Downloads
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import ElidedLabel, plain_label, tooltip


class StatusBar(QStatusBar):
    def __init__(self, session: Session, downloads: Downloads) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session, self._downloads = session, downloads
        self.activity = ElidedLabel("muted")
        self.progress = described(QProgressBar(textVisible=False), "Progress")
        self.progress.setMaximumSize(160, 10)
        self.model = plain_label(style="muted")
        self.setContentsMargins(12, 0, 10, 0)
        self.addWidget(self.progress)
        self.addWidget(self.activity, 1)
        self.addPermanentWidget(self.model)
        session.changed.connect(self.refresh)
        downloads.changed.connect(self.refresh)

    def refresh(self) -> None:
        session, downloads = self._session, self._downloads
        done, total = session.progress
        if downloads.queue:
            done, total = downloads.progress.done // 1000, downloads.progress.total // 1000
        self.progress.setVisible(total > 1 and done < total and (session.busy or bool(downloads.queue)))
        self.progress.setRange(0, max(total, 1))
        self.progress.setValue(done)
        self.activity.setText(downloads.describe() if downloads.queue else self._activity())
        source = session.trace.signature if session.trace else session.info
        if source is None:
            self.model.clear()
        else:
            name = source.name if isinstance(source, ModelInfo) else source.model
            recorded = "Recorded with " if session.recording else ""
            is_ablated = not isinstance(source, ModelInfo) and source.decoding.heads_off
            self.model.setText(
                f"{recorded}{name[-60:]} · {source.device.upper()} · {source.precision} precision"
                + (" · heads off" if is_ablated else "")
            )
        fallbacks = session.info.fallbacks if session.info and not session.recording else ()
        self.model.setToolTip(tooltip(*fallbacks) if fallbacks else "")

    def _activity(self) -> str:
        session, trace = self._session, self._session.trace
        if session.busy and session.setup.awaits_default:
            return "Looking for a model…"
        if session.busy and (session.loading or session.info is None):
            return f"Loading {session.loading or session.setup.model}…"
        if session.busy:
            done, total = session.progress
            return f"Translating: {done} of {total} done…" if total > 1 else "Translating…"
        if session.calibrating:
            model, progress = session.calibrating
            return f"Calibrating word links for {model}, once: {progress.done} of {progress.total} sentences…"
        if session.stopped:
            return "Stopped. Press Translate to go on."
        if trace and trace.finished and trace.steps and not session.recording:
            return f"{len(trace.steps)} steps in {trace.finished.seconds:.2f} s"
        return "" if session.problem else "Ready"
