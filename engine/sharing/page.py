"""Searches as a web page. Texts and numbers are HTML, and the figures are the window's own, as SVG."""

import math
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from beamscope.engine import languages
from beamscope.engine.analysis.differences import differences
from beamscope.engine.analysis.narration import percent
from beamscope.engine.analysis.settings import settings
from beamscope.engine.analysis.standings import standings
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Review, Span
from beamscope.engine.quality.review import review_branch
from beamscope.engine.quality.risk_scale import risk_label
from beamscope.engine.sharing.recipe import recipe
from beamscope.engine.storage.atomic import write_file
from beamscope.engine.text.spelling import word_label
from beamscope.engine.text.web_page import web_page
from beamscope.engine.trace import Trace, TraceEntry
from beamscope.engine.tracefile import Role

MOST_DRAWN = 100
"""Searches of one page that get figures, which are most of its size."""

_RIVALS, _FAINTEST_RIVAL = 3, math.log(0.001)
_ROLES = {Role.FIRST_LEG: "first leg", Role.DIRECT: "without the pivot", Role.BACK: "translated back"}
_LONGEST_TITLE = 80  # Characters.
# Every rule names the outermost element, so that none reaches into a notebook's own page.
_STYLE = """
.beamscope { font: 15px/1.5 system-ui, sans-serif; color: #1a2230; background: #fff; max-width: 66em;
  margin: auto; padding: 1em 1.5em; overflow-wrap: anywhere; }
.beamscope h2 { font-size: 1.15em; font-weight: 600; margin: 1.6em 0 .2em; }
.beamscope p { margin: .3em 0; } .beamscope small, .beamscope .note { color: #5f6b7d; font-size: .9em; }
.beamscope .text { display: block; font-size: 1.15em; white-space: pre-wrap; margin-bottom: .4em; }
.beamscope .flag { display: block; color: #b23612; }
.beamscope details { border-top: 1px solid #d5dae2; padding: .7em 0; }
.beamscope details[open] { padding-bottom: 2.5em; }
.beamscope summary { display: list-item; cursor: pointer; }
.beamscope table { border-collapse: collapse; margin: .5em 0; font-size: .95em; table-layout: auto; }
.beamscope th, .beamscope td { padding: .25em .6em; text-align: end; vertical-align: top; white-space: nowrap;
  border-bottom: 1px solid #d5dae2; font-variant-numeric: tabular-nums; background: #fff; }
.beamscope .wide { text-align: start; white-space: pre-wrap; width: 100%; }
.beamscope mark { color: inherit; background: #ece0f7; text-decoration: underline; }
.beamscope img { max-width: 100%; height: auto; }
.beamscope .tokens { display: flex; flex-wrap: wrap; gap: .5em .3em; margin: .6em 0; }
.beamscope .token { border: 1px solid #d5dae2; border-radius: 5px; padding: .15em .45em; }
.beamscope .token > * { display: flex; justify-content: space-between; gap: .7em; white-space: nowrap; }
.beamscope .token > b { margin: -.15em -.45em .1em; padding: .15em .45em; border-radius: 4px 4px 0 0; }
.beamscope .token small { font-size: .8em; }
.beamscope pre { background: #eef1f5; color: inherit; margin: .5em 0; padding: .7em; white-space: pre-wrap;
  font-size: .85em; }
"""


@dataclass(frozen=True)
class Drawings:
    """The figures of one search as SVG, by their titles, or why there are none."""

    figures: Mapping[str, bytes] = field(default_factory=dict)
    note: str = ""


Draw = Callable[[Trace], Drawings]


def write_page(path: Path, entries: Sequence[TraceEntry], draw: Draw) -> None:
    title = " ".join(entries[0].trace.source.split())
    title = title if len(title) <= _LONGEST_TITLE else f"{title[:_LONGEST_TITLE]}…"
    write_file(path, web_page(f"Beamscope: {title}", page_body(entries, draw)))


def page_body(entries: Sequence[TraceEntry], draw: Draw) -> str:
    """Several searches are listed by their sources and translations, and each unfolds."""
    numbers = {segment: n for n, segment in enumerate(dict.fromkeys(each.segment for each in entries), 1)}
    undrawn = Drawings(note=f"Only the first {MOST_DRAWN} searches of a page have figures.")
    parts = []
    for index, entry in enumerate(entries):
        trace = entry.trace
        work = "\n".join(_work(trace, draw(trace) if index < MOST_DRAWN else undrawn))
        if len(entries) == 1:
            parts.append(_texts(trace) + work)
        else:
            place = f"Segment {numbers[entry.segment]}", _ROLES.get(entry.role, "")
            parts.append(f"<details><summary>{_texts(trace, *place)}</summary>{work}</details>")
    if len(entries) > 1:
        parts.insert(0, _note(f"{len(entries):,} searches. Click one to see how it was translated."))
    return f'<div class="beamscope"><style>{_STYLE}</style>\n{"".join(parts)}</div>'


