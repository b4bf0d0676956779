"""For the search on show: what each chosen model has found, or what stands in its way."""

from dataclasses import dataclass
from functools import partial

from beamscope.engine import languages
from beamscope.engine.analysis.reranking import Likelihood, Weights
from beamscope.engine.events import Stop
from beamscope.engine.registry.catalogue import listed, size_text
from beamscope.engine.trace import Trace
from beamscope.engine.worker.requests import ScoreChannel, ScoreFluency, ScoreWithIbm1
from beamscope.gui.context import Context
from beamscope.gui.ibm1.feature import Ibm1Launcher
from beamscope.gui.models.library import Library, short_name
from beamscope.gui.models.offers import IBM1, NONE, reads
from beamscope.gui.rerank.cards import State
from beamscope.gui.rerank.scoring import RerankRequest, RerankScoring
from beamscope.gui.widgets.text import number

SYMBOLS = ("log p(y|x)", "log p(x|y)", "log p(y)", "|y|")


@dataclass(frozen=True)
class ScoreTerm:
    state: State
    values: tuple[Likelihood, ...] = ()
    notes: tuple[str, ...] = ()  # What to bear in mind when reading its numbers.


def formula_text(weights: Weights, counted: tuple[bool, ...] = (True,) * 4) -> str:
    """`counted` says which terms are known."""
    terms = [each for each in zip(weights, SYMBOLS, counted, strict=True) if each[0]]
    total = " ".join(f"{'−' if w < 0 else '+'} {number(abs(w))} {symbol}" for w, symbol, has in terms if has)
    lacking = " and ".join(symbol for _, symbol, has in terms if not has)
    formula = f"Score = {total.removeprefix('+ ') or 0}"
    return f"{formula}   (without {lacking})" if lacking else formula


def why_not(trace: Trace | None) -> str:
    """Empty if there is something to rerank."""
    if trace is None:
        return "Translate a sentence in the main window. Its n-best list is reranked here."
    if trace.signature.task != "translate":
        return "A prompt has no way back to weigh. Choose two languages in the main window."
    if trace.finished is None:
        return "The search has not finished. If it was stopped, press Translate in the main window."
    if trace.finished.stop is Stop.COPIED:
        return "This segment was copied, not decoded."
    return "" if trace.steps else "The search was not recorded for this sentence."


def gather(
    context: Context,
    ibm1: Ibm1Launcher,
    scoring: RerankScoring,
    trace: Trace | None,
    channel: str,
    fluency: str,
) -> list[ScoreTerm]:
    """The channel's term and the language model's. Whatever is lacking is asked for."""
    inventory, setup = context.library.inventory, context.session.setup
    requests: list[RerankRequest | None] = [None, None]
    if trace:
        started, texts = trace.started, tuple(each.text for each in trace.hypotheses)
        pair = started.source_language, started.target_language
        if inventory.has(channel):
            requests[0] = ScoreChannel(setup.choice(channel), trace.source, texts, pair)
        if inventory.has(fluency):
            requests[1] = ScoreFluency(setup.choice(fluency), texts)
    scoring.want(*filter(None, requests))
    terms = []
    for model, request in zip((channel, fluency), requests, strict=True):
        if trace and request:
            values = scoring.answers.get(request, ())
            terms.append(ScoreTerm(_progress(scoring, request), values, _notes(trace, request, values)))
        else:
            terms.append(_ibm1(ibm1, trace) if model == IBM1 else ScoreTerm(_idle(context.library, model)))
    return terms


def _idle(library: Library, model: str) -> State:
    downloads, listing = library.downloads, listed(model)
    if model == NONE:
        return State("Left out of the score.")
    if model in downloads.queue:
        cancel = "Cancel", partial(downloads.cancel, model)
        done, total = downloads.progress.done // 10**6, downloads.progress.total // 10**6
        if downloads.queue[0] != model or not total:
            return State("Waiting to download…", (0, 0), cancel)
        return State(f"{done:,} of {total:,} MB", (done, total), cancel)
    if listing is None or library.inventory.has(model):
        return State()
    if library.busy:
        return State("Looking for it…", (0, 0))
    download = f"Download ({size_text(listing.download_mb)})", partial(downloads.start, model)
    return State(listing.terms, button=download)


def _progress(scoring: RerankScoring, request: RerankRequest) -> State:
    if request in scoring.answers:
        if isinstance(request, ScoreChannel):
            return State("Scores {1} to {0}.".format(*map(languages.name, request.languages)))
        listing = listed(request.model.name)
        return State("Pseudo-log-likelihood." if listing and listing.auxiliary else "Log-probability.")
    if failure := scoring.failures.get(request):
        return State(
            "Failed.", button=("Load anyway" if failure.kind == "too-large" else "Retry", scoring.retry)
        )
    if request != scoring.running:
        return State("Waiting…", (0, 1))
    if scoring.done is None:
        return State("Loading…", (0, 0))
    return State(f"Scoring {scoring.done + 1} of {len(request.texts)}…", (scoring.done, len(request.texts)))


def _notes(trace: Trace, request: RerankRequest, values: tuple[Likelihood, ...]) -> tuple[str, ...]:
    if not values:
        return ()
    model, target, notes = request.model.name, trace.started.target_language, []
    name, listing = short_name(model), listed(model)
    if isinstance(request, ScoreChannel):
        if values[0].unknown:
            notes.append(f"{name} cannot write part of the source, and scores its unknown token there.")
        if listing and listing.coverage.is_open:
            notes.append(f"{name} accepts any pair, and may not know this one.")
        return tuple(notes)
    if count := sum(bool(each.unknown) for each in values):
        notes.append(f"{name} scores its unknown token in {count} of the {len(values)} hypotheses.")
    if listing and not reads(model, target):
        notes.append(f"{name} was not trained on {languages.name(target)}.")
    if any(not each.units and not each.log_prob for each in values):
        notes.append("An empty text has no token to mask, so its log p(y) is 0, which no other can beat.")
    return tuple(notes)


def _ibm1(ibm1: Ibm1Launcher, trace: Trace | None) -> ScoreTerm:
    trainer = ibm1.window.trainer if ibm1.window else None
    if trainer is None or trainer.job is None:
        return ScoreTerm(State("Not trained yet.", button=("Train…", ibm1.show)))
    if trainer.trained is None:
        return ScoreTerm(State("Training…", (max(len(trainer.iterations) - 1, 0), trainer.job.iterations)))
    state = State(f"Trained on {trainer.trained.pairs:,} pairs.", button=("Show", ibm1.show))
    if trace is None:
        return ScoreTerm(state)
    values = trainer.score(ScoreWithIbm1(trace.source, tuple(each.text for each in trace.hypotheses)))
    if not values or not values[0].unknown:
        return ScoreTerm(state, values)
    note = (
        f"{trainer.job.source.name} lacks {values[0].unknown} of the source's {values[0].units} words, "
        "which IBM Model 1 leaves out."
    )
    if 2 * values[0].unknown > values[0].units:
        note += f" Is that file in {languages.name(trace.started.source_language)}?"
    return ScoreTerm(state, values, (note,))
