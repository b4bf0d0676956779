"""Whether a glossary's terms take the place of their source words, and what that does to BLEU."""

import argparse
import random
from pathlib import Path
from typing import NamedTuple

import regex
from sacrebleu.metrics.bleu import BLEU

from beamscope.engine import Translator
from beamscope.engine.document.drafting import check, draft_all
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.terminology.glossary import Entry, Glossary
from beamscope.engine.storage.parallel import read_parallel
from beamscope.engine.translator import job_for

_NOUN = regex.compile(r"\p{Lu}\p{Ll}{3,}")
_COMMON_WORD = regex.compile(r"\p{Ll}{4,}")

_MANUAL_TERMS = {
    "filter": "Sieb",
    "hose": "Zuleitung",
    "pump": "Fördergerät",
    "tank": "Vorratsbehälter",
    "lid": "Abdeckkappe",
    "user": "Bediener",
    "screw": "Bolzen",
    "dealer": "Vertragspartner",
    "warranty": "Gewährleistung",
    "light": "Kontrollleuchte",
    "machine": "Anlage",
}
_MANUAL = {  # Each with a translation that was written by a language model.
    "Clean the filter once a week.": "Reinigen Sie das Sieb einmal pro Woche.",
    "Connect the hose to the pump.": "Schließen Sie die Zuleitung an das Fördergerät an.",
    "If the tank is empty, fill the tank with water.": (
        "Wenn der Vorratsbehälter leer ist, füllen Sie den Vorratsbehälter mit Wasser."
    ),
    "The user must close the lid of the tank.": (
        "Der Bediener muss die Abdeckkappe des Vorratsbehälters schließen."
    ),
    "Tighten all screws.": "Ziehen Sie alle Bolzen fest.",
    "The warranty does not cover the hoses.": "Die Gewährleistung gilt nicht für die Zuleitungen.",
    "Ask your dealer for a new filter.": "Fragen Sie Ihren Vertragspartner nach einem neuen Sieb.",
    "The light turns red when the pump stops.": (
        "Die Kontrollleuchte wird rot, wenn das Fördergerät anhält."
    ),
    "Only trained users may open the machine.": "Nur geschulte Bediener dürfen die Anlage öffnen.",
    "Remove the old filter and insert the new filter.": (
        "Entfernen Sie das alte Sieb und setzen Sie das neue Sieb ein."
    ),
    "The dealer repairs the machine and renews the warranty.": (
        "Der Vertragspartner repariert die Anlage und erneuert die Gewährleistung."
    ),
    "The machine has two pumps and two tanks.": "Die Anlage hat zwei Fördergeräte und zwei Vorratsbehälter.",
    "Do not put anything on the lid.": "Legen Sie nichts auf die Abdeckkappe.",
    "A screw holds the filter in the tank.": "Ein Bolzen hält das Sieb im Vorratsbehälter.",
    "The noise of the pump is normal.": "Das Geräusch des Fördergeräts ist normal.",
    "Switch off the machine before you move the machine.": (
        "Schalten Sie die Anlage aus, bevor Sie die Anlage bewegen."
    ),
}


class Case(NamedTuple):
    source: str
    reference: str
    terms: dict[str, str]

    @property
    def glossary(self) -> Glossary:
        return Glossary(Entry(word, (term,), languages=("en", "de")) for word, term in self.terms.items())


def news(translator: Translator, pairs: list[tuple[str, ...]], count: int) -> list[Case]:
    """Up to two terms a sentence: nouns of its reference that are linked to one source word alone."""
    rng, cases = random.Random(1), list[Case]()
    for source, reference in rng.sample(pairs, len(pairs)):
        words = translator.score(source, reference, target="de").review.words
        links = [span for word in words for span in word.sources]
        terms = [
            (source[slice(*word.sources[0])], word.text)
            for word in words[1:]
            if len(word.sources) == 1 and links.count(word.sources[0]) == 1 and _NOUN.fullmatch(word.text)
        ]
        if terms := [
            each for each in terms if _COMMON_WORD.fullmatch(each[0]) and source.count(each[0]) == 1
        ]:
            cases.append(Case(source, reference, dict(rng.sample(terms, min(len(terms), 2)))))
        if len(cases) == count:
            break
    return cases


def report(translator: Translator, cases: list[Case], *, is_verbose: bool) -> None:
    job = job_for(translator, "en", "de")
    wanted = [[hit.entry for hit in case.glossary.find(case.source)] for case in cases]
    ways: dict[str, list[tuple[str, ...]]] = {
        "no glossary": [() for _ in cases],
        "required anywhere": [tuple(dict.fromkeys(f"{e.targets[0]}*" for e in each)) for each in wanted],
        "in place": [case.glossary.required(case.source) for case in cases],
    }
    drafts = {
        name: [
            d
            for d, _ in draft_all(job, [Order(c.source, require=r) for c, r in zip(cases, way, strict=True)])
        ]
        for name, way in ways.items()
    }
    drafts["references"] = [check(job, Order(case.source), case.reference) for case in cases]
    print(f"{len(cases)} sentences, with {sum(map(len, wanted))} occurrences of terms")
    for name, made in drafts.items():
        bleu = BLEU().corpus_score([each.target for each in made], [[case.reference for case in cases]])
        faulty = list(map(_is_faulty, cases, drafts["no glossary"], made))
        flagged = [
            bool(c.glossary.flags(c.source, d.target, d.words)) for c, d in zip(cases, made, strict=True)
        ]
        both = sum(map(all, zip(faulty, flagged, strict=True)))
        print(f"{name}: BLEU {bleu.score:.1f}; faulty {sum(faulty)}, flagged {sum(flagged)}, both {both}")
        for draft, is_faulty, is_flagged in zip(made, faulty, flagged, strict=True) if is_verbose else ():
            print(f"  {'faulty' if is_faulty else '':7}{'flagged' if is_flagged else '':8}{draft.target}")


def _is_faulty(case: Case, free: Draft, draft: Draft) -> bool:
    """A term is too rare, or the model's own noun is more frequent than in the reference."""
    text, hits = draft.target.casefold(), case.glossary.find(case.source)
    terms = [hit.entry.targets[0].casefold() for hit in hits]
    starts = {hit.span[0] for hit in hits}
    own = [
        word.text.casefold()
        for word in free.words[1:]
        if _NOUN.fullmatch(word.text) and any(start in starts for start, _ in word.sources)
    ]
    return any(text.count(term) < terms.count(term) for term in terms) or any(
        text.count(word) > case.reference.casefold().count(word)
        for word in own
        if not any(term in word for term in terms)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sentences", type=int, default=100)
    parser.add_argument("--verbose", action="store_true", help="Print the translations.")
    arguments = parser.parse_args()
    translator = Translator.load(device="cpu")
    pairs = read_parallel([arguments.data / f"wmt/newstest2014.en-de.{side}" for side in ("en", "de")])
    manual = [Case(source, reference, _MANUAL_TERMS) for source, reference in _MANUAL.items()]
    report(translator, manual, is_verbose=arguments.verbose)
    report(translator, news(translator, pairs, arguments.sentences), is_verbose=arguments.verbose)


if __name__ == "__main__":
    main()
