"""One plain sentence on what a step did."""

import math

from beamscope.engine.analysis.standings import is_final, pool, standings
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import LENGTH_LIMIT, Fate, Node, Step, Stop
from beamscope.engine.text.spelling import word_label
from beamscope.engine.trace import Trace


def narrate(trace: Trace, cursor: int) -> str:
    if trace.finished and trace.finished.stop is Stop.COPIED:
        return "There are no words to translate here, so the text was copied and the model was not run."
    if cursor == 0 or not trace.steps:
        return f"The model has read {len(trace.started.source_tokens)} tokens and has written nothing yet."
    step = trace.steps[cursor - 1]
    strategy = trace.signature.decoding.strategy
    if strategy == "exact":
        return _exact_ending(trace) if is_final(trace, cursor) else _exact(trace, step)
    if strategy == "mbr":
        return _consensus(trace) if is_final(trace, cursor) else _samples(step)
    taken = [node for node in step.nodes if node.fate in (Fate.KEPT, Fate.FINISHED)]
    if not taken:
        return "The filters left no token to choose."
    if taken[0].reason == LENGTH_LIMIT:
        return f"The limit of {cursor} tokens was reached, so the search was cut off."
    if any(node.reason == "forced first token" for node in step.nodes) and len(taken) == 1:
        return f"{_token(trace, taken[0])} was forced as the first token, whatever the model preferred."
    if strategy not in ("beam", "diverse"):
        return _single(trace, step, taken[0])
    return _beam_ending(trace) if is_final(trace, cursor) else _beam(trace, step)


def narrate_token(trace: Trace, cursor: int, token: Node) -> str:
    """What the step that chose `token` did. That step is named if playback stands at a later one."""
    number = next((step.number for step in trace.steps[:cursor] if token in step.nodes), cursor)
    sentence = narrate(trace, number)
    return sentence if number == cursor else f"At step {number}, {sentence[0].lower()}{sentence[1:]}"


def percent(log_prob: float) -> str:
    value = 100 * math.exp(log_prob)
    if 0 < value < 0.05:
        return "<0.1%"
    if 99.95 <= value < 100:
        return ">99.9%"
    return f"{value:.1f}%" if 0 < value < 9.95 or 99.5 <= value < 100 else f"{value:.0f}%"


def in_quotes(text: str) -> str:
    """Isolated, so that right-to-left words do not reorder the sentence around them."""
    return f"“\u2068{text}\u2069”"


def filter_name(reason: str) -> str:
    """A filter's name as it stands in a sentence."""
    return reason if reason.startswith(("top-", "n-gram")) else f"the {reason}"


def _single(trace: Trace, step: Step, node: Node) -> str:
    token = f"{_token(trace, node)} ({percent(node.log_prob)})"
    (expansion,) = step.expansions
    favourite = expansion.candidates[0]
    is_favourite = favourite.piece.id == node.piece.id
    rival = next((other for other in step.nodes if other.piece.id == favourite.piece.id), node)
    rival_text = f"{_token(trace, rival)} ({percent(rival.log_prob)})"
    ending = ", which ends the sentence" if node.fate is Fate.FINISHED else ""
    if trace.signature.decoding.strategy == "greedy":
        if is_favourite:
            return f"Took the most probable token, {token}{ending}."
        cause = filter_name(favourite.removed_by or "repetition penalty")
        return f"Took {token}{ending}, because {cause} held back {rival_text}."
    if expansion.allowed == 1:
        return f"The filters left only {token}{ending}."
    own, drawn_at = percent(node.log_prob), percent(node.filtered_log_prob)
    if drawn_at != own:
        token = f"{_token(trace, node)} ({drawn_at} in the draw, {own} from the model)"
    among = f" from {expansion.allowed:,} allowed tokens" if expansion.allowed else ""
    sentence = f"Drew {token}{among}{ending}"
    return f"{sentence}." if is_favourite else f"{sentence}; the model's favourite was {rival_text}."


