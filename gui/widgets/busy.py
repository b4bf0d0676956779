"""Reading or writing a large file while the window shows that it is at work."""

import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QVBoxLayout, QWidget

from beamscope.gui.widgets.asking import waiting
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import ElidedLabel

T = TypeVar("T")
_UNNOTICED = 0.25  # Seconds.


def wait_for(host: QWidget, message: str, work: Callable[[], T]) -> T:
    """`work` runs in a thread, and must not touch Qt. Timers go on meanwhile; keys and clicks are held."""
    was_collecting = gc.isenabled()
    gc.disable()  # A collection in that thread could destroy a Qt object of this one.
    try:
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work)
            if not wait([future], _UNNOTICED).done:
                _show_until(future.done, host.window(), message)
        return future.result()
    finally:
        if was_collecting:
            gc.enable()


def _show_until(is_done: Callable[[], bool], window: QWidget, message: str) -> None:
    card, label = styled(QFrame(window), "popup"), ElidedLabel("title")
    label.setText(message)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    column = QVBoxLayout(card)
    column.setContentsMargins(16, 12, 16, 16)
    column.addWidget(label)
    column.addWidget(bar := described(QProgressBar(maximum=0, textVisible=False), message))
    bar.setFixedHeight(10)
    card.resize(min(card.fontMetrics().height() * 22, window.width() - 16), card.sizeHint().height())
    card.move(window.rect().center() - card.rect().center())
    card.show()
    loop, timer = QEventLoop(), QTimer(card, interval=20)
    timer.timeout.connect(lambda: loop.quit() if is_done() else None)
    timer.start()
    with waiting():
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    timer.stop()
    card.hide()
    card.deleteLater()
