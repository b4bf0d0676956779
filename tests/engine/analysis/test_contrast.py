"""Differences between hypotheses, their first tokens, and the elision of what is shared."""

from itertools import count, pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import Decoding
from beamscope.engine.analysis.contrast import Wording, contrast
from beamscope.engine.analysis.excerpt import excerpt
from beamscope.engine.analysis.standings import standings
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Fate, Node, Piece
from beamscope.engine.text.spelling import _joined

VOCABULARY = [
    " a",
    "a",
    " ab",
    "b",
    " b",
    " ",
    ",",
    " ,",
    '",',
    '"',
    "'",
    "’",
    " 渡",
    "轮",
    " שלום",
    "😀",
    "\n",
]
paths = st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=12)
quick = settings(max_examples=400, derandomize=True, deadline=None)


def wordings(*token_lists):
    """Finished hypotheses of one tree: paths with the same beginning share its nodes."""
    nodes, pieces, ids, made = {}, {}, count(1), []
    for tokens in token_lists:
        path = []
        for token in (*tokens, None):
            piece = Piece(len(pieces), token.encode()) if token else Piece(len(pieces), b"</s>", "end")
            piece, parent = pieces.setdefault(token, piece), path[-1].id if path else 0
            node = Node(next(ids), parent, len(path) + 1, piece, 0, 0, 0, 0, Fate.KEPT)
            path.append(nodes.setdefault((parent, token), node))
        text, spans, _ = _joined([node.piece for node in path], [])
        made.append(Wording(SimpleNamespace(nodes=path, text=text, spelling=SimpleNamespace(spans=spans))))
    return made


def check(own, other):
    found = contrast(own, other)
    assert bool(found) == (own.nodes != other.nodes)
    rebuilt = own.text
    for each in reversed(found):
        start, end = each.own.span
        rebuilt = rebuilt[:start] + other.text[slice(*each.other.span)] + rebuilt[end:]
        assert each.note or own.text[start:end] != other.text[slice(*each.other.span)]
        assert each.own.node in {node.id for node in own.nodes} - {node.id for node in other.nodes}
    assert "".join(rebuilt.split()) == "".join(other.text.split())
    for side in ("own", "other"):
        assert all(a[1] <= b[0] for a, b in pairwise(getattr(each, side).span for each in found))
    if found:
        fork = next((a.id, b.id) for a, b in zip(own.nodes, other.nodes, strict=False) if a.id != b.id)
        assert (found[0].own.node, found[0].other.node) == fork


@quick
@given(paths, paths, paths, paths)
def test_the_differences_turn_one_into_the_other_and_begin_at_the_fork(start, first, second, end):
    check(*wordings(first, second))
    check(*wordings(start + first + end, start + second + end))


def test_so_do_those_of_a_real_search(t5):
    text = "The council, which met on Monday, has not yet decided whether the old bridge will be rebuilt."
    trace = t5.translate(text, target="de", decoding=Decoding(beams=6))
    for cursor in range(1, len(trace.steps) + 1):
        best, *others = (Wording(Branch(trace, each.node.id)) for each in standings(trace, cursor))
        for own in others:
            check(own, best)


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        ("x| Kirch|straße| y| b", "x| Kirch|strasse| y| a", [("Kirchstraße", "straße", ""), ("b", " b", "")]),
        ("a| x| y| z", "b| x| nicht| y| z", [("a", "a", ""), ("", " y", "")]),
        ("AM|将|会|提", "AM|他|会|提", [("将", "将", "")]),
        ("l|’|eau", "l|'|eau", [("’", "’", "curly apostrophe, not straight apostrophe")]),
        ("l|'| eau", "l|'|eau", [(" ", " eau", "")]),
        ("Oui|!", "Oui| !", [("", "!", "without the space")]),
        ("so| dass", "so|,| dass", [("", " dass", "without “,”")]),
        ("Die| Fäh|re", "Die| Fähre", [("Fähre", " Fäh", "other tokens: ▁Fäh|re, not ▁Fähre")]),
    ],
)
def test_each_difference_has_its_text_its_first_token_and_a_note_if_it_is_slight(own, other, expected):
    own, other = wordings(own.split("|"), other.split("|"))
    tokens = {node.id: node.piece.data.decode() for node in own.nodes}
    found = [(own.text[slice(*d.own.span)], tokens[d.own.node], d.note) for d in contrast(own, other)]
    assert found == expected


@quick
@given(
    st.text("ab ,渡ש", max_size=80),
    st.lists(st.integers(0, 80), max_size=8),
    st.sampled_from([1, 2, 4, None]),
)
def test_an_excerpt_covers_the_text_and_elides_no_mark_or_neighbour(text, edges, context):
    edges = sorted(min(edge, len(text)) for edge in edges)
    marks = list(zip(edges[::2], edges[1::2], strict=False))
    parts = excerpt(text, marks, context)
    assert "".join(text[slice(*part.span)] for part in parts) == text
    assert [(part.mark, part.span) for part in parts if part.kind == "marked"] == list(enumerate(marks))
    for start, end in (part.span for part in parts if part.kind == "elided"):
        assert context is not None
        assert all(text[b:start].strip() or text[end:a].strip() for a, b in marks)


@pytest.mark.parametrize(
    ("text", "mark", "expected"),
    [
        ("Am Montag kam die alte Fähre, wie immer, viel zu spät.", (18, 22), "… kam die alte Fähre, wie …"),
        (
            "星期一早上那艘很旧很旧的小小的老渡轮又一次像往常一样迟到了很久很久很久",
            (15, 18),
            "…很旧的小小的老渡轮又一次像往常…",
        ),
    ],
)
def test_two_words_of_context(text, mark, expected):
    shown = "".join("…" if p.kind == "elided" else text[slice(*p.span)] for p in excerpt(text, [mark], 2))
    assert shown == expected
