"""Whether a term stands in place of its source word, each time. Without links, terms are only counted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from beamscope.engine.events import Flag, Span, Word
from beamscope.engine.text.inflection import forms, uses
from beamscope.engine.text.occurrences import Occurrence
from beamscope.engine.text.spans import overlaps
from beamscope.engine.text.term_case import capitalises_nouns

_SHORTEST_RIVAL = 4  # Letters. Shorter words that are linked to a noun are mostly its articles.
_SHORTEST_COMPANION = 7  # The same, where the term is in its place too.


class TermPlaces:
    """A source's terms in one translation. The spans of `words` are in `text`."""

    def __init__(self, found: Iterable[Occurrence], text: str, words: Sequence[Word], language: str) -> None:
        self._text, self._words, self._language = text, words, language
        self._by_term: dict[str, list[Occurrence]] = defaultdict(list)
        for each in found:
            self._by_term[each.source].append(each)
        self._places = {
            source: _apart(span for term in each[0].targets for span in uses(term, text, language))
            for source, each in self._by_term.items()
        }

    def spans(self) -> list[Span]:
        """Where the terms are, but not where their letters translate something else."""
        return [
            place
            for source, places in self._places.items()
            for place in places
            if not self._is_taken(place, self._by_term[source])
        ]

    def flags(self, authority: str) -> Iterator[Flag]:
        """`authority` begins each message, as "The glossary has" does."""
        for source, found in self._by_term.items():
            wanted = " or ".join(f"“{term}”" for term in found[0].targets)
            opening, places = f"{authority} {wanted} for “{source}”", self._places[source]
            rivals = {each: words for each in found if (words := self._rivals(each))}
            unlinked = [each for each in found if not self._is_linked(each)]
            if not places:
                yield Flag("term", f"{opening}, which the translation lacks.", _spans(found))
            elif rivals:
                words = list(dict.fromkeys(chain(*rivals.values())))
                message = f"{opening}, which seems to be translated as “{words[0].text}”."
                yield Flag("term", message, _spans(rivals), _spans(words))
            elif len(places) < len(found):
                message = f"{opening}, which the translation has in {len(places)} of {len(found)} places."
                yield Flag("term", message, _spans(unlinked or found))
            elif unlinked and all(self._is_taken(place, found) for place in places):
                message = f"{opening}, but the translation seems to have it in another word's place."
                yield Flag("term", message, _spans(unlinked), tuple(places))

    def rivals(self) -> list[Word]:
        """The words that translate a term's source word, and are no term."""
        return [word for each in chain(*self._by_term.values()) for word in self._rivals(each)]

    def are_confirmed(self) -> bool:
        """Whether the links show every term in its place. That is more than having no flag."""
        return not any(self.flags("")) and all(map(self._is_confirmed, chain(*self._by_term.values())))

    def linked_to(self, occurrence: Occurrence) -> list[Word]:
        return [word for word in self._words if overlaps(occurrence.span, word.sources)]

    def _is_confirmed(self, occurrence: Occurrence) -> bool:
        """A term may be part of a longer word only if that translates more than the term."""
        pattern = forms(occurrence.targets[0], self._language, is_inflected=True, is_whole=True)
        whole = [found.span() for found in pattern.finditer(self._text)]
        return any(
            overlaps(word.span, whole)
            or (overlaps(word.span, self._places[occurrence.source]) and not _is_only_for(word, occurrence))
            for word in self.linked_to(occurrence)
        )

    def _is_linked(self, occurrence: Occurrence) -> bool:
        return any(
            overlaps(word.span, self._places[occurrence.source]) for word in self.linked_to(occurrence)
        )

    def _is_taken(self, place: Span, found: Sequence[Occurrence]) -> bool:
        """Whether it is linked, but only to other source words."""
        sources = [span for word in self._words if overlaps(word.span, [place]) for span in word.sources]
        return bool(sources) and not any(overlaps(each.span, sources) for each in found)

    def _rivals(self, occurrence: Occurrence) -> list[Word]:
        places = list(chain(*self._places.values()))
        others = [word for word in self.linked_to(occurrence) if not overlaps(word.span, places)]
        shortest = _SHORTEST_RIVAL
        if capitalises_nouns(self._language) and occurrence.targets[0][0].isupper():
            others = [word for word in others if word.text[0].isupper() and word.span[0] > 0]
        elif self._is_linked(occurrence):
            shortest = _SHORTEST_COMPANION
        if self._is_linked(occurrence):
            others = [word for word in others if _is_only_for(word, occurrence)]
        return [word for word in others if sum(map(str.isalpha, word.text)) >= shortest]


def _is_only_for(word: Word, occurrence: Occurrence) -> bool:
    return all(overlaps(span, [occurrence.span]) for span in word.sources)


def _apart(spans: Iterable[Span]) -> list[Span]:
    """Of two that overlap, as synonyms may, the first."""
    kept: list[Span] = []
    for span in sorted(spans):
        if not overlaps(span, kept[-1:]):
            kept.append(span)
    return kept


def _spans(items: Iterable[Occurrence | Word]) -> tuple[Span, ...]:
    return tuple(each.span for each in items)