def _texts(trace: Trace, *place: str) -> str:
    """The source, the translation and what is known of its quality, in elements that a summary may hold."""
    started, review = trace.started, _review(trace)
    pair = " to ".join(map(languages.name, filter(None, (started.source_language, started.target_language))))
    risk = f"risk {risk_label(review.risk, review.is_calibrated)}" if review else ""
    about = " · ".join(filter(None, [*place, pair, trace.signature.model, risk]))
    if trace.finished:
        translation = f"<b>{escape(trace.best.text) or '(empty)'}</b>"
    else:
        translation = f"<i>The search was stopped after step {len(trace.steps)}.</i>"
    return (
        f"<small>{escape(about)}</small>"
        f'<span class="text" {_language(started.source_language)}>{escape(trace.source)}</span>'
        f'<span class="text" {_language(started.target_language)}>{translation}</span>'
    ) + "".join(f'<span class="flag">⚠ {escape(flag.message)}</span>' for flag in trace.flags)


def _review(trace: Trace) -> Review | None:
    """One that is not calibrated may be on an earlier version's scale, so it is made anew."""
    if trace.review and not trace.review.is_calibrated and trace.steps:
        return review_branch(Branch(trace, trace.best.node))[0]
    return trace.review


def _work(trace: Trace, drawings: Drawings) -> Iterator[str]:
    yield from _hypotheses(trace)
    for title, svg in drawings.figures.items():
        picture = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
        yield f'<h2>{escape(title)}</h2><img alt="Figure: {escape(title)}" src="{picture}">'
    if drawings.note:
        yield _note(drawings.note)
    yield from _tokens(trace)
    yield from _signature(trace)


def _hypotheses(trace: Trace) -> Iterator[str]:
    if not any(each.tokens for each in trace.hypotheses):
        return
    yield "<h2>Hypotheses</h2>"
    yield _note("The search ranks by score. log p is in nats. Marked words differ from the first hypothesis.")
    yield '<table><tr><th>#</th><th class="wide">Text</th><th>Score</th><th>log p</th><th>Tokens</th></tr>'
    for rank, each in enumerate(trace.hypotheses, 1):
        text = _marked(each.text, differences(each.text, trace.best.text)) if each.text else "(empty)"
        yield (
            f'<tr><td>{rank}</td><td class="wide" {_language(trace.started.target_language)}>{text}</td>'
            f"<td>{each.score:.3f}</td><td>{each.log_prob:.2f}</td><td>{len(each.tokens)}</td></tr>"
        )
    yield "</table>"


def _tokens(trace: Trace) -> Iterator[str]:
    """Those of the leading hypothesis. A trace of the result alone has no rivals."""
    boxes = []
    if leaders := standings(trace, len(trace.steps)):
        branch = Branch(trace, leaders[0].node.id)
        pieces = [node.piece for node in branch.nodes]
        for index, (node, expansion) in enumerate(zip(branch.nodes, branch.expansions, strict=True)):
            others = [each for each in expansion.candidates if each.piece.id != node.piece.id][:_RIVALS]
            rivals = [(word_label(each.piece, pieces[:index]), each.log_prob) for each in others]
            rivals = [(label, log_prob) for label, log_prob in rivals if log_prob >= _FAINTEST_RIVAL]
            boxes.append(_token(word_label(node.piece, pieces[:index]), node.log_prob, rivals))
    elif trace.finished:
        boxes = [_token(token.text, token.log_prob, []) for token in trace.best.tokens]
    if boxes:
        key = "Each token has the model’s own probability, and is the more orange the lower that is."
        if leaders:
            key += f" Below it are up to {_RIVALS} rivals with at least 0.1%. A dot continues a word."
        yield "<h2>Token probabilities</h2>"
        yield _note(key)
        yield f'<div class="tokens" {_language(trace.started.target_language)}>{"".join(boxes)}</div>'


def _token(label: str, log_prob: float, rivals: Sequence[tuple[str, float]]) -> str:
    def line(text: str, value: float) -> str:
        return f"<bdi>{escape(text)}</bdi> <bdi>{escape(percent(value))}</bdi>"

    doubt = 0.7 * (1 - math.exp(log_prob))
    chosen = f'<b style="background: rgba(240, 160, 0, {doubt:.2f})">{line(label, log_prob)}</b>'
    return f'<div class="token">{chosen}{"".join(f"<small>{line(*each)}</small>" for each in rivals)}</div>'


def _signature(trace: Trace) -> Iterator[str]:
    found = settings(trace) | {"Revision": trace.signature.revision}
    yield "<h2>Signature</h2>"
    yield _note(" · ".join(f"{label}: {value}" for label, value in found.items() if value))
    yield f"<p>To repeat the search in Python:</p><pre>{escape(recipe(trace))}</pre>"
    if trace.started.similar:
        yield _note(
            "Earlier translations from a memory guided this search. They are not in this page, "
            "and without them the result may differ."
        )


def _marked(text: str, spans: Sequence[Span]) -> str:
    """An empty span, where words are left out, gets a caret."""
    pieces, done = [], 0
    for start, end in spans:
        pieces += [escape(text[done:start]), f"<mark>{escape(text[start:end]) or '‸'}</mark>"]
        done = end
    return "".join(pieces) + escape(text[done:])


def _language(code: str) -> str:
    """The attributes for a text in a language. A prompt as typed has none."""
    if not code:
        return 'dir="auto"'
    return f'lang="{escape(code)}" dir="{"rtl" if languages.is_right_to_left(code) else "ltr"}"'


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'
