"""One run of teaching, into a folder that is a model when the run has ended."""

import errno
import hashlib
import math
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.inference.calibrating import Calibrator
from beamscope.engine.models.adapters import AdaptedLoader, read_factors, weights_digest
from beamscope.engine.models.adding import add_model
from beamscope.engine.models.checkpoint import TransformersLoader
from beamscope.engine.models.devices import release_memory
from beamscope.engine.models.loading import Model, load_model
from beamscope.engine.models.lora import Student, limit_compiled_shapes, write_adapter
from beamscope.engine.registry import hub
from beamscope.engine.registry.taught import RECORD_FILE, Comparison, Taught, read_taught, write_taught
from beamscope.engine.training.examples import Example
from beamscope.engine.training.folders import holding, require_empty
from beamscope.engine.training.teaching import fitting
from beamscope.engine.training.teaching.comparing import compare, translations
from beamscope.engine.training.teaching.plan import Begun, Outcome, Plan, TeachingEvent, Working
from beamscope.engine.training.teaching.preparing import CHOSEN_FORMAT, Prepared, prepare

STATE_FILE, CHOSEN_FILE = "teaching.state", "teaching.json"  # Both are deleted when the run ends.
MOST_EPOCHS = 100


def teaching(
    plan: Plan, folder: Path, *, resume: bool = False, finish: bool = False
) -> Generator[TeachingEvent, None, None]:
    """Teach a model into a new or empty folder, or with `resume` go on with the same plan's run there.

    The last event is the Outcome. A model that is better is put on the list of models. Closing the iterator
    pauses the run, and saves it; a killed run goes on from its last saving. With `finish`, a resumed run
    trains no further, and judges the best weights so far.
    """
    folder = folder.expanduser().resolve()
    _check(plan, folder)
    earlier = _earlier_run(folder, resume)
    if earlier and earlier.comparison:
        yield _finish(folder, earlier, Outcome(*msgspec.structs.astuple(earlier.comparison)))
        return
    limit_compiled_shapes()
    model = load_model(plan.model, plan.device, plan.precision)
    prepared = yield from prepare(plan, model, CHOSEN_FORMAT.read(folder / CHOSEN_FILE) if earlier else None)
    with holding(folder), _advising_on_full_disk(folder):
        if not earlier:
            require_empty(folder, is_resumable=True)  # Again: another run may have come and gone meanwhile.
        record = yield from _train(plan, model, prepared, folder, earlier, finish)
        texts = prepared.held_out_texts
        before = yield from _translate(model, texts, plan, 0)
        del model
        release_memory()
        # From its files, so that what is judged is what will be used.
        model = load_model(str(folder), plan.device, plan.precision)
        after = yield from _translate(model, texts, plan, len(texts))
        outcome = compare(texts, before, after)
        if outcome.improved:
            yield from (Working("calibrating", *done) for done in Calibrator(model).steps())
        _finish(folder, record, outcome)
    yield outcome


@contextmanager
def _advising_on_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except BeamscopeError as error:
        if getattr(error.__cause__, "errno", None) not in (errno.ENOSPC, errno.EDQUOT):
            raise
        remedy = (
            "resume: the run is kept as last saved" if (folder / RECORD_FILE).is_file() else "start again"
        )
        raise BeamscopeError(f"The disk of {folder} is full. Free some space, and {remedy}.") from error


def _check(plan: Plan, folder: Path) -> None:
    if not 0 <= plan.seed < 2**32:
        raise BeamscopeError(f"The seed must be from 0 to {2**32 - 1:,}, not {plan.seed:,}.")
    if plan.epochs is not None and not (math.isfinite(plan.epochs) and 0 < plan.epochs <= MOST_EPOCHS):
        raise BeamscopeError(f"The epochs must be over 0 and at most {MOST_EPOCHS}, not {plan.epochs:g}.")
    if (own := hub.installed(plan.model)) and folder.is_relative_to(own.resolve()):
        raise BeamscopeError(
            f"{folder} is within the model that is taught, which is never changed. Choose another folder."
        )


def _earlier_run(folder: Path, resume: bool) -> Taught | None:
    earlier = read_taught(folder)
    if not resume:
        require_empty(folder, is_resumable=earlier is not None and earlier.comparison is None)
    elif earlier is None:
        raise BeamscopeError(f"{folder} holds no teaching to resume.")
    return earlier


def _train(
    plan: Plan, model: Model, prepared: Prepared, folder: Path, earlier: Taught | None, finish: bool
) -> Generator[TeachingEvent, None, Taught]:
    """Train the adapter and write it. A model that was taught before goes on with a copy of its own."""
    epochs = plan.epochs or fitting.default_epochs(prepared.train)
    batches = fitting.schedule(prepared.train, epochs, plan.seed)
    first = model.loader if isinstance(model.loader, AdaptedLoader) else None
    identity = model.info.identity
    base = Path(identity.checkpoint).expanduser()
    with replace(model, loader=TransformersLoader()).open() as plain:
        settings = (
            plan.seed,
            plan.epochs and float(plan.epochs),
            plan.template,
            first and identity.fingerprint,
        )
        record = Taught(
            str(base.resolve()) if base.is_dir() else identity.checkpoint,
            weights_digest(plain.module),
            plan.material.directions,
            len(prepared.train),
            hashlib.sha256(ascii(settings).encode()).hexdigest()[:24],
            plan.template,
        )
        if earlier:
            _require_same(folder, earlier, record)
        factors = read_factors(first.folder, plain.module) if first else None
        student = Student(plain.module, plan.seed)
        if factors:
            student.start_from(factors)
        write_taught(folder, record)  # First: it is what marks the folder as a run's own.
        if not (folder / CHOSEN_FILE).is_file():
            CHOSEN_FORMAT.write(folder / CHOSEN_FILE, prepared.chosen)
        run = fitting.Fitting(student, batches, prepared.held_out, plan.seed, folder / STATE_FILE)
        with closing(run.events(finish=finish)) as events:
            yield Begun(
                record.pairs, len(prepared.held_out), len(batches), epochs, model.info.device, prepared.notes,
                tuple(run.losses), tuple(run.held_out_losses),
            )  # fmt: skip
            yield from events
        write_adapter(folder, student, record.base)
    return record


def _require_same(folder: Path, earlier: Taught, now: Taught) -> None:
    for differs, what in (
        (earlier.base_digest != now.base_digest, f"with other weights, those of {earlier.base}"),
        (earlier.settings_digest != now.settings_digest, "with other settings"),
    ):
        if differs:
            raise BeamscopeError(
                f"The teaching in {folder} began {what}. Resume it with those, or start anew."
            )


def _translate(
    model: Model, texts: list[Example], plan: Plan, done: int
) -> Generator[Working, None, list[str]]:
    """`done` counts the other model's translations."""
    outputs = [""] * len(texts)
    for count, (index, text) in enumerate(translations(model, texts, plan.template), done + 1):
        outputs[index] = text
        yield Working("comparing", count, 2 * len(texts))
    return outputs


def _finish(folder: Path, record: Taught, outcome: Outcome) -> Outcome:
    """Each of these steps can be repeated, should a kill come between them."""
    comparison = Comparison(outcome.held_out, outcome.before, outcome.after, outcome.p_values)
    write_taught(folder, msgspec.structs.replace(record, comparison=comparison))
    for name in (STATE_FILE, CHOSEN_FILE):
        with suppress(OSError):
            (folder / name).unlink()
    if outcome.improved:
        add_model(str(folder))
    return outcome
