"""The installed models, as a helper process last found them."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from beamscope.engine.registry.catalogue import listed
from beamscope.engine.registry.info import Coverage, ModelInfo
from beamscope.engine.registry.installed import InstalledModels
from beamscope.engine.worker.messages import Failure
from beamscope.engine.worker.requests import ListModels
from beamscope.gui.models.downloads import Downloads
from beamscope.gui.tasks.engine_link import EngineLink


class Library(QObject):
    changed = Signal()
    failed = Signal(str)
    surveyed = Signal()  # Whether or not anything changed.
    announced = Signal(str, str)  # News of a default model, and the model if the news ends with its download.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.inventory = InstalledModels()
        self.downloads = Downloads(self)
        self._infos: dict[str, ModelInfo] = {}
        self._queue: list[ListModels] = []
        self._link = EngineLink(self, "The models could not be listed.")
        for ended in (self.downloads.finished, self.downloads.failed, self.downloads.cancelled):
            ended.connect(lambda *_: self.survey())

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def survey(self, remove: str | None = None) -> None:
        """List the installed models again, after removing one if it is named."""
        self._queue.append(ListModels(remove))
        if len(self._queue) == 1:
            self._send()

    def learn(self, info: ModelInfo) -> None:
        """A loaded model knows its languages better than the catalogue does."""
        self._infos[info.name] = info
        self._set_inventory(self.inventory)

    def coverage(self, model: str) -> Coverage | None:
        known = self._infos.get(model) or self.inventory.get(model) or listed(model)
        return known.coverage if known else None

    def shut_down(self) -> None:
        self.downloads.shut_down()
        self._link.shut_down()

    def _set_inventory(self, inventory: InstalledModels) -> None:
        inventory = InstalledModels(
            tuple(
                replace(each, coverage=self._infos[each.name].coverage) if each.name in self._infos else each
                for each in inventory.models
            )
        )
        if inventory != self.inventory:
            self.inventory = inventory
            self.changed.emit()

    def _send(self) -> None:
        if self._queue:
            self._link.run(self._queue[0], self._listed, self._fail)
        else:
            self._link.end()

    def _listed(self, inventory: InstalledModels) -> None:
        self._queue.pop(0)
        self._send()
        self._set_inventory(inventory)
        self.surveyed.emit()

    def _fail(self, failure: Failure) -> None:
        self._queue.pop(0)
        self._send()
        self.failed.emit(failure.message)
        self.surveyed.emit()


def short_name(model: str) -> str:
    return model.replace("\\", "/").rstrip("/").rsplit("/", 1)[-1]
