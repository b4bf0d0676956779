"""A choice among the installed models."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox

from beamscope.engine.registry.catalogue import is_auxiliary
from beamscope.engine.registry.installed import InstalledModels, rank
from beamscope.gui.models.library import short_name
from beamscope.gui.widgets.text import tooltip


class ModelPicker(QComboBox):
    chosen = Signal(str)
    more_wanted = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setAccessibleName(name)
        self._model = ""
        self.activated.connect(self._choose)

    def show_models(self, current: str, inventory: InstalledModels) -> None:
        self._model = current
        self.clear()
        usable = (each.name for each in inventory.models if each.complete and not is_auxiliary(each.name))
        for name in sorted({current, *usable}, key=lambda n: (rank(n), n)):
            self.addItem(short_name(name), name)
            self.setItemData(self.count() - 1, tooltip(name), Qt.ItemDataRole.ToolTipRole)
        self.insertSeparator(self.count())
        self.addItem("More models…")
        self.setCurrentIndex(self.findData(current))
        self.setMinimumContentsLength(min(round(len(short_name(current)) * 0.7), 17))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        self.setToolTip(tooltip(self.accessibleName(), current))

    def _choose(self, index: int) -> None:
        name = self.itemData(index)
        self.setCurrentIndex(self.findData(self._model))
        self.chosen.emit(name) if name else self.more_wanted.emit()
