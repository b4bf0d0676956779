import random
import re
from collections import Counter
from pathlib import Path

import lxml.html
import pytest
import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.markdown.document import MarkdownDocument
from beamscope.engine.text.tagged import TAG, plain
from tests.engine.formats.written import scrambled, shown, typed

PAGE = """---
title: Getting started
layout: default
---
# Install the tool #

Run `pip install ferry` and read [the guide](docs/guide.md "Guide"), [the notes][n] or [Help].[^1]
It costs $5, and $x^2$ is <b>small</b>: see https://example.org/a_b?c=d or <https://example.org>.

```sh
print("the file is open")
```

    indented code

| Name | Size `a\\|b` |
|---|---|
| Small _house_ | 3 |
Name|Name

- **Do not** delete ![a *red* house](house.png).
- [x] Press <kbd>Enter</kbd> &amp; wait

  > One line\\
  > and ~~another~~ ***one***.

Old style
---------

<div>Some text</div>

$$
a = b
$$

[^1]: A note.

[n]: notes.md
[help]: help.md
"""
HOSTILE = [
    *re.split(" ", "* ** _ __ ` `` [ ] ( ) [a](b) ![ ! <b> <div> < > # ## - + = === --- 1. 2) | \\ ~ ~~ ~~~"),
    *re.split(" ", "$ $$ : ::: !!! &amp; & [^1] [help] <!-- a_b Wort Wort 字 。 “ \n \t \xa0"),
    "    ",
]
READER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
READER.use(footnote_plugin, inline=False, move_to_end=False).use(
    dollarmath_plugin, allow_space=False, allow_digits=False
)


def opened(text):
    return MarkdownDocument(Source("a.md", text if isinstance(text, bytes) else text.encode(), "en", "de"))


def translated(text, *targets):
    document = opened(text)
    pairs = zip(document.units, targets, strict=True)
    return document.write({unit.key: Translation(typed(each), "edited") for unit, each in pairs}).decode()


def structure(data):
    """Each block with its code, addresses and formatting, as a parser without our additions sees it."""
    blocks = []
    for token in READER.parse(data.decode("utf-8-sig")):
        inner = Counter()
        for child in token.children or []:
            if child.type == "html_inline" and re.fullmatch("</?(em|strong|s)>", child.content):
                inner[child.content.strip("</>"), "", ""] += 1
            elif child.type not in ("text", "softbreak", "hardbreak"):
                content = "" if child.type == "image" else " ".join(child.content.split())
                inner[child.tag, str(child.attrs or ""), content] += 1
        is_prose = token.type in ("inline", "front_matter")
        blocks.append((token.type, token.tag, token.info, inner if is_prose else token.content))
    return blocks


def pseudo(document, chance):
    """Hostile words in place of the text. Tags keep their order."""

    def words(_):
        return "".join(chance.choice(HOSTILE) + chance.choice(["", " "]) for _ in range(chance.randint(1, 4)))

    texts = {unit.key: re.sub(f"[^{TAG.pattern[1:]}+", words, unit.source) for unit in document.units}
    return {key: Translation(text, "machine") for key, text in texts.items()}


def test_only_prose_is_offered():
    document = opened(PAGE)
    assert [shown(unit.source) for unit in document.units] == [
        "Getting started",
        "Install the tool",
        "Run [1] and read [2:the guide:2], [3:the notes:3] or [4:Help:4].[5] "
        "It costs $5, and [6] is [7:small:7]: see [8] or [9].",
        "Name",
        "Size [1]",
        "Small [1:house:1]",
        "Name",
        "Name",
        "[1:Do not:1] delete [2:a [3:red:3] house:2].",
        "Press [1] & wait",
        "One line\nand [1:another:1] [2:[3:one:3]:2].",
        "Old style",
        "A note.",
    ]
    unit = document.units[2]
    assert unit.place == "Line 7, paragraph"
    assert [number for number, code in unit.codes.items() if code.is_word] == [1, 6, 8, 9]
    assert list(document.markup(unit).values())[:3] == [
        "`pip install ferry`",
        "[",
        '](docs/guide.md "Guide")',
    ]
    assert "front matter" in document.notes[0]
    assert "line 30" in document.notes[1]


@pytest.mark.parametrize("text", [PAGE, PAGE.replace("\n", "\r\n"), "\ufeff" + PAGE, "", "a\rb\r\n\nc"])
def test_without_translations_nothing_changes(text):
    assert opened(text).write({}) == text.encode()


