import random

import pytest

from beamscope.engine import Decoding
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.memory import Memory, Pair
from beamscope.engine.document.pretranslation import BATCH_SIZE, draft_route, next_batch, pretranslate
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.rows import rows_of
from beamscope.engine.document.terminology.glossary import Glossary, read_glossary
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.events import Flag
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.engine.text.tagged import numbers_in, plain

REFUSAL = Draft("", flags=(Flag("length-limit", "Too long."),))
MEMORY = [Pair("Good morning.", "Moin.")]


def document(text):
    return open_document(Source("a.md", text.encode(), "en", "de"))


def shout(order):
    """A model that writes in capitals, and refuses some segments."""
    return REFUSAL if "Refuse" in order.source else Draft(order.prefix + order.source.upper(), 0.5)


def fill(text, asked, glossary=(), decoding=None, **options):
    def translate(orders):
        asked.append(orders)
        return [(shout(order), ()) for order in orders]

    file = document(text)
    resources = Glossary(glossary), Memory(MEMORY), decoding or Decoding()
    return [row for row, _ in pretranslate([file], list(rows_of(file)), *resources, translate, **options)]


def test_a_repeat_is_asked_once_and_keeps_its_own_tags():
    asked = []
    rows = fill("Press *it* now. Good morning. Press *it* now. Refuse this.", asked)
    assert [plain(order.source) for order in asked[0]] == ["Press it now.", "Refuse this."]
    assert [row.origin for row in rows] == ["model", "memory", "model", ""]
    assert numbers_in(rows[0].target) != numbers_in(rows[2].target) == numbers_in(rows[2].source)
    assert (rows[3].state, rows[3].flags) == ("new", REFUSAL.flags)


def test_no_model_is_asked_if_the_memory_has_it_all():
    asked = []
    assert [row.target for row in fill("Good morning.", asked)] == ["Moin."]
    assert not asked


@pytest.mark.parametrize(("prefix_each", "second"), [(False, "Moin."), (True, "Na GOOD MORNING.")])
def test_a_prefix_outranks_the_memory(prefix_each, second):
    rows = fill("Good morning. Good morning.", [], decoding=Decoding(prefix="Na "), prefix_each=prefix_each)
    assert [row.target for row in rows] == ["Na GOOD MORNING.", second]


@pytest.mark.parametrize("seed", range(3))
def test_batch_by_batch_gives_the_same_rows_as_all_at_once(tmp_path, seed):
    draw = random.Random(seed)
    words = ["red", "*small*", "valve", "old", "**new**"]
    sentences = [f"The {' '.join(draw.choices(words, k=draw.randint(1, 4)))} leaks." for _ in range(70)]
    sentences += ["Good morning.", "Refuse this."] * 2
    draw.shuffle(sentences)
    text, terms = " ".join(sentences), tmp_path / "terms.csv"
    terms.write_text("en,de\nvalve,Ventil\n")
    glossary, _ = read_glossary(terms, "en", "de")
    bench = Workbench(
        DocumentProject.create(tmp_path / "a.beamproject", [ClientFile(document(text), tmp_path / "a.md")])
    )
    bench.set_resource("glossary", "terms", glossary)
    bench.set_resource("memory", "old", MEMORY)
    bench.fill_from_memory()
    while batch := next_batch(bench.rows):
        assert len(batch) <= BATCH_SIZE
        assert next(row for row in bench.rows if row.state == "new" and not row.flags) in batch
        bench.take([(row, shout(bench.order(row))) for row in batch], "model")
    bench.project.close()
    assert bench.rows == fill(text, [], glossary)
    assert {flag.kind for row in bench.rows for flag in row.flags} == {"term", "length-limit"}


def test_terms_bind_the_second_leg_and_a_refusal_ends_at_the_first():
    asked = []

    def leg(decoding, orders):
        asked.append((decoding.ban, [(order.source, order.require) for order in orders]))
        return ((shout(order), ()) for order in orders)

    orders = [Order("Refuse."), Order("Go.", require=("los",))]
    drafts = [draft for draft, _ in draft_route([leg, leg], orders, Decoding(ban=("nie",)))]
    assert asked == [((), [("Refuse.", ()), ("Go.", ())]), (("nie",), [("GO.", ("los",))])]
    assert drafts == [REFUSAL, Draft("GO.", 0.75)]
