"""How the Lab describes architectures, runs and checkpoints."""

from pathlib import Path

from beamscope.engine.models.lab.config import TITLES, Architecture
from beamscope.engine.text.counting import counted
from beamscope.engine.training.history import Checkpoint, History
from beamscope.engine.training.recipe import Direction, Numbers, ParallelFiles, Recipe

ABOUT: dict[Architecture, str] = {
    "recurrent": "An LSTM reads the source into one vector, and another writes from that alone "
    "(Sutskever et al. 2014).",
    "attention": "A bidirectional encoder, and a decoder that looks back at the source at each step "
    "(Bahdanau et al. 2015).",
    "stacked": "Layers of LSTMs with residual connections, attention, and a token that names the target "
    "language (Johnson et al. 2017).",
    "transformer": "Attention in place of recurrence: two layers on each side, with four heads "
    "(Vaswani et al. 2017).",
}


def pairs_text(pairs: tuple[Direction, ...]) -> str:
    return ", ".join("-".join(pair) for pair in pairs)


def recipe_text(recipe: Recipe) -> str:
    data = recipe.data
    if isinstance(data, Numbers):
        corpus = f"numbers, {pairs_text(data.pairs)}"
        if data.scarce:
            corpus += f" (only {data.scarce} of {pairs_text(data.pairs[:1])})"
    else:
        path = data.source if isinstance(data, ParallelFiles) else data.path
        corpus = f"{Path(path).name}, {pairs_text((data.direction,))}"
    parts = [TITLES[recipe.architecture], corpus]
    if recipe.reverse_source:
        parts.insert(1, "reversed source")
    if recipe.noises:
        parts.insert(1, f"denoising ({', '.join(recipe.noises)})")
    if recipe.start_from:
        parts.append(f"from {Path(recipe.start_from).name}")
    return " · ".join([*parts, f"seed {recipe.seed}"])


def size_text(history: History) -> str:
    return f"{history.parameters:,} parameters · {counted(history.examples, 'pair')} · on {history.device}"


def progress_text(history: History, state: str) -> str:
    if state in ("preparing", "saving"):
        return f"{state.capitalize()}…"
    if state == "finished":
        return f"Finished, BLEU {history.checkpoints[-1].bleu:.1f}"
    return f"{state.capitalize()}, step {history.step:,} of {history.steps:,}"


def checkpoint_text(checkpoint: Checkpoint) -> str:
    return (
        f"Step {checkpoint.step:,} · {checkpoint.seconds:,.0f} s · held-out loss "
        f"{checkpoint.held_out_loss:.3f} · BLEU {checkpoint.bleu:.1f} · {checkpoint.exact:.0%} wholly right"
    )
