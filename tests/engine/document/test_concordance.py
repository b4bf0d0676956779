import random

import pytest

from beamscope.engine.document.concordance import MOST_HITS, concordance
from beamscope.engine.document.memory import Pair
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.events import Word
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from tests.engine.formats.written import typed


@pytest.fixture
def bench(tmp_path):
    document = open_document(Source("job.txt", b"A red door. The red door. No red door yet.", "en", "de"))
    project = DocumentProject.create(tmp_path / "job.beamproject", [ClientFile(document, tmp_path)])
    yield Workbench(project)
    project.close()


def marked(hit, spans):
    return [
        [text[slice(*span)] for span in own]
        for text, own in zip((hit.source, hit.target), spans, strict=True)
    ]


def test_the_order_of_hits(bench):
    bench.edit(bench.rows[0], "Entwurf.")
    bench.edit(bench.rows[1], "Fertig.", "confirmed")
    memory = [
        ("Red doors", "Teil"),
        ("RED  [1:door:1]", "Alt"),
        ("red door", "Neu"),
        ("The red door.", "Fertig."),
    ]
    bench.set_resource("memory", "m", [Pair(typed(source), target) for source, target in memory])
    hits, total = concordance(bench, " Red door")
    assert ([hit.target for hit in hits], total) == (["Fertig.", "Entwurf.", "Neu", "Alt", "Teil"], 5)
    assert [hit.key for hit in hits[:3]] == [bench.rows[1].key, bench.rows[0].key, None]
    assert marked(hits[3], hits[3].found) == [["RED  door"], []]
    bench.set_resource("memory", "m", [Pair("x", "L’Stra\u0308ße (1)")])
    (hit,), _ = concordance(bench, "l'strässe (")
    assert marked(hit, hit.found) == [[], ["L’Stra\u0308ße ("]]
    assert concordance(bench, " ") == ([], 0)


def test_it_finds_what_a_plain_scan_finds(bench):
    draw = random.Random(0)

    def text(count):
        return " ".join(draw.choices(["ab", "Ab", "abc", "ü", "c.", "*"], k=count))

    pairs = [Pair(text(5), text(5)) for _ in range(200)]
    bench.set_resource("memory", "m", pairs)
    for phrase in (text(draw.randint(1, 3)) for _ in range(30)):
        expected = {pair for pair in pairs if any(phrase.lower() in side.lower() for side in pair)}
        hits, total = concordance(bench, phrase)
        assert (total, len(hits)) == (len(expected), min(len(expected), MOST_HITS))
        for hit in hits:
            assert (hit.source, hit.target) in expected
            assert {each.lower() for side in marked(hit, hit.found) for each in side} == {phrase.lower()}


@pytest.mark.parametrize(
    ("phrase", "counterpart"),
    [("red door", [[], ["porte rouge"]]), ("rouge", [["red"], []]), ("La", [[], []])],
)
def test_the_counterpart_follows_the_links_either_way(bench, phrase, counterpart):
    bench.set_resource("memory", "m", [Pair("My red door.", "La porte rouge.")])
    links = {(0, 2): (), (3, 8): ((7, 11),), (9, 14): ((3, 6),), (14, 15): ((7, 11),)}
    (hit,), _ = concordance(bench, phrase)
    linked = hit.linked([Word("", span, 0.0, 0.0, sources) for span, sources in links.items()])
    assert marked(hit, linked.counterpart) == counterpart
