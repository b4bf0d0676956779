import io

import openpyxl
import pytest

from beamscope.engine.errors import BeamscopeError
from tests.engine.formats.office.samples import one_of_everything, opened, translated, workbook
from tests.engine.formats.word.test_word import relationships, shown, unzipped, written, zipped


def sheet_of(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options).active


def with_column(texts, fill=lambda book, sheet: None):
    """A workbook with these texts from A1 down."""
    return opened(workbook(lambda book, sheet: (sheet.write_column("A1", texts), fill(book, sheet))), "xlsx")


def locked(document):
    return [unit.source for unit in document.units if unit.is_locked]


def test_every_text_is_found_and_named():
    document = opened(workbook(one_of_everything), "xlsx")
    assert list(zip((unit.place for unit in document.units), shown(document), strict=True)) == [
        ("Stock!A1", "Fruit"),
        ("Stock!B1", "Amount"),
        ("Stock!D1", "Keep <bold>very</bold> cool\nand dry"),
        ("Stock!A2", "Apples"),
        ("Stock!A3", "Pears"),
        ("Stock!A4", "Sum"),
        ("Stock, header", "Fish & chips"),
        ("Stock, header", "Page <&P/> of <&N/>"),
        ("Stock, message of at most 32 characters", "Count"),
        ("Stock, message of at most 255 characters", "Whole\nboxes"),
        ("Stock, text box", "In a box"),
        ("Stock, picture description", "A yellow note"),
        ("Stock, chart", "This year"),
        ("Stock, chart", "Harvest"),
        ("Stock, comment on A2", "Ask first"),
    ]
    assert [note.split(".")[0] for note in document.notes] == ["Sheet names are not translated: “Stock”"]


def test_openpyxl_reads_the_translation_and_its_copies():
    result = written(opened(workbook(one_of_everything), "xlsx"))
    sheet = sheet_of(result, rich_text=True)
    assert [sheet[name].value for name in ("A1", "A2", "B2", "D2", "D3")] == [
        "FRUIT",
        "APPLES",
        3,
        "00123",
        "=A2",
    ]
    assert [(str(run), isinstance(run, str) or run.font.b) for run in sheet["D1"].value][1:] == [
        ("VERY", True),
        (" COOL\nAND DRY", False),
    ]
    columns = sheet.tables["Table1"].tableColumns
    assert [(each.name, each.totalsRowLabel) for each in columns] == [("FRUIT", "SUM"), ("AMOUNT", None)]
    assert (sheet.title, sheet["A2"].comment.text) == ("Stock", "ASK FIRST")
    assert (
        b"&amp;LFISH &amp;&amp; CHIPS&amp;RPAGE &amp;P OF &amp;N"
        in unzipped(result)["xl/worksheets/sheet1.xml"]
    )
    categories = sheet._charts[0].series[0].cat.strRef
    assert (categories.f, [each.v for each in categories.strCache.pt]) == (
        "Stock!$A$2:$A$3",
        ["APPLES", "PEARS"],
    )
    assert sheet_of(result, data_only=True)["D3"].value == "APPLES"


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("text", ["=1+1", "+cmd|' /C calc'!A0", "@SUM(A1)", "<f>1</f>", "12", "a_x0041_b"])
def test_a_translation_stays_text(inline, text):
    document = opened(
        workbook(lambda _, sheet: sheet.write_column("A1", ["One", "One"]), inline=inline), "xlsx"
    )
    result = translated(document, {"One": text})
    assert len(document.units) == 1
    assert [cell.data_type for cell in sheet_of(result)["A"]] == ["s", "s"]
    if "_x" in text:  # openpyxl decodes only some of these escapes.
        assert shown(opened(result, "xlsx")) == [text]
    else:
        assert [cell.value for cell in sheet_of(result)["A"]] == [text, text]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('=IF(A1="done",1,0)', ["Done"]),
        ('=COUNTIF(A:A,"<>Open")', ["Open"]),
        ("=SUMIF('Stock'!$A$1:$A$9,\"*done*\",E1:E9)", ["Done", "Not done yet"]),
        ('=SEARCH("yet",A3)', ["Not done yet"]),
        ('=B1="Open"', ["Open"]),  # B1 shows a cell of column A.
        ('=COUNTIF(States,"Open")', ["Open"]),
        ('=IF(E1>0,"Open","Done")', []),  # Results, which no text is compared with.
        ('=A1&" "&A2', []),
        ('=INDIRECT(A4&"!B1")', ["Stock"]),
        ("=SUM(Orders[[#Totals],[Open]])", ["Open"]),
    ],
)
def test_a_text_that_a_formula_depends_on_is_locked(formula, expected):
    texts = ["Done", "Open", "Not done yet", "Stock"]
    document = with_column(texts, lambda _, sheet: sheet.write_row("B1", ["=A2", formula]))
    assert locked(document) == expected
    sheet = sheet_of(written(document))
    assert [cell.value for cell in sheet["A"]] == [
        each if each in expected else each.upper() for each in texts
    ]
    assert sheet["C1"].value == formula


