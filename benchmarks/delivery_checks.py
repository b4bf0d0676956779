"""How often the checks before delivery speak of human translations, and how many planted typos they find.

    python -m benchmarks.delivery_checks DATA [--show]

Flags need a model, and are measured elsewhere. Spelling is checked where a dictionary is installed.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from xml.sax.saxutils import escape

import regex

from beamscope.engine.document.checks.checker import Check, Checked, check_delivery
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document

_NTREX = {
    "de": "deu",
    "ar": "arb",
    "he": "heb",
    "hi": "hin",
    "ja": "jpn",
    "ru": "rus",
    "th": "tha",
    "zh": "zho-CN",
}
_SETS = [
    ("wmt/newstest2013.en-de.en", "wmt/newstest2013.en-de.de", "de"),
    ("wmt/newstest2014.en-de.en", "wmt/newstest2014.en-de.de", "de"),
    ("domain/postgresql-test.en", "domain/postgresql-test.de", "de"),
    ("wmt/newsdiscussdev2015.en-fr.en", "wmt/newsdiscussdev2015.en-fr.fr", "fr"),
    ("wmt/newsdev2016.en-ro.en", "wmt/newsdev2016.en-ro.ro", "ro"),
    *(("ntrex/eng.txt", f"ntrex/{name}.txt", code) for code, name in _NTREX.items()),
]
_CHECKS: tuple[Check, ...] = ("Spelling", "Consistency", "Spacing", "Punctuation")


def checked(sources: list[str], targets: list[str], language: str) -> Checked:
    """Through a project, made from a bilingual file."""
    units = "".join(
        f"<trans-unit><source>{escape(source)}</source>"
        f'<target state="final">{escape(target)}</target></trans-unit>'
        for source, target in zip(sources, targets, strict=True)
    )
    data = f"<xliff><file><body>{units}</body></file></xliff>".encode()
    with tempfile.TemporaryDirectory() as folder:
        file = ClientFile(open_document(Source("a.xlf", data, "en", language)), Path(folder))
        with closing(DocumentProject.create(Path(folder, "a.beamproject"), [file])) as project:
            return check_delivery(Workbench(project, [file.document]))


def with_typo(text: str, draw: random.Random) -> tuple[str, str]:
    """Two different neighbouring letters of one word are swapped. Returns the text, and that word."""
    places = [found.start() for found in regex.finditer(r"(?<=\p{L}{2})(\p{Ll})(?!\1)(?=\p{Ll})", text)]
    if not places:
        return text, ""
    at = draw.choice(places)
    text = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    return text, next(word[0] for word in regex.finditer(r"\w+", text) if word.end() > at)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="print a sample of what was found")
    arguments, draw = parser.parse_args(), random.Random(0)
    for source, target, language in _SETS:
        sources, targets = (
            (arguments.data / name).read_text("utf-8").splitlines() for name in (source, target)
        )
        result, messages = checked(sources, targets, language), defaultdict(list)
        for problem in result.problems:
            messages[problem.check].append(problem)
        shares = (
            f"{check} {len({problem.key for problem in messages[check]}) / len(sources):.1%}"
            for check in (_CHECKS if result.dictionary else _CHECKS[1:])
        )
        print(f"{target}, {len(sources):,} segments: {', '.join(shares)}")
        if result.dictionary:
            texts, words = zip(*(with_typo(text, draw) for text in targets[:300]), strict=True)
            found = {
                (each.number, each.word) for each in checked(sources[:300], list(texts), language).problems
            }
            hits = sum((number, word) in found for number, word in enumerate(words, 1) if word)
            print(f"  {result.dictionary} finds {hits} of {sum(map(bool, words))} planted typos")
        for own in messages.values() if arguments.show else ():
            for problem in draw.sample(own, min(len(own), 8)):
                print(f"    Line {problem.number}: {problem.message}")


if __name__ == "__main__":
    main()