@pytest.mark.parametrize(
    ("text", "targets", "expected"),
    [
        ("![A red house](a.png)\n", ["Ein Haus"], "![Ein Haus](a.png)\n"),
        ("Run `a` and `b`.", ["Erst [2], dann [1]."], "Erst `b`, dann `a`."),
        ("See [Help].\n\n[help]: h.md", ["Zur [1:Hilfe:1]."], "Zur [Hilfe][Help].\n\n[help]: h.md"),
        ("A _red_ car", ["Ein [1:Rot:1]wagen"], "Ein *Rot*wagen"),
        ("A **red** car", ["Ein[1: roter :1]Wagen"], "Ein **roter** Wagen"),
        ("A **red** car", ["一辆[1:“红”:1]车"], "一辆<strong>“红”</strong>车"),
        ("First of May", ["1. Mai * 2 für 5 $"], "1\\. Mai \\* 2 für 5 $"),
        ("[Go](a) there[^1] now", ["[1:Geh[2] hin:1]"], "[Geh hin](a)[^1]"),
        ("## 1. Safety", ["1. Sicherheit"], "## 1. Sicherheit"),
        ("# Title {#id}", ["Titel"], "# Titel {#id}"),
        ("> [!NOTE]\r\n> Be careful.\r\n", ["Vorsicht."], "> [!NOTE]\r\n> Vorsicht.\r\n"),
        (":::tip\nBe careful.\n:::", ["Vorsicht."], ":::tip\nVorsicht.\n:::"),
        ("!!! note\n    Be careful.", ["Vorsicht."], "!!! note\n    Vorsicht."),
        ("Hello {{ user.name }}", ["Hallo [1]"], "Hallo {{ user.name }}"),
        ("See www.example.org now", ["Die [1]-Seite"], "Die www.example.org -Seite"),
        ("|a|a|\n|-|-|", ["b|c", "d"], "|b\\|c|d|\n|-|-|"),
        ("1. One  \n   two", ["Eins\nzwei"], "1. Eins  \n   zwei"),
        ('+++\ntitle = "Home"\n+++\nText', ["Wort"], '+++\ntitle = "Home"\n+++\nWort'),
        (
            "> - The committee decided yesterday that the\r\n>   bridge stays open.",
            ["Der Ausschuss hat gestern beschlossen, dass die Brücke offen bleibt."],
            "> - Der Ausschuss hat gestern beschlossen,\r\n>   dass die Brücke offen bleibt.",
        ),
    ],
)
def test_translations_are_written_as_markdown(text, targets, expected):
    assert translated(text, *targets) == expected


@pytest.mark.parametrize("written", ["Home # first", "'Home'", ">\n  Home\n  page"])
@pytest.mark.parametrize("title", ["Start", "Teil 1: “Start” # \\", "no", "2024"])
def test_a_title_stays_text_in_the_front_matter(written, title):
    front = translated(f"---\ntitle: {written}\ntags: [a]\n---\n", title).split("---\n")[1]
    assert yaml.safe_load(front) == {"title": title, "tags": ["a"]}


def test_tags_that_markdown_cannot_hold_are_reported():
    document = opened("See [one](a) or [two](b).")
    assert document.write({"1": Translation(typed("[1:a [2:b:2]:1]"), "edited")}) == document.file.data
    assert "Line 1 is left untranslated" in document.notes[0]


def test_a_reserved_character_is_refused():
    with pytest.raises(BeamscopeError, match="private character"):
        opened("a &#x100005;")


def test_a_translation_never_becomes_markup():
    chance, document = random.Random(1), opened(PAGE)
    notes, original = list(document.notes), structure(PAGE.encode())
    for _ in range(60):
        assert structure(document.write(pseudo(document, chance))) == original
    assert document.notes == notes


def test_a_translation_reads_as_it_was_typed():
    chance, document = random.Random(2), opened("Some **bold** and _slanted_ [words](a.md).")
    for _ in range(100):
        text = scrambled(document.units[0], HOSTILE, chance)
        html = READER.render(document.write({"1": Translation(text, "edited")}).decode())
        read = lxml.html.fromstring(html).text_content().replace("\u200b", "")
        assert "".join(read.split()) == "".join(plain(text).split())


def test_real_files_keep_their_structure(data):
    paths = [*(data / "formats" / "markdown").glob("*.md"), Path(__file__).parents[4] / "README.md"]
    chance = random.Random(3)
    assert paths
    for path in sorted(paths):
        document = opened(path.read_bytes())
        notes = list(document.notes)
        assert document.write({}) == path.read_bytes()
        assert structure(document.write(pseudo(document, chance))) == structure(path.read_bytes()), path.name
        assert document.notes == notes
