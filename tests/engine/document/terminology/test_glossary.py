import csv
import io
import random
from xml.sax.saxutils import escape

import msgspec
import pytest

from beamscope.engine.decoding import Decoding
from beamscope.engine.document.terminology.glossary import Entry, Glossary, cleaned, read_glossary
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.text.occurrences import occurrences
from beamscope.engine.text.terms import Term

TBX_2 = """<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd"><martif><text><body>
<termEntry><descripGrp><descrip type="definition">It stores
   files.</descrip></descripGrp>
 <langSet xml:lang="EN-us"><tig><term>hard <hi>drive</hi></term></tig><tig><term>HDD</term></tig></langSet>
 <langSet lang="de">
  <tig><term>Laufwerk</term><note>Not obsolete.</note></tig>
  <ntig><termGrp><term>Harddisk</term>
   <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termGrp></ntig>
  <tig><term>Festplatte</term><termNote type="normativeAuthorization">preferredTerm</termNote></tig>
 </langSet></termEntry>
<termEntry><langSet xml:lang="fr"><tig><term>souris</term></tig></langSet></termEntry>
</body></text></martif>"""
TBX_3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:m="http://www.tbxinfo.net/ns/min" style="dct">
<text><body><conceptEntry><langSec xml:lang="en"><termSec><term>mouse</term></termSec></langSec>
 <langSec xml:lang="de"><termSec><term>Maus</term></termSec>
  <termSec><term>Mouse</term><m:administrativeStatus>supersededTerm-admn-sts</m:administrativeStatus></termSec>
 </langSec></conceptEntry></body></text></tbx>"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="terms.csv", pair=("en", "de"), saved="utf-8", encoding=None):
        (tmp_path / name).write_bytes(text.encode(saved))
        return read_glossary(tmp_path / name, *pair, encoding)

    return read


def glossary(terms, pair=("en", "de")):
    return Glossary(
        Entry(source, tuple(targets.split("|")), languages=pair) for source, targets in terms.items()
    )


@pytest.mark.parametrize("saved", ["utf-8", "utf-16"])
def test_tbx_2_gives_synonyms_with_the_preferred_first_and_forbids_the_deprecated(read, saved):
    entries, notes = read(TBX_2, "terms.tbx", saved=saved)
    rest = ("Festplatte", "Laufwerk"), ("Harddisk",), "It stores files. Not obsolete.", ("en", "de")
    assert entries == [Entry("hard drive", *rest), Entry("HDD", *rest)]
    assert notes == ["Left out of terms.tbx: 1 entry without both languages."]
    assert msgspec.json.decode(msgspec.json.encode(entries), type=list[Entry]) == entries


def test_tbx_3(read):
    assert read(TBX_3, "terms.tbx") == ([Entry("mouse", ("Maus",), ("Mouse",), "", ("en", "de"))], [])


