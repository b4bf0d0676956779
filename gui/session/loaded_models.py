"""The models in the engine's memory, as its replies tell of them."""

from collections.abc import Iterable

from beamscope.engine.worker.messages import ModelChoice
from beamscope.engine.worker.requests import Calibrate, Load


class LoadedModels:
    def __init__(self) -> None:
        self.calibrated: set[ModelChoice] = set()
        self._loaded: set[ModelChoice] = set()

    def next_load(self, needed: Iterable[ModelChoice], keep: frozenset[ModelChoice]) -> Load | None:
        """The request that loads a missing model or frees one not in `keep`, or None if neither is needed."""
        for choice in needed:
            if choice not in self._loaded or not self._loaded <= keep:
                return Load(choice)
        return None

    def next_calibration(self) -> Calibrate | None:
        waiting = sorted(self._loaded - self.calibrated, key=lambda choice: choice.name)
        return Calibrate(waiting[0]) if waiting else None

    def keep_only(self, keep: frozenset[ModelChoice] = frozenset()) -> None:
        self._loaded &= keep

    def add(self, choice: ModelChoice) -> None:
        self.calibrated.discard(choice)
        self._loaded.add(choice)
