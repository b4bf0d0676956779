"""The models on this computer, and the choice among them for a pair."""

from dataclasses import dataclass

from beamscope.engine.registry.catalogue import listed
from beamscope.engine.registry.info import LAB_FAMILY, TAUGHT_FAMILY, Coverage

_UNLISTED_RANK = 35  # A model that the user added comes after the catalogue's OPUS-MT, before its others.


@dataclass(frozen=True)
class InstalledModel:
    name: str  # A hub id, or a folder.
    size: int
    complete: bool = True
    is_folder: bool = False
    family: str = ""
    coverage: Coverage | None = None  # None until the model has been added or loaded.

    @property
    def is_taught(self) -> bool:
        return self.family.startswith(TAUGHT_FAMILY)

    @property
    def must_be_named(self) -> bool:
        """Whether it is never chosen for the user, and never offered as a remedy.

        A Lab model is for study, and a taught one may repeat one client's text in another's translation.
        """
        return self.is_taught or self.family.startswith(LAB_FAMILY)


@dataclass(frozen=True)
class InstalledModels:
    models: tuple[InstalledModel, ...] = ()

    def get(self, name: str) -> InstalledModel | None:
        return next((each for each in self.models if each.name == name), None)

    def has(self, name: str) -> bool:
        return any(each.name == name and each.complete for each in self.models)

    def covering(self, source: str, target: str) -> list[str]:
        """The models made for a pair, best first."""
        return self._ranked(source, target, is_open=False)

    def accepting(self, source: str, target: str) -> list[str]:
        """The same, followed by those that accept any pair."""
        return self.covering(source, target) + self._ranked(source, target, is_open=True)

    def pivot(self, source: str, target: str) -> tuple[str, str, str] | None:
        """A language in between, English for preference, and a model made for each leg."""
        reached = {code for each in self.models if each.coverage for code in each.coverage.targets or ()}
        for via in sorted(reached, key=lambda code: (code != "en", code)):
            first, second = self.covering(source, via), self.covering(via, target)
            if first and second:
                return via, first[0], second[0]
        return None

    def _ranked(self, source: str, target: str, *, is_open: bool) -> list[str]:
        names = [
            each.name
            for each in self.models
            if each.complete and each.coverage and each.coverage.is_open == is_open
            if each.coverage.covers(source, target) and not each.must_be_named
        ]
        return sorted(names, key=rank)


def rank(name: str) -> int:
    return entry.rank if (entry := listed(name)) else _UNLISTED_RANK