@pytest.mark.parametrize(
    "text",
    [
        "key,Schlüssel\ndoor,Tür\n",
        "en;de\r\nkey;Schlüssel\r\ndoor;Tür\r\n",
        "\ufeffGerman\tEnglish\nSchlüssel\tkey\nTür\tdoor\n",
        "ID,Deutsch,French,Englisch\n1,Schlüssel,clé,key\n2,Tür,porte,door\n",
        "Our terms\n\nTerm (de-DE),English (US),Source\nSchlüssel,key,a book\nTür,door,\n",
        "Target,Source\n Schlüssel , key\nTu\u0308r,door\n",
        "Begriff;German\nkey;Schlüssel\ndoor;Tür\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    assert [(e.source, e.targets) for e in read(text)[0]] == [("key", ("Schlüssel",)), ("door", ("Tür",))]


@pytest.mark.parametrize("first", ["note", "no", "car", "de-icer", "source"])
def test_a_first_term_is_not_taken_for_a_heading(read, first):
    entries, notes = read(f"{first},Wort\ndoor,Tür\n")
    assert [entry.source for entry in entries] == [first, "door"]
    assert "column 1 is read as English and column 2 is read as German" in notes[0]


def test_a_table_gives_synonyms_forbidden_terms_and_notes(read):
    entries, notes = read(
        "en,de,Do not use,Status,Comment,Owner\napp,App|Anwendung,Applikation,,Short,Sales\n"
        f"app,Programm,,deprecated,,\nlonely,,,,,\n{'x' * 200},lang,,,,\n"
    )
    (hit,) = Glossary(entries).find("app")
    assert hit.entry == Entry("app", ("App", "Anwendung"), ("Applikation", "Programm"), "Short", ("en", "de"))
    assert all(part in " ".join(notes) for part in ("“Owner”", "1 entry without", "1 term of 200"))


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (
            "English,French,Owner\nkey,clé,us\n",
            "a.csv",
            "in both English and German. It has English and French.",
        ),
        (TBX_3.replace('"de"', '"it"'), "a.tbx", "It has English and Italian."),
        ("key\ndoor\n", "a.csv", "one column"),
        ("", "a.csv", "empty"),
        ("en;de\ncat;#N/A\n", "a.csv", "No term in a.csv has a translation.*“#N/A”"),
        (TBX_2[:-9], "a.tbx", "not well-formed"),
        ("<tmx/>", "a.tbx", "not a TBX"),
        ('<!DOCTYPE tbx [<!ENTITY a "b">]><tbx>&a;</tbx>', "a.tbx", "never expanded"),
        ("PK", "a.xlsx", "must be TBX, CSV or TSV"),
    ],
)
def test_refusals_name_the_cause(read, text, name, cause):
    with pytest.raises(BeamscopeError, match=cause):
        read(text, name)


def test_a_code_page_must_be_named(read):
    with pytest.raises(BeamscopeError, match="not UTF-8"):
        read("door;Tür", saved="cp1252")
    assert read("door;Tür", saved="cp1252", encoding="cp1252")[0][0].targets == ("Tür",)


@pytest.mark.parametrize(
    ("language", "terms", "text", "found"),
    [
        (
            "en",
            "drive,hard drive,drive bay door",
            "Hard drives, a hard drive bay door",
            "Hard drives,drive bay door",
        ),
        (
            "en",
            "car,battery,box,plan",
            "A card, a plane, cares, batteries and the box's lid",
            "batteries,box",
        ),
        ("en", "IT,us,March,Pa", "It is in the US, pa, on the march of IT.", "IT"),
        (
            "en",
            "Ferry,User Manual,Vitamin A",
            "ferries, a user manual, a vitamin a day",
            "ferries,user manual",
        ),
        ("de", "Weg,Externe Platte", "Die externe Platte ist weg.", "externe Platte"),
        (
            "en",
            "C++,user’s guide,hard drive",
            "C, C++, the user's\u00a0guide, a hard-drive",
            "C++,user's\u00a0guide,hard-drive",
        ),
        (
            "de",
            "Stuhl,externe Platte",
            "Stühle mit externen Platten im Stuhlkreis",
            "Stühle,externen Platten",
        ),
        ("ru", "красная кнопка", "Нажмите красную кнопку.", "красную кнопку"),
        ("zh", "硬盘,硬盘驱动器,USB", "请把USB硬盘驱动器和硬盘取出", "USB,硬盘驱动器,硬盘"),
    ],
)
def test_finding(language, terms, text, found):
    hits = glossary(dict.fromkeys(terms.split(","), "x"), (language, "fr")).find(text)
    assert [text[slice(*hit.span)] for hit in hits] == found.split(",")


def test_hits_agree_with_the_decoders_own_matching():
    draw = random.Random(0)
    for _ in range(200):
        words = ["".join(draw.choices("abc", k=draw.randint(1, 3))) for _ in range(12)]
        terms = {" ".join(draw.choices(words, k=draw.randint(1, 2))): "x" for _ in range(8)}
        text = " ".join(draw.choices(words, k=15))
        hits = glossary(terms).find(text)
        covered = [position for hit in hits for position in range(*hit.span)]
        assert covered == sorted(set(covered))
        assert all(text[slice(*hit.span)] == hit.entry.source for hit in hits)
        assert all(set(range(*span)) & set(covered) for term in terms for span in Term(term).spans(text))


