"""How many planted errors the flags catch, and how many good translations they flag.

No plant reads the lists that the checks use. Units, currencies and negations are changed in the English
source of a human translation, which keeps its translator's own words. Negations are also taken out of the
translation and put into it, with the word that most often goes with "not" in the corpus.
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import regex

from beamscope.engine import Translator, languages
from beamscope.engine.quality.copying import copy_flags
from beamscope.engine.quality.negation import negation_flags
from beamscope.engine.quality.numbers import number_flags
from beamscope.engine.quality.quantities import quantity_flags
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.storage.parallel import read_parallel
from benchmarks import labelled

Pair = tuple[str, str]
Plant = Callable[[str, str, random.Random], Pair | None]
"""From a source and its translation to a pair that disagrees, if there is room for the fault."""

_NTREX = {"ru": "rus", "ar": "arb", "he": "heb", "hi": "hin", "ja": "jpn", "zh": "zho-CN", "th": "tha"}
_NEWS = {"de": ("newstest2013", "newstest2014"), "fr": ("newsdiscussdev2015",), "ro": ("newsdev2016",)}
_UNITS = (
    ("seconds", "minutes", "hours", "days", "weeks", "months", "years"),
    ("inches", "feet", "yards", "miles", "metres", "meters", "kilometres", "kilometers", "km", "cm"),
    ("grams", "kilograms", "kg", "tonnes", "ounces"),
    ("litres", "gallons"),
    ("million", "billion"),
)
_SAME = {"meters": "metres", "kilometers": "km", "kilometres": "km", "kilograms": "kg"}
_CURRENCIES = (("$", "£", "€"), ("dollars", "euros", "francs", "yen"))
_NOT = regex.compile(r"not\b|n['’]t\b")
_CONTRACTED = {"can't": "can", "cannot": "can", "won't": "will", "shan't": "shall"}


def references(data: Path, half: int) -> Iterator[tuple[str, list[Pair]]]:
    """English with its translations: for tuning (0) or for reporting (1)."""
    for language, names in _NEWS.items():
        stem = data / f"wmt/{names[half % len(names)]}.en-{language}"
        rows = read_parallel([Path(f"{stem}.{side}") for side in ("en", language)])
        yield language, [(row[0], row[1]) for row in (rows if len(names) > 1 else rows[half::2])]
    for language, name in _NTREX.items():
        rows = read_parallel([data / f"ntrex/{each}.txt" for each in ("eng", name)])
        yield language, [(row[0], row[1]) for row in rows[half::2]]


def text_kinds(source: str, target: str, language: str) -> set[str]:
    checks = (negation_flags, number_flags, quantity_flags, copy_flags)
    return {flag.kind for check in checks for flag in check(source, target, "en", language)}


def words(data: Path, half: int) -> None:
    """The checks that need no model."""
    plants: list[tuple[str, str, Plant]] = [
        ("negation put into the source", "negation", _negate_source),
        ("negation taken from the source", "negation", _affirm_source),
        ("unit", "unit", lambda *pair: _swap(_UNITS, *pair)),
        ("currency", "currency", lambda *pair: _swap(_CURRENCIES, *pair)),
    ]
    others = dict(references(data, 1 - half))
    for language, pairs in references(data, half):
        found = Counter(kind for pair in pairs for kind in text_kinds(*pair, language))
        shares = ", ".join(f"{kind} {count / len(pairs):.1%}" for kind, count in sorted(found.items()))
        print(f"{language}: of {len(pairs)} references, flagged for {shares}")
        word = _negator(pairs + others[language], language)  # Half of NTREX has too few negations.
        own: list[tuple[str, str, Plant]] = [
            (f"“{word}” put into the translation", "negation", partial(_negate_target, word)),
            (f"“{word}” taken from the translation", "negation", partial(_affirm_target, word, language)),
        ]
        for label, kind, plant in own + plants:
            faulty = _planted(plant, pairs)
            caught = sum(kind in text_kinds(*pair, language) for pair in faulty)
            print(f"  {label}: {caught} of {len(faulty)} caught, {caught / max(len(faulty), 1):.0%}")


def model(data: Path, half: int, name: str) -> None:
    """All flags together, English to German."""
    translator = Translator.load(name, device="cpu")

    def kinds(pairs: Sequence[Pair]) -> list[set[str]]:
        return [{flag.kind for flag in each.flags} for each in translator.score_many(pairs, target="de")]

    clean, news = labelled.faultless(data, half), dict(references(data, half))["de"]
    found = kinds(clean)
    shares = {kind: f"{n / len(clean):.1%}" for kind, n in Counter(k for each in found for k in each).items()}
    print(
        f"{len(clean)} free of errors: {sum(map(bool, found)) / len(clean):.1%} flagged {shares}", flush=True
    )
    plants: list[tuple[str, Plant, list[Pair]]] = [
        ("omission", _drop_clause, clean),
        ("repetition", _loop, clean),
        ("number", _change_number, news),
        ("name", _change_name, news),
    ]
    for kind, plant, pairs in plants:
        faulty = _planted(plant, pairs)
        caught = sum(kind in each for each in kinds(faulty))
        print(f"{len(faulty)} planted, {kind}: {caught / len(faulty):.1%} caught", flush=True)


def _planted(plant: Plant, pairs: Sequence[Pair]) -> list[Pair]:
    rng = random.Random(1)
    return [wrong for pair in rng.sample(pairs, len(pairs)) if (wrong := plant(*pair, rng))][:300]


def _negator(pairs: Sequence[Pair], language: str) -> str:
    """The word, or the few characters of an unspaced script, with the highest Dice coefficient with "not"."""
    negated, anywhere = Counter[str](), Counter[str]()
    for source, target in pairs:
        parts = set(regex.findall(r"\w+", target.lower()))
        if not languages.writes_spaces(language):
            parts = {part[i : i + size] for part in parts for size in (1, 2, 3) for i in range(len(part))}
        anywhere.update(parts)
        negated.update(parts if _NOT.search(source) else ())
    total = sum(bool(_NOT.search(source)) for source, _ in pairs)
    return max(sorted(negated), key=lambda part: negated[part] / (anywhere[part] + total))


def _negate_target(word: str, source: str, target: str, rng: random.Random) -> Pair | None:
    """Between two words of a sentence that has no "not"."""
    places = [each.start() for each in regex.finditer(r" |(?<=\p{Han})\p{Han}", target)]
    if not places or _NOT.search(source):
        return None
    place = rng.choice(places)
    return source, f"{target[:place]} {word} {target[place:].lstrip()}"


def _affirm_target(word: str, language: str, source: str, target: str, rng: random.Random) -> Pair | None:
    """One use of the word, in a sentence that has a "not"."""
    edge = r"\b" if languages.writes_spaces(language) else ""
    places = list(regex.finditer(f"(?i){edge}{word}{edge} ?", target))
    if not (places and _NOT.search(source)):
        return None
    found = rng.choice(places)
    before = target[: found.start()]
    if language == "fr":  # Its negation has two parts.
        before = regex.sub(r"(?ir)\bn(?:e |['’])", "", before, count=1)
    return source, before + target[found.end() :]


def _negate_source(source: str, target: str, rng: random.Random) -> Pair | None:
    """A "not" after an auxiliary, in a sentence that has none."""
    places = [each.end() for each in regex.finditer(r"\b(?:is|are|was|were|will|would|should|must) ", source)]
    if not places or _NOT.search(source):
        return None
    place = rng.choice(places)
    return f"{source[:place]}not {source[place:]}", target


def _affirm_source(source: str, target: str, rng: random.Random) -> Pair | None:
    """One "not", "n't" or "never" fewer."""
    if not (places := list(regex.finditer(r" (?:not|never)\b|\b\w+n['’]t\b|\bcannot\b", source))):
        return None
    found = rng.choice(places)
    word = found[0].replace("’", "'")
    plain = "" if word[0] == " " else _CONTRACTED.get(word.lower(), word[:-3])
    return source[: found.start()] + plain + source[found.end() :], target


def _swap(groups: Sequence[Sequence[str]], source: str, target: str, rng: random.Random) -> Pair | None:
    """A word or sign beside a number, for another of its group."""
    places = [
        (found, group)
        for group in groups
        for found in regex.finditer(
            r"(?<=\d ?(?:[mb]illion )?)\L<all>(?!\w)|(?=\W)\L<all>(?=\d)", source, all=group
        )
    ]
    if not places:
        return None
    found, group = rng.choice(places)
    other = rng.choice([word for word in group if _SAME.get(word, word) != _SAME.get(found[0], found[0])])
    return source[: found.start()] + other + source[found.end() :], target


def _drop_clause(source: str, target: str, rng: random.Random) -> Pair | None:
    """Three or more words between commas."""
    clauses = regex.split(r"(?<=[,;:]) ", target)
    long = [index for index, clause in enumerate(clauses) if len(clause.split()) >= 3]
    if len(clauses) < 2 or not long:
        return None
    del clauses[rng.choice(long)]
    return source, regex.sub(r"[,;:]$", ".", " ".join(clauses))


def _loop(source: str, target: str, rng: random.Random) -> Pair | None:
    """One to five words, said two to four more times."""
    parts = target.split()
    end = rng.randint(1, len(parts))
    looped = parts[max(end - rng.randint(1, 5), 0) : end] * rng.randint(2, 4)
    return source, " ".join(parts[:end] + looped + parts[end:])


def _change_number(source: str, target: str, rng: random.Random) -> Pair | None:
    """One digit."""
    if not (places := [found.start() for found in regex.finditer(r"[0-9]", target)]):
        return None
    place = rng.choice(places)
    return source, target[:place] + rng.choice("123456789".replace(target[place], "")) + target[place + 1 :]


def _change_name(source: str, target: str, rng: random.Random) -> Pair | None:
    names = [name for name in regex.findall(r"(?<=\w )\p{Lu}\p{Ll}{3,}\b", source) if target.count(name) == 1]
    if not names:
        return None
    return source, target.replace(rng.choice(names), rng.choice(["Weber", "Lisbon", "Sandra"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["words", "model"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=STARTER_MODEL)
    parser.add_argument("--tuning", action="store_true", help="use the data that the checks were tuned on")
    arguments = parser.parse_args()
    half = 0 if arguments.tuning else 1
    if arguments.measure == "words":
        words(arguments.data, half)
        return
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BEAMSCOPE_CONFIG"] = folder  # The user's own calibrations are neither read nor replaced.
        model(arguments.data, half, arguments.model)


if __name__ == "__main__":
    main()
