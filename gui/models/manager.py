"""The model manager: what there is, what is installed, and how much room it takes."""

from functools import partial

import psutil
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QInputDialog,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from beamscope.engine import languages
from beamscope.engine.registry.catalogue import is_auxiliary, size_text
from beamscope.engine.registry.overview import COLUMNS, ModelRow, overview
from beamscope.gui.models.library import Library
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import ElidedLabel, tooltip
from beamscope.gui.widgets.theme import appearance

_STATE, _MEMORY, _LICENCE = (COLUMNS.index(name) for name in ("State", "Memory", "Licence"))


class ModelManager(QDialog):
    chosen = Signal(str)

    def __init__(self, library: Library, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self._library, self._downloads = library, library.downloads
        self._pair = ("en", "de")
        self._rows: list[ModelRow] = []
        self._queue: list[str] = []
        self.search = described(QLineEdit(placeholderText="Search by name or language"), "Search")
        self.for_pair = QCheckBox()
        self.table = described(QTreeWidget(), "Models")
        self.table.setToolTip("")
        self.table.setHeaderLabels(COLUMNS)
        self.table.setRootIsDecorated(False)
        self.problem = Banner(problem=True)
        self.summary = ElidedLabel("muted")
        self.progress = described(QProgressBar(textVisible=False), "Download progress")
        self.progress.setMaximumSize(200, 10)
        self.use = styled(QPushButton("&Use"), "primary")
        self.fetch, self.remove = QPushButton("&Download"), QPushButton("&Remove")
        self._lay_out()

        self.search.textChanged.connect(self._fill)
        self.for_pair.toggled.connect(self._fill)
        self.table.currentItemChanged.connect(self._enable)
        self.table.itemActivated.connect(lambda: (self.use if self.use.isEnabled() else self.fetch).click())
        self.use.clicked.connect(self._use)
        self.fetch.clicked.connect(self._fetch_or_cancel)
        self.remove.clicked.connect(self._ask_to_remove)
        library.changed.connect(self._fill)
        library.failed.connect(self.problem.say)
        self._downloads.changed.connect(self._show_progress)
        self._downloads.failed.connect(
            lambda name, why: self.problem.say(why, {"Retry": partial(self.add, name)})
        )

    def open_for(self, source: str, target: str) -> None:
        self._pair = source, target
        self.for_pair.setText(f"Only {languages.name(source)} to {languages.name(target)}, best first")
        self.for_pair.setChecked(True)
        self._library.survey()
        self.show()
        self._fill()
        self.table.setFocus()

    def add(self, model: str) -> None:
        """Download a hub id, or list a folder."""
        self.problem.say("")
        if model:
            self._downloads.start(model)

    @property
    def current(self) -> ModelRow | None:
        index = self.table.currentIndex().row()
        return self._rows[index] if 0 <= index < len(self._rows) else None

    def _lay_out(self) -> None:
        folder, hub, close = (
            QPushButton("Add a &folder…"),
            QPushButton("Add a &hub id…"),
            QPushButton("Close"),
        )
        folder.clicked.connect(
            lambda: self._add_other(QFileDialog.getExistingDirectory(self, "A model's folder"))
        )
        hub.clicked.connect(
            lambda: self._add_other(
                QInputDialog.getText(self, "Add a model", "Hugging Face id (owner/name):")[0].strip()
            )
        )
        close.clicked.connect(self.close)
        bottom = QHBoxLayout()
        top = hbox((self.search, 1), self.for_pair)
        middle = hbox(self.progress, (self.summary, 1))
        for button in (folder, hub, self.remove, self.fetch, self.use, close):
            button.setAutoDefault(False)
            bottom.addWidget(button)
        bottom.insertStretch(2)
        vbox(top, self.problem, (self.table, 1), middle, bottom, on=self)
        self.resize(min(self.fontMetrics().height() * 62, self.screen().availableSize().width() - 40), 500)

    def _add_other(self, model: str) -> None:
        if model:
            self.for_pair.setChecked(False)
            self.add(model)

    def _fill(self) -> None:
        if not self.isVisible():
            return
        selected, words = self.current, self.search.text().casefold().split()
        rows = overview(self._library.inventory, self._pair if self.for_pair.isChecked() else None)
        self.table.clear()
        self._rows = [row for row in rows if all(word in _searchable(row) for word in words)]
        self.table.addTopLevelItems([self._item(row) for row in self._rows])
        for column in range(len(COLUMNS) - 1):
            self.table.setColumnWidth(column, self.table.sizeHintForColumn(column) + 18)
        names = [row.name for row in self._rows]
        index = names.index(selected.name) if selected and selected.name in names else 0
        self.table.setCurrentIndex(self.table.model().index(index, 0))
        self._show_progress()

    def _item(self, row: ModelRow) -> QTreeWidgetItem:
        colours, item = appearance().colours, QTreeWidgetItem(row.cells())
        item.setToolTip(0, tooltip(row.name))
        item.setToolTip(len(COLUMNS) - 1, tooltip(row.coverage.describe(60)) if row.coverage else "")
        if row.listing and row.listing.auxiliary:
            item.setToolTip(len(COLUMNS) - 1, tooltip(languages.listing(row.listing.reads, 100)))
        if row.name in self._downloads.queue:
            item.setText(_STATE, "downloading")
        item.setForeground(_STATE, QColor(colours.finished if row.state == "installed" else colours.muted))
        if row.listing and row.listing.non_commercial:
            item.setForeground(_LICENCE, QColor(colours.alert))
        if row.listing and row.listing.memory_mb * 1e6 > psutil.virtual_memory().total:
            item.setText(_MEMORY, f"{item.text(_MEMORY)}: will not fit")
            item.setForeground(_MEMORY, QColor(colours.alert))
        return item

    def _show_progress(self) -> None:
        downloads, inventory = self._downloads, self._library.inventory
        if downloads.queue != self._queue:
            self._queue = list(downloads.queue)
            self._fill()
        self.progress.setVisible(bool(downloads.queue))
        self.progress.setRange(0, downloads.progress.total // 1000)
        self.progress.setValue(downloads.progress.done // 1000)
        used = (
            f"Installed models take {size_text(sum(each.size for each in inventory.models) / 1e6)} of disk."
        )
        self.summary.setText(downloads.describe() if downloads.queue else used)
        self._enable()

    def _enable(self) -> None:
        row = self.current
        state = row.state if row else ""
        is_coming = row is not None and row.name in self._downloads.queue
        self.use.setEnabled(row is not None and state == "installed" and not is_auxiliary(row.name))
        self.remove.setEnabled(row is not None and row.installed is not None and not is_coming)
        can_cancel = is_coming or (state not in ("available", "incomplete") and bool(self._downloads.queue))
        self.fetch.setEnabled(can_cancel or state in ("available", "incomplete"))
        self.fetch.setText(
            "Cancel &download" if can_cancel else "Retry &download" if state == "incomplete" else "&Download"
        )

    def _use(self) -> None:
        if row := self.current:
            self.close()
            self.chosen.emit(row.name)

    def _fetch_or_cancel(self) -> None:
        row, queue = self.current, self._downloads.queue
        if row and row.name not in queue and row.state in ("available", "incomplete"):
            self.add(row.name)
        elif queue:
            self._downloads.cancel(row.name if row and row.name in queue else queue[0])

    def _ask_to_remove(self) -> None:
        row = self.current
        if row is None or row.installed is None:
            return
        question = (
            f"Take {row.name} off the list? Its files are kept."
            if row.installed.is_folder
            else f"Delete {row.name} ({size_text(row.installed.size / 1e6)}) from the Hugging Face cache? "
            "Other programs that use the cache will have to download it again."
        )
        if confirmed(self, question, "Remove"):
            self._library.survey(row.name)


def _searchable(row: ModelRow) -> str:
    return f"{row.name} {row.coverage.describe(1000) if row.coverage else ''}".casefold()