def test_required_terms_name_their_source_and_fit_the_decoder():
    french = glossary({"hard drive": "disque dur|disque", "C++": "C++"}, ("en", "fr"))
    assert french.required("A hard drive for C++") == ("hard drive => disque dur", "C++ => C++")
    assert french.required("Two hard drives") == ("hard drive => disque dur",)
    assert french.required("Hard drive:") == ("hard drive => Disque dur",)
    many = {f"a{n}": f"b{n}" for n in range(40)}
    assert len(Decoding(require=glossary(many).required(" ".join(many))).require) == 32
    assert len(glossary(many).flags(" ".join(many), "nothing")) == 40


@pytest.mark.parametrize(
    ("language", "term", "text", "is_there"),
    [
        ("de", "Festplatte", "Die Festplatten", True),
        ("de", "Platte", "Das Festplattenlaufwerk", True),
        ("de", "Stuhl|Sessel", "Ein Sessel", True),
        ("de", "Stuhl", "Zwei Stühle", True),
        ("de", "Tor", "Eine Motorhaubenfarbe", False),
        ("fr", "disque dur", "Disques durs", True),
        ("fr", "journal", "Les journaux", True),
        ("fr", "port", "Un rapport", False),
        ("fr", "disque dur", "Un disque", False),
        ("ja", "ディスク", "ハードディスクを", True),
    ],
)
def test_a_missing_term_is_flagged_in_the_source(language, term, text, is_there):
    flags = glossary({"thing": term}, ("en", language)).flags("A thing", text)
    assert [(flag.kind, flag.source_spans) for flag in flags] == [("term", ((2, 7),))] * (not is_there)


def test_a_forbidden_term_is_flagged_unless_it_is_part_of_an_accepted_one():
    terms = Glossary([Entry("drive", ("externe Platte",), ("Platte",), languages=("en", "de"))])
    (flag,) = terms.flags("The drives", "Die Platten")
    assert (flag.source_spans, flag.target_spans) == (((4, 10),), ((4, 11),))
    assert flag.message == "The glossary forbids “Platte” for “drive”. Use “externe Platte”."
    assert terms.flags("The drives", "Die externen Platten") == terms.flags("A plate", "Eine Platte") == []


@pytest.mark.parametrize(
    ("name", "pair", "entry"),
    [
        ("ibm_tbx", ("en", "fr"), "navigation trail"),
        ("maryland", ("fr", "it"), "copiste"),
        ("medtronic_TBX", ("en", "da"), "patient identifier"),
        ("oracle_TBX", ("en", "pt"), "Provincial Reporting Establishment"),
        ("sampleTBXfile", ("en", "hu"), "alpha smoothing factor"),
        ("test01", ("hu", "en"), "Alfa simítási tényező"),
        ("test02_win1254", ("en", "tr"), "term with: éá and İı"),
    ],
)
def test_other_tools_files(data, name, pair, entry):
    entries, _ = read_glossary(data / "formats" / "tbx" / f"{name}.tbx", *pair)
    assert entries[0].source == entry
    assert all(Glossary(entries).find(each.source) for each in entries)


@pytest.mark.parametrize(
    ("language", "accepted", "forbidden", "stopped", "allowed"),
    [
        ("de", "Auto", "Karre", ["Die Karre.", "Zwei Karren"], ["Ein Karree", "Autos"]),
        ("de", "Gebäude", "Haus", ["Häuser", "im Hause"], ["Haushalt"]),
        ("fr", "Voiture", "Bagnole", ["une bagnole"], ["une voiture"]),
        ("fr", "voiture", "bagnole", ["Bagnoles à vendre", "une bagnole"], ["une voiture"]),
        ("ru", "автомобиль", "тачка", ["на тачке"], ["автомобиль"]),
        ("de", "kleiner Wagen", "Wagen", [], ["ein kleiner Wagen", "des kleinen Wagens"]),
        ("de", "Wagen", "Wage", ["die Wage"], ["der Wagen"]),
    ],
)
def test_bans_cover_a_forbidden_terms_forms_and_spare_the_accepted(
    language, accepted, forbidden, stopped, allowed
):
    terms = Glossary([Entry("car", (accepted,), (forbidden,), languages=("en", language))])
    banned = [Term(term) for term in Decoding(ban=terms.banned("Two cars")).ban]
    assert [text for text in stopped + allowed if any(term.is_in(text) for term in banned)] == stopped
    assert terms.banned("A cart") == ()


