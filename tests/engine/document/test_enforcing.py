import pytest

from beamscope.engine import Decoding
from beamscope.engine.document.drafting import check, draft_all
from beamscope.engine.document.drafts import Order
from beamscope.engine.document.terminology.glossary import Entry, Glossary
from beamscope.engine.inference import job as jobs
from beamscope.engine.text.tagged import Code, plain
from beamscope.engine.translator import job_for
from tests.markup import markup, tagged

WORDS = {
    "invoice": "Faktura",
    "battery": "Akkumulator",
    "customer": "Auftraggeber",
    "door": "Pforte",
    "house": "Haus",
}
TERMS = Glossary(Entry(word, (term,), languages=("en", "de")) for word, term in WORDS.items())
CODES = {1: Code("{name}", is_word=True), 2: Code("bold")}
TWICE = "The customer pays, and then the customer receives the goods."


@pytest.fixture
def job(t5):
    return job_for(t5, "en", "de")


def order(source, prefix=""):
    return Order(tagged(source), CODES, TERMS.required(plain(tagged(source))), prefix)


def drafted(job, source, prefix=""):
    return next(draft_all(job, [order(source, prefix)]))[0]


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        ("The customer checks the battery and pays the invoice.", "zahlt die Faktura."),
        (TWICE, "Der Auftraggeber zahlt, und dann erhält der Auftraggeber die Ware."),
        ("Read the manual and open the door.", "öffnen Sie die Pforte."),
        ("THE CUSTOMER PAYS THE INVOICE.", "ZAHLT DIE FAKTURA."),
        ("<1/> pays the <2>invoice</2> of the customer.", "die <2>Faktura</2> des Auftraggebers."),
        ("The houses are old.", "Die Häuser sind alt."),
    ],
)
def test_terms_stand_in_place_of_their_source_words(job, source, ending):
    draft = drafted(job, source)
    assert markup(draft.target).endswith(ending)
    assert [*draft.flags, *TERMS.flags(plain(tagged(source)), plain(draft.target), draft.words)] == []
    assert sum(word.origin == "term" for word in draft.words) == len(TERMS.find(plain(tagged(source))))


def test_a_model_without_links_places_terms_too(job):
    job.calibration = None
    assert drafted(job, TWICE).target.count("Auftraggeber") == 2


def test_a_model_that_cannot_read_a_term_must_write_it_each_time(job, monkeypatch):
    monkeypatch.setattr(jobs, "substitutes", lambda *_: ())
    assert drafted(job, TWICE).target.count("Auftraggeber") == 2


def test_a_term_that_the_beginning_has_translated_is_not_forced_in_later(job):
    assert (
        drafted(job, "The customer pays the invoice.", "Der Kunde ").target == "Der Kunde zahlt die Faktura."
    )


def test_a_check_marks_terms_and_its_links_show_a_misplaced_one(job):
    source, target = "The customer pays the invoice.", "Der Auftraggeber Faktura zahlt die Rechnung."
    [flag] = TERMS.flags(source, target, check(job, order(source), target).words)
    assert "“Rechnung”" in flag.message
    words = check(job, order(source), "Der Auftraggeber zahlt die Faktura.").words
    assert [(w.text, w.risk) for w in words if w.origin == "term"] == [("Auftraggeber", 0), ("Faktura", 0)]


def test_a_single_search_takes_a_glossarys_terms(t5):
    trace = t5.translate(TWICE, target="de", decoding=Decoding(require=TERMS.required(TWICE)))
    assert (trace.source, trace.best.text.count("Auftraggeber"), trace.flags) == (TWICE, 2, ())
    linked = [
        TWICE[slice(*span)] for w in trace.review.words if w.text == "Auftraggeber" for span in w.sources
    ]
    assert linked == ["customer", "customer"]


def test_a_required_term_in_capitals_is_not_flagged(t5):
    trace = t5.translate("THE HOUSE IS OLD.", target="de", decoding=Decoding(require=("Gebäude",)))
    assert ("GEBÄUDE" in trace.best.text, trace.flags) == (True, ())