def test_lists_formats_and_filters_lock_their_texts():
    def fill(book, sheet):
        sheet.data_validation("A1:A9", {"validate": "list", "source": ["Yes", "No"]})
        sheet.conditional_format(
            "A1:A9", {"type": "cell", "criteria": "==", "value": '"Late"', "format": book.add_format()}
        )
        sheet.autofilter("A1:A9")
        sheet.filter_column_list("A", ["East"])

    document = with_column(["Head", "Yes", "No", "Late", "East", "West"], fill)
    assert locked(document) == ["Yes", "No", "Late", "East"]
    assert "4 texts" in document.notes[-1]


def test_a_pivot_table_locks_its_fields_and_items():
    parts = unzipped(with_column(["Region", "East", "Remark"]).file.data)
    link = relationships({"pivotCacheDefinition": "cache.xml"}).partition(">")[2].encode()
    parts["xl/_rels/workbook.xml.rels"] = parts["xl/_rels/workbook.xml.rels"].replace(
        b"</Relationships>", link
    )
    parts["xl/cache.xml"] = (
        '<a><cacheField name="Region"><sharedItems><s v="East"/></sharedItems></cacheField></a>'
    )
    assert locked(opened(zipped(parts), "xlsx")) == ["Region", "East"]


def test_texts_that_are_looked_up_stay_equal_or_different():
    document = with_column(
        ["Fee", "Charge", "Toll", "Fee", "tea", "Tea"], lambda _, sheet: sheet.write("C1", "=COUNTIF(A:A,A1)")
    )
    assert locked(document) == ["tea", "Tea"]
    result = translated(document, {"Fee": "toll", "Charge": "Toll"})
    assert [cell.value for cell in sheet_of(result)["A"]][:4] == ["toll ", "Toll  ", "Toll", "toll "]


def test_a_tables_headings_stay_different():
    columns = [{"header": "Fee"}, {"header": "Charge"}]
    document = opened(workbook(lambda _, sheet: sheet.add_table("A1:B2", {"columns": columns})), "xlsx")
    sheet = sheet_of(translated(document, {"Fee": "Gebühr", "Charge": "Gebühr"}))
    assert sheet.tables["Table1"].column_names == [cell.value for cell in sheet[1]] == ["Gebühr", "Gebühr "]


@pytest.mark.parametrize(("source", "length"), [("Count", 33), ("Fruit", 256), ("Apples", 32_768)])
def test_a_text_too_long_for_excel_is_refused(source, length):
    document = opened(workbook(one_of_everything), "xlsx")
    with pytest.raises(BeamscopeError, match=f"has {length:,} characters.*holds {length - 1:,}"):
        translated(document, {source: "x" * length})


def test_a_text_stored_as_the_result_of_no_formula_is_translated():
    parts = unzipped(workbook(lambda *_: None))
    row = (
        '<c r="A1" t="str"><v>Bare</v></c><c r="B1" t="str"><f t="array" ref="B1:C1">D1:E1</f><v>One</v></c>'
        '<c r="C1" t="str"><v>Two</v></c>'
    )
    name = "xl/worksheets/sheet1.xml"
    parts[name] = (
        parts[name].decode().replace("<sheetData/>", f'<sheetData><row r="1">{row}</row></sheetData>')
    )
    document = opened(zipped(parts), "xlsx")
    assert shown(document) == ["Bare"]
    assert sheet_of(written(document))["A1"].value == "BARE"