def terms_of(entries):
    """Each source with its accepted and its forbidden translations."""
    return {entry.source: (list(entry.targets), list(entry.forbidden)) for entry in entries}


def saved_as(kind, rows):
    """Rows of an English term, a German one and a status, as the text of a file."""
    if kind == "tbx":
        entry = (
            '<termEntry><langSet lang="en"><tig><term>{}</term></tig></langSet><langSet lang="de"><tig>'
            '<term>{}</term><termNote type="administrativeStatus">{}</termNote></tig></langSet></termEntry>'
        )
        return "<martif>{}</martif>".format("".join(entry.format(*map(escape, row)) for row in rows))
    text = io.StringIO()
    csv.writer(text, delimiter="," if kind == "csv" else "\t").writerows([("en", "de", "Status"), *rows])
    return text.getvalue()


KINDS = pytest.mark.parametrize("kind", ["csv", "tsv", "tbx"])
BANNING = (
    "prohibited|not approved|Avoid|NOT_ALLOWED|Don’t use|to be avoided|not to be used|notRecommended|"
    "non-term|deprecatedTerm-admn-sts|Obsolete (use Auto)|rejected by Legal|no longer valid|verboten|"
    "nicht freigegeben|nicht verwenden|"
    "zu vermeiden|à éviter|ne pas utiliser|Déconseillé|no aprobado|vietato|запрещён|使用禁止"
)
APPROVING = (
    "|approved|Approved 2024-01-05|approved by client|preferredTerm-admn-sts|admitted|OK|yes|final|"
    "freigegeben|Vorzugsbenennung|validé|aprobado|standardizedTerm"
)
UNCLEAR = "draft|not yet approved|to be approved|approved?|not reviewed|not forbidden|amber|3|x"


@KINDS
def test_statuses_ban_enforce_or_are_named(read, kind):
    for statuses, expected in ((BANNING, ([], ["Karre"])), (APPROVING, (["Karre"], []))):
        rows = [(f"car{number}", "Karre", status) for number, status in enumerate(statuses.split("|"))]
        entries, notes = read(saved_as(kind, rows), f"a.{kind}")
        assert (terms_of(entries), notes) == ({row[0]: expected for row in rows}, [])
    for status in UNCLEAR.split("|"):
        entries, notes = read(saved_as(kind, [("car", "Karre", status), ("door", "Tür", "")]), f"a.{kind}")
        assert terms_of(entries) == {"door": (["Tür"], [])}
        assert f"“{status}”" in notes[0]


@KINDS
def test_a_preferred_term_is_enforced_wherever_its_row_stands(read, kind):
    rows = [("car", "Wagen", "admitted"), ("Car", "Karre", "avoid"), ("car", "Auto", "preferred")]
    terms = Glossary(read(saved_as(kind, rows), f"a.{kind}")[0])
    assert terms.required("A car") == ("car => Auto",)
    assert "Karre" in terms.banned("A car")
    assert [len(terms.flags("A car", text)) for text in ("Ein Wagen", "Eine Karre")] == [0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "en;de;Approved?\ncar;Karre;no\ncar;Auto;yes",
        "en;de;Freigegeben\ncar;Karre;FALSCH\ncar;Auto;WAHR",
        "en;de;Prohibited\ncar;Karre;x\ncar;Auto;",
        "en;de;Verboten\ncar;Karre;ja\ncar;Auto;nein",
        "en;de;Usage\ncar;Karre;Do not use\ncar;Auto;Do not use Karre",
        "en;de;Ampel\ncar;Karre;verboten\ncar;Auto;erlaubt",
        "car;Karre;prohibited\ncar;Auto;approved",
        "de;en;Status\nKarre;car;prohibited\nAuto;car;approved",
        "en;Status;de;Status\ncar;approved;Karre;avoid\ncar;deprecated;Auto;approved",
        "Status;en;Status;de\napproved;car;avoid;Karre\ndeprecated;car;approved;Auto",
        "en;de;Status;de;Status;fr;Status\ncar;Karre;avoid;Auto;ok;bagnole;avoid",
        "en;de-DE;Status (de);Status (en)\ncar;Karre;avoid;ok\ncar;Auto;ok;avoid",
        "Source;Target;Source status;Target status\ncar;Karre;ok;avoid\ncar;Auto;avoid;ok",
        "en;de;Forbidden (en);Forbidden (de)\ncar;Auto;motorcar;Karre",
        "English;Preferred German;Avoid\ncar;Auto;Karre",
        "en;de\ncar;Auto, Karre (veraltet)",
    ],
)
def test_the_ways_in_which_a_table_bans_a_term(read, text):
    (hit,) = Glossary(read(text)[0]).find("car")
    assert (hit.entry.targets, hit.entry.forbidden) == (("Auto",), ("Karre",))


