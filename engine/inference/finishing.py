"""From a search that is over to its result: hypotheses as text, with the best one's review and flags."""

from beamscope.engine.analysis.consensus import by_consensus
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Finished, Hypothesis, Started
from beamscope.engine.inference.restoring import Restorer
from beamscope.engine.quality.flags import writing_flags
from beamscope.engine.quality.review import review
from beamscope.engine.search.strategy import Path, Search
from beamscope.engine.text.gaps import Restored
from beamscope.engine.text.spelling import as_tokens, spell


def finish(
    search: Search, started: Started, restorer: Restorer, trained_length: int, seconds: float
) -> Finished:
    paths = search.finished[: search.decoding.n_best]
    if not paths:
        raise BeamscopeError(
            "The filters left no token to choose. Relax the bans, n-gram blocking or the shortest output."
        )
    restored = restorer.restored([node.piece for node in path.nodes()] for path in search.finished)
    hypotheses, utilities = tuple(hypothesis_of(path, started, restored) for path in paths), None
    if search.decoding.strategy == "mbr":
        hypotheses, utilities = by_consensus(hypotheses)
    best = next(path for path in paths if path.id == hypotheses[0].node)
    nodes = best.nodes()
    spans, log_probs = [token.span for token in hypotheses[0].tokens], [node.log_prob for node in nodes]
    pieces = [node.piece for node in nodes]
    evidence = Evidence(
        started, hypotheses[0].text, pieces, spans, log_probs, best.summaries(), hypotheses[1:]
    )
    judged, flags = review(
        evidence, writing_flags(started, nodes, trained_length, spell(pieces, started, restored))
    )
    return Finished(hypotheses, flags, search.stop, seconds, judged, utilities, restored)


def hypothesis_of(path: Path, started: Started, restored: Restored | None = None) -> Hypothesis:
    nodes = path.nodes()
    spelling = spell([node.piece for node in nodes], started, restored)
    return Hypothesis(spelling.text, path.log_prob, path.score, as_tokens(nodes, spelling), path.id)