def _beam(trace: Trace, step: Step) -> str:
    by_fate = {fate: [node for node in step.nodes if node.fate is fate] for fate in Fate}
    kept, finished, pruned = by_fate[Fate.KEPT], by_fate[Fate.FINISHED], by_fate[Fate.PRUNED]
    if finished:
        best = finished[0]
        who = _words(trace, best) + (f" and {len(finished) - 1} more" if len(finished) > 1 else "")
        return f"{who} finished, scoring {best.score:.3f}; {len(kept)} go on.".replace(
            "scoring -", "scoring −"
        )
    leader = kept[0]
    if len(firsts := {node.note: node for node in kept[::-1]}) > 1:
        shown = [
            f"{note[0].lower()}{note[1:]}: {_words(trace, firsts[note])}"
            for note in dict.fromkeys(n.note for n in kept)
        ]
        return f"Kept {len(kept)}. The best of " + "; of ".join(shown[:3]) + "."
    before = [each.node for each in standings(trace, step.number - 1) if each.state == "live"]
    verb = "took the lead" if before and before[0].id != leader.parent else "leads"
    sentence = f"Kept {len(kept)}: {_words(trace, leader)} {verb}"
    if banned := by_fate[Fate.BANNED]:
        return f"{sentence}, and {filter_name(banned[0].reason)} removed {_token(trace, banned[0])}."
    if pruned:
        nearest = min(pruned, key=lambda node: node.margin or 0.0)
        margin = margin_text(nearest.margin or 0.0)
        loser = _words(trace, nearest)
        if loser == _words(trace, leader):
            loser = "another with that ending"
        return f"{sentence}, and {loser} missed the cut by {margin}."
    return sentence + "."


def _beam_ending(trace: Trace) -> str:
    assert trace.finished is not None
    held = pool(trace, len(trace.steps))
    count = "1 has" if len(held) == 1 else f"{len(held)} have"
    why = {
        Stop.NO_BETTER: f"{count} finished and no live hypothesis scores higher",
        Stop.POOL_FULL: f"{count} finished, which is enough for this model",
    }.get(trace.finished.stop, "nothing is left to extend")
    lead = f" by {margin_text(held[0].score - held[1].score)}" if len(held) > 1 else ""
    return f"The search stops, as {why}: the hypothesis that ended at step {held[0].depth} wins{lead}."


def _samples(step: Step) -> str:
    going = [node for node in step.nodes if node.fate is Fate.KEPT]
    ended = len(step.nodes) - len(going)
    paths = "1 path" if len(going) == 1 else f"{len(going)} different paths"
    finished = f", and {ended} finished" if ended else ""
    return f"Each sample drew a token: {paths} left{finished}."


def _consensus(trace: Trace) -> str:
    count, best = trace.signature.decoding.samples, trace.best
    is_likeliest = best.log_prob == max(each.log_prob for each in trace.hypotheses)
    relation = "and is also" if is_likeliest else "though it is not"
    return (
        f"The {count} samples gave {len(trace.hypotheses)} different texts. The winner has the highest "
        f"mean chrF, {best.score:.1f}, {relation} the most probable."
    )


def _exact(trace: Trace, step: Step) -> str:
    parts = [
        f"{_words(trace, node)} finished at {node.score:.2f}, the new bound".replace("at -", "at −")
        for node in step.nodes
        if node.fate is Fate.FINISHED
    ]
    onward = step.nodes[-1]
    if onward.fate is Fate.KEPT:
        is_deeper = onward.parent == step.expansions[0].node
        move = "went deeper, to" if is_deeper else "nothing here can beat the bound, so it backed up to"
        parts.append(f"{move} {_words(trace, onward)}")
    sentence = "; ".join(parts) or "nothing is left that can beat the bound"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _exact_ending(trace: Trace) -> str:
    assert trace.finished is not None
    what = "this" if trace.best.text else "the empty text"
    if trace.finished.stop is Stop.PROVEN:
        return f"Proven after {len(trace.steps):,} nodes: {what} is the model's most probable output."
    return f"Not proven: the budget ran out after {len(trace.steps):,} nodes, with {what} the best so far."


def gap_text(gap: float) -> str:
    """How far one hypothesis's score is behind the best, as every view writes it."""
    return f"{gap:z.{3 if abs(gap) >= 0.001 else 5}f}".replace("-", "−")


def margin_text(value: float) -> str:
    return f"{value:.2f}" if value >= 0.1 else f"{value:.3f}" if value >= 0.001 else "less than 0.001"


def _token(trace: Trace, node: Node) -> str:
    label = word_label(node.piece, [each.piece for each in trace.path(node.parent)])
    return "a space" if label == "␣" else label if node.piece.kind == "end" else f"“{label}”"


def _words(trace: Trace, node: Node) -> str:
    """The last few words of a hypothesis."""
    text = " ".join(Branch(trace, node.id).text.split())
    tail = " ".join(text.split(" ")[-3:])[-30:]
    if not text:
        return "the empty text" if node.piece.kind == "end" else _token(trace, node)
    return f"“{'' if tail == text else '…'}{tail}”"