def test_a_term_without_the_tick_that_others_have_is_not_enforced(read):
    entries, notes = read("en;de;Approved\ncar;Karre;\ndoor;Tür;x")
    assert terms_of(entries) == {"door": (["Tür"], [])}
    assert "“Approved: blank”" in notes[0]


def test_a_glossary_that_is_used_backwards_does_not_ban_the_right_translation(read):
    entries, _ = read("en;de;Status\ncar;Karre;prohibited\ncar;Auto;approved", pair=("de", "en"))
    assert terms_of(entries) == {"Karre": (["car"], []), "Auto": (["car"], [])}


@KINDS
def test_a_mark_for_no_term_is_left_out_and_named(read, kind):
    marks = (
        "n/a|N.A.|#N/A|#NV|#REF!|#¿NOMBRE?|#DIV/0!|Err:502|-|—|???|TBD|(tbc)|TODO|NULL|none|0|k. A.|entfällt"
    )
    for mark in [*marks.split("|"), "=VLOOKUP(A2,B:C,2)"]:
        entries, notes = read(saved_as(kind, [("cat", mark, ""), ("door", "Tür", "")]), f"a.{kind}")
        assert terms_of(entries) == {"door": (["Tür"], [])}
        assert f"“{mark}”" in notes[0]


CELLS = [
    ("ferry", "Fähre, Fährschiff", {"ferry": ["Fähre", "Fährschiff"]}),
    ("ferry", "Fähre / Schiff", {"ferry": ["Fähre", "Schiff"]}),
    ("ferry", "Fähre/Schiff", {"ferry": ["Fähre", "Schiff"]}),
    ("ferry", "Fähre (f), Schiff (n)", {"ferry": ["Fähre", "Schiff"]}),
    ("ferry (noun)", "Fähre, die", {"ferry": ["Fähre"]}),
    ("ferry", "Fähre, TBD", {"ferry": ["Fähre"]}),
    ("car, automobile", "Auto", {"car": ["Auto"], "automobile": ["Auto"]}),
    ("ferry, ferryboat", "Fähre, Boot", {"ferry": ["Fähre", "Boot"], "ferryboat": ["Fähre", "Boot"]}),
    ("Acme Cloud", "do not translate", {"Acme Cloud": ["Acme Cloud"]}),
    ("cloud", "DNT", {"cloud": ["cloud"]}),
    *(
        (source, target, {source: [target]})
        for source, target in [
            ("bottle", "1,5-Liter-Flasche"),
            ("health, safety and environment", "Gesundheit, Sicherheit und Umwelt"),
            ("HSE", "Gesundheit, Sicherheit und Umwelt"),
            ("ready, steady, go", "Achtung, fertig, los"),
            ("Acme", "Acme, Inc."),
            ("click to continue", "klicken, um fortzufahren"),
            ("zinc screw", "Schraube, verzinkt"),
            ("data subject", "Person, die betroffen ist"),
            ("fruit", "Obst (Äpfel, Birnen)"),
            ("speed", "km/h"),
            ("on / off", "Ein / Aus"),
            ("N/A", "k. A."),
            ("NULL", "NULL"),
            ("zero", "null"),
            ("sodium", "Na"),
            ("percent", "%"),
            ("hashtag", "#MeToo"),
            ("do not translate", "nicht übersetzen"),
        ]
    ),
]


