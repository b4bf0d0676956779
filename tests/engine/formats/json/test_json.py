import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.registry import declared_languages, open_document
from tests.engine.formats.written import scrambled, shown, typed


def read(content, target="de", name="a.json"):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return open_document(Source(name, text.encode() if isinstance(text, str) else text, "en", target))


def written(document, *texts):
    pairs = zip(document.units, texts, strict=True)
    return document.write({unit.key: Translation(typed(text), "edited") for unit, text in pairs if text})


def sources(document):
    return [shown(unit.source) for unit in document.units]


def test_only_values_with_words_change():
    text = '{ "Save" :"Save {{name}}",\r\n\t"n": [1.50, "Open_it", "42", {}, "https://a.b/c"],'
    text += ' "Save": "\\u0041ll" }'
    document = read(text.encode("utf-16"))
    assert [(unit.place, shown(unit.source)) for unit in document.units] == [
        ("Save", "Save [1]"),
        ("n[1]", "Open_it"),
        ("Save", "All"),
    ]
    expected = text.replace("Save {{name}}", '{{name}} \\"\\u00e4ndern\\"').replace("\\u0041ll", "Alle")
    assert written(document, '[1] "ändern"', None, "Alle") == expected.encode("utf-16")


def test_i18next_gets_the_plural_keys_of_the_target():
    text = '{\n  "f_one": "One file",\n  "f_other": "{{count}} files in $t(app.name)"\n}'
    document = read(text, "ru")
    assert [unit.place.split()[0] for unit in document.units] == ["f_one", "f_few", "f_many", "f_other"]
    assert sources(document) == ["[1] files in [2]"] * 4  # Russian's "one" is for 21 too.
    assert [unit.codes[1].sample for unit in document.units[:3]] == ["21", "23", "13"]
    assert all(map(document.is_ambiguous, document.units))
    lines = written(document, "[1] a [2]", "[1] b [2]", "[1] c [2]", "[1] d [2]").decode().splitlines()
    forms = zip(("one", "few", "many", "other"), "abcd", strict=True)
    expected = [f'  "f_{key}": "{{{{count}}}} {word} $t(app.name)"' for key, word in forms]
    assert [line.rstrip(",") for line in lines[1:-1]] == expected


def test_an_extension_keeps_all_but_its_messages():
    about = {"description": "A greeting", "placeholders": {"user": {"content": "$1", "example": "Ann"}}}
    document = read({"hi": {"message": "Hi $USER$, pay $$5", **about}, "b": {"message": "Free"}})
    assert (sources(document), document.units[0].place) == (["Hi [1], pay $5", "Free"], "hi · A greeting")
    assert json.loads(written(document, "[1], zahle 5 $", "$1")) == {
        "hi": {"message": "$USER$, zahle 5 $$", **about},
        "b": {"message": "$$1"},
    }


def test_arb_has_plurals_without_quoting():
    content = {
        "@@locale": "en",
        "n": "{n, plural, one{'{who}' has a cat} other{'{who}' has {n} cats}}",
        "@n": {"description": "Pets"},
        "of": "Of {who}",
    }
    document = read(content, "it", "app_en.arb")
    assert sources(document) == ["'[1]' has a cat", *["'[1]' has [2] cats"] * 2, "Of [1]"]
    assert declared_languages("a.arb", document.file.data) == ("en", "")
    assert json.loads(written(document, "'[1]' a", "[1] [2] b", "[1] [2] c", "Dell'[1]")) == content | {
        "@@locale": "it",
        "n": "{n, plural, one {'{who}' a} many {{who} {n} b} other {{who} {n} c}}",
        "of": "Dell’{who}",
    }
    with pytest.raises(BeamscopeError, match=r"translation of of cannot .* brace"):
        written(document, None, None, None, "{x} [1]")


def test_typed_text_never_becomes_a_placeholder():
    icu = read({"n": "{n, plural, one {# cat} other {# cats}}", "a": "Hi {name}"})
    assert json.loads(written(icu, "[1] {x}", None, "{y} [1]")) == {
        "n": "{n, plural, one {# '{'x'}'} other {# cats}}",
        "a": "'{'y'}' {name}",
    }
    output = written(read({"a": "Hi"}), "{{x}} $t(y) <b>z</b> %s")
    assert not read(output).units[0].codes
    assert json.loads(output)["a"].replace("\u2060", "") == "{{x}} $t(y) <b>z</b> %s"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": "b",\n}', "not valid JSON at line 2"),
        ("[" * 200 + "]" * 200, "nested more than"),
        ("[" * 100_000, "nested more than"),
        ('{"a": "b \\ud800"}', "half of a surrogate"),
    ],
    ids=["comma", "deep", "deeper", "surrogate"],
)
def test_a_bad_file_is_refused_by_name(text, cause):
    with pytest.raises(BeamscopeError, match=rf"a\.json.*{cause}"):
        read(text)


VALUES = st.recursive(
    st.sampled_from(["Hi {{a}} and {b}", 'Say "é"\n', "<b>Bold</b> %s", "", "7", 1.5, None, True]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('ab"\\,[é', max_size=2), inner),
    max_leaves=8,
)


def outline(value):
    if isinstance(value, dict):
        return {key: outline(each) for key, each in value.items()}
    return list(map(outline, value)) if isinstance(value, list) else isinstance(value, str) or [value]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(VALUES, st.sampled_from([None, 2, "\t"]), st.booleans(), st.integers())
def test_translations_read_back_and_the_structure_stays(value, indent, is_ascii, seed):
    text = json.dumps(value, indent=indent, ensure_ascii=is_ascii)
    document, chance = read(text), random.Random(seed)
    assert document.write({}) == text.encode()
    texts = {
        unit.key: scrambled(unit, ['"', "a\\", "größer", "}", ","], chance) + " z" for unit in document.units
    }
    output = document.write({key: Translation(text, "edited") for key, text in texts.items()})
    assert outline(json.loads(output)) == outline(value)
    again = read(output)
    for old, new in zip(document.units, again.units, strict=True):
        assert new.source.translate(str.maketrans(again.markup(new))) == texts[old.key].translate(
            str.maketrans(document.markup(old))
        )
