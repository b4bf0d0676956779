"""A project's files, each with how far it has come. Choosing one shows only its segments."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from beamscope.engine.document.counts import FileProgress, progress_by_file
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.text.counting import counted
from beamscope.gui.document.table import Index
from beamscope.gui.widgets.canvas import LEFT, RIGHT, write
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.text import tooltip
from beamscope.gui.widgets.theme import appearance

_MOST_SHOWN = 7  # Lines, before it scrolls.


class FileList(QFrame):
    chosen = Signal(object)  # A file's number, or None for all of them.

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.lines: list[tuple[str, FileProgress]] = []  # The first is the whole project's.
        self.view = QTreeWidget()
        self.view.setHeaderHidden(True)
        self.view.setRootIsDecorated(False)
        self.view.setUniformRowHeights(True)
        self.view.setAccessibleName("Files")
        self.view.setFrameShape(QFrame.Shape.NoFrame)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setItemDelegate(_FileDelegate(self))
        self.view.currentItemChanged.connect(self._choose)
        vbox(self.view, on=self, margins=4)
        self.hide()

    def display(self, bench: Workbench | None, chosen: int | None) -> None:
        """It is hidden unless there are several files."""
        self.setVisible(bench is not None and len(bench.files) > 1)
        if bench is None or len(bench.files) == 1:
            return
        progress = progress_by_file(bench.rows, len(bench.files))
        lines = [
            (f"All {counted(len(progress), 'file')}", FileProgress(*map(sum, zip(*progress, strict=True))))
        ]
        lines += zip((file.name for file in bench.files), progress, strict=True)
        self.view.blockSignals(True)
        if len(lines) != len(self.lines):
            self.view.clear()
            self.view.addTopLevelItems([QTreeWidgetItem() for _ in lines])
            self.lines = [("", FileProgress(0, 0, 0))] * len(lines)
        for number, (line, old) in enumerate(zip(lines, self.lines, strict=True)):
            if line != old and (item := self.view.topLevelItem(number)):
                name, (total, translated, confirmed) = line
                counts = f"{confirmed:,} of {total:,} confirmed, {total - translated:,} untranslated"
                item.setText(0, f"{name}: {counts}")
                item.setToolTip(0, tooltip(name, counts))
        self.lines = lines
        self.view.setCurrentIndex(self.view.model().index(0 if chosen is None else chosen + 1, 0))
        self.view.blockSignals(False)
        self.setFixedHeight(self.view.sizeHintForRow(0) * min(len(lines), _MOST_SHOWN) + 10)

    def _choose(self) -> None:
        line = self.view.currentIndex().row()
        self.chosen.emit(line - 1 if line > 0 else None)


class _FileDelegate(QStyledItemDelegate):
    """The name, the confirmed segments out of all, and a bar for those and for the translated ones."""

    def __init__(self, files: FileList) -> None:
        super().__init__(files)
        self._files = files

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        name, (total, translated, confirmed) = self._files.lines[index.row()]
        colours, metrics, box = appearance().colours, option.fontMetrics, QRectF(option.rect)
        painter.save()
        if index.row() == self._files.view.currentIndex().row():
            painter.fillRect(box, colours.tint(colours.accent, 0.12))
        box.adjust(6, 0, -6, 0)
        bar = QRectF(box.right() - 2.4 * metrics.height(), box.center().y() - 2, 2.4 * metrics.height(), 4)
        painter.fillRect(bar, colours.tint(colours.muted, 0.18))
        for count, ink in (
            (translated, colours.tint(colours.muted, 0.55)),
            (confirmed, QColor(colours.finished)),
        ):
            painter.fillRect(QRectF(bar.x(), bar.y(), bar.width() * count / max(total, 1), bar.height()), ink)
        box.setRight(bar.left() - 8)
        write(painter, box, counts := f"{confirmed:,}/{total:,}", colours.muted, RIGHT)
        room = round(box.width()) - metrics.horizontalAdvance(counts) - 8
        write(painter, box, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room), colours.text, LEFT)
        painter.restore()