@KINDS
def test_synonyms_are_parted_and_terms_stay_whole(read, kind):
    for source, target, expected in CELLS:
        entries, _ = read(saved_as(kind, [(source, target, "")]), f"a.{kind}")
        assert {entry.source: list(entry.targets) for entry in entries} == expected
        assert cleaned(entries) == (entries, [])


def test_stored_entries_are_cleaned_as_a_file_is():
    for source, target, expected in CELLS:
        entries, _ = cleaned([Entry(source, (target,), languages=("en", "de"))])
        assert {entry.source: list(entry.targets) for entry in entries} == expected
    entries, notes = cleaned([Entry("cat", ("#N/A",)), kept := Entry("door", ("Tür",), ("Tor",), "A note")])
    assert entries == [kept]
    assert "“#N/A”" in notes[0]


@pytest.mark.parametrize(
    "text",
    ["en;de;Status\nAcme;;do not translate", "en;de;DNT\nAcme;;yes", "en;de;Note\nAcme;-;Do not translate."],
)
def test_a_term_that_is_not_to_be_translated_is_required_as_it_is(read, text):
    assert Glossary(read(text)[0]).required("Ask Acme.") == ("Acme => Acme",)


@pytest.mark.parametrize(
    ("pair", "terms", "text", "required"),
    [
        ("en de", {"Ferry": "Fährschiff", "user manual": "Handbuch"}, "The ferry", "Fährschiff"),
        ("en de", {"External drive": "Externe Platte"}, "An external drive", "externe Platte"),
        ("en de", {"Apple": "Apple"}, "An apple", ""),
        ("en fr", {"Ferry": "Traversier"}, "The ferry", "traversier"),
        ("en fr", {"Ferry": "Traversier"}, "Ferries are late.", "traversier"),
        ("en fr", {"Ferry": "Traversier"}, "Ferry", "Traversier"),
        ("en fr", {"ferry": "Traversier", "door": "Porte"}, "The ferry", "traversier"),
        ("en fr", {"the app": "Zéphyr", "door": "porte"}, "Open the app", "Zéphyr"),
        ("en fr", {"User Manual": "Manuel Utilisateur"}, "The user manual", "manuel utilisateur"),
        ("en fr", {"Stick": "Clé USB"}, "The stick", "clé USB"),
        ("en fr", {"London": "Londres"}, "London is big.", "Londres"),
        ("en fr", {"Bill": "Guillaume", "bill": "facture"}, "The bills", "facture"),
        ("de en", {"Tür": "Door", "Spanien": "Spain"}, "Die Tür in Spanien", "door + Spain"),
    ],
)
def test_a_capital_that_only_begins_a_cell_is_not_forced_into_a_sentence(pair, terms, text, required):
    given = glossary(terms, tuple(pair.split())).required(text)
    assert " + ".join(Term(term).text for term in given) == required
    assert len(occurrences(given, text, pair[:2])) == len(given)


@pytest.mark.parametrize(
    "title",
    [
        "Glossary ACME;Version 3",
        "Glossary;ACME;2024\n\nOwner;Sales",
        "Source language;English\nTarget language;German",
        "Source: English;Target: German",
        "Status;approved",
    ],
)
@pytest.mark.parametrize("separator", ";,\t")
def test_a_title_changes_nothing(read, title, separator):
    table = "German;English\nFährschiff;ferry\nPforte;door\n"
    entries, notes = read(f"{title}\n{table}".replace(";", separator))
    assert entries == read(table)[0]
    assert "title" in notes[0]


def test_terms_that_look_like_headings_cost_no_rows(read):
    entries, _ = read("key;Schlüssel\nEnglish;Englisch\nstatus;Status\napproved;genehmigt\ndoor;Tür\n")
    assert len(entries) == 5
