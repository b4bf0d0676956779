"""Searches already done, so that an unchanged sentence is not decoded again."""

from collections.abc import Collection

from beamscope.engine.events import Calibration, Event, Started, Step, attention_bytes
from beamscope.engine.registry.info import LOCAL_REVISION, ModelIdentity
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import ModelChoice, Task

SPARE_BYTES = 24 * 2**20
"""Kept for searches that the text no longer needs, for an undo or a setting changed back."""

DETAILED_BYTES = 128 * 2**20
"""Past this, a sentence is decoded with its search recorded only once it is inspected."""


class TraceStore:
    def __init__(self) -> None:
        self._traces: dict[Task, Trace] = {}  # Oldest first.
        self._sizes: dict[Task, int] = {}  # Estimated, in bytes.
        self._identities: dict[ModelChoice, ModelIdentity] = {}  # The weights that made each model's traces.
        self._unverified: set[ModelChoice] = set()

    def get(self, task: Task) -> Trace | None:
        return self._traces.get(task)

    def __getitem__(self, task: Task) -> Trace:
        return self._traces[task]

    def record(self, task: Task, event: Event) -> None:
        if isinstance(event, Started):
            self._traces.pop(task, None)
            self._traces[task] = Trace(event)
            encoder = event.encoder_attention
            self._sizes[task] = 1000 * len(event.source_tokens) + (0 if encoder is None else encoder.nbytes)
            return
        self._traces[task].add(event)
        if isinstance(event, Step):
            self._sizes[task] += attention_bytes(event) + 4000 * len(event.expansions)

    def expire_identities(self) -> None:
        """A folder's weights may be replaced at any time, so its identity must be asked for again."""
        known = self._identities.items()
        self._unverified = {model for model, identity in known if identity.revision == LOCAL_REVISION}

    def next_unverified(self, in_use: Collection[ModelChoice]) -> ModelChoice | None:
        """A model whose identity has expired, and has not been set since."""
        return min(self._unverified.intersection(in_use), key=lambda model: model.name, default=None)

    def set_identity(self, model: ModelChoice, identity: ModelIdentity) -> bool:
        """Forget the model's traces if other weights made them, and return whether that was so."""
        has_changed = self._identities.get(model, identity) != identity
        self._identities[model] = identity
        self._unverified.discard(model)
        if has_changed:
            for task in [task for task in self._traces if task.model == model]:
                del self._traces[task], self._sizes[task]
        return has_changed

    def calibrate(self, model: ModelChoice, calibration: Calibration) -> None:
        """Give word links to a model's earlier translations, or forget those that recorded no attention."""
        from beamscope.engine.quality.review import adopt  # Kept out of the first paint.

        for task, trace in list(self._traces.items()):
            if task.model == model and task.name == "translate" and trace.started.calibration is None:
                if trace.started.capture == "full":
                    adopt(trace, calibration)
                else:
                    del self._traces[task], self._sizes[task]

    def has_room_for_detail(self) -> bool:
        return sum(self._sizes.values()) < DETAILED_BYTES

    def trim(self, needed: Collection[Task]) -> None:
        """Of the traces that are not needed, keep only the newest finished ones, up to SPARE_BYTES."""
        spare = 0
        for task in reversed([task for task in self._traces if task not in needed]):
            spare += self._sizes[task] + 1000
            if spare > SPARE_BYTES or self._traces[task].finished is None:
                del self._traces[task], self._sizes[task]
