"""The installed models, as a helper process last found them."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from beamscope.engine.registry.catalogue import listed
from beamscope.engine.registry.info import Coverage, ModelInfo
from beamscope.engine.registry.installed import InstalledModels
from beamscope.engine.worker.messages import Failed, Reply, Survey, Surveyed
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
        self._queue: list[Survey] = []
        self._link = EngineLink(self)
        self._link.replied.connect(self._receive)
        for ended in (self.downloads.finished, self.downloads.failed, self.downloads.cancelled):
            ended.connect(lambda *_: self.survey())

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def survey(self, remove: str | None = None) -> None:
        self._queue.append(Survey(remove))
        if len(self._queue) == 1:
            self._link.send(self._queue[0])

    def learn(self, info: ModelInfo) -> None:
        """A loaded model knows its languages better than the catalogue does."""
        self._infos[info.name] = info
        self._shelve(self.inventory)

    def coverage(self, model: str) -> Coverage | None:
        known = self._infos.get(model) or self.inventory.get(model) or listed(model)
        return known.coverage if known else None

    def shut_down(self) -> None:
        self.downloads.shut_down()
        self._link.shut_down()

    def _shelve(self, inventory: InstalledModels) -> None:
        inventory = InstalledModels(
            tuple(
                replace(each, coverage=self._infos[each.name].coverage) if each.name in self._infos else each
                for each in inventory.models
            )
        )
        if inventory != self.inventory:
            self.inventory = inventory
            self.changed.emit()

    def _receive(self, reply: Reply) -> None:
        self._queue.pop(0)
        self._link.send(self._queue[0]) if self._queue else self._link.end()
        if isinstance(reply, Surveyed):
            self._shelve(reply.inventory)
        else:
            self.failed.emit(
                reply.message if isinstance(reply, Failed) else "The models could not be listed."
            )
        self.surveyed.emit()


def short_name(model: str) -> str:
    return model.replace("\\", "/").rstrip("/").rsplit("/", 1)[-1]
