"""What people write where a term belongs: synonyms, grammar, instructions, and marks for "no term"."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations

import regex

from beamscope.engine import languages
from beamscope.engine.document.terminology.statuses import Status, named_status
from beamscope.engine.document.terminology.termbases import Concept
from beamscope.engine.text.tagged import require_plain

_INVISIBLE = regex.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_NEVER_A_TERM = regex.compile(
    r"""[\p{Pd}−_?？.…/\\*∅\s]+ | \#\#+ | =\p{Lu}[\p{Lu}.]+\(.* | \p{L}+:\s?5\d\d
    | \#[¡¿]?[\p{Lu}\d/_.\s]+[!?] | \#(N/?[ABDV]|Н/Д|I/T|SAKNAS|PUUTTUU|HIÁNYZIK|YOK|BRAK|NENÍ_\w+)""",
    regex.VERBOSE,
)
"""Dashes and the like, a formula, or a spreadsheet's error value in any language."""
_PLACEHOLDER = regex.compile(
    r"""0 | NA | NULL | NaN | nan | TODO
    | (?i: n\s?/\s?[ad] | n\.\s?[adv] | k\.\s?a | s[./]\s?o | t\.?b\.?[acd]
    | x{2,5} | to[ -]do | to\ be\ (defined|determined|decided|confirmed|translated)
    | not\ (applicable|available)
    | no\ (term|translation|equivalent) | entfällt | nicht\ (zutreffend|verfügbar) | keine\ übersetzung
    | à\ (définir|traduire) | sans\ objet | por\ definir | da\ definire | n\.?v\.?t | н/д )""",
    regex.VERBOSE,
)
_ENGLISH_PLACEHOLDERS = {"none", "unknown", "missing", "pending", "empty", "blank", "untranslated"}
_GRAMMAR = (
    r"[mfn]|[mfn]\.?\s?pl|n\.?\s?[mf]|pl|sg|masc|fem|neut|v|vb|adj|adv"
    r"|noun|verb|adjective|der|die|das|-\p{L}{1,3}"
)
_ENDS_IN_GRAMMAR = regex.compile(rf"(?:\s+[(\[{{](?:{_GRAMMAR})\.?[)\]}}]|,\s(?:{_GRAMMAR})\.?)+$")
_ENDS_IN_REMARK = regex.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]")
_OUTSIDE_BRACKETS = r"(?![^()\[\]]*[)\]])"
_BAR = regex.compile(rf"[|;；]{_OUTSIDE_BRACKETS}")
_COMMA = regex.compile(
    rf"(?!(?<=\d),\d|(?<=\b\p{{Lu}}),\p{{Lu}}\b)[,，、،]{_OUTSIDE_BRACKETS}"
)  # Not 1,5 or N,N.
_SLASH = regex.compile(rf"\s+/\s+{_OUTSIDE_BRACKETS}")
_GOES_ON = regex.compile(
    r"""(?i: inc|ltd|llc|plc|corp|co|gmbh|s\.?a|jr|d\.c|etc|usw )\.?$
    | (?i: please|thanks|bitte|danke|merci|gracias|grazie )$
    | ( which|that|who|but|if|when|with|without|for|not|dass|um|wenn|ob|weil|aber|mit|ohne|für|nicht
      | welche\w?|qui|que|dont|mais|avec|sans|pour|s[’']il|con|sin|para|pero|por|che|per|care
      | котор\w+|что\w*|któr\w+|že|że )\s
    | (der|die|das|den|dem)\s.*\b\p{Ll}+$
    | (.*\s)?(and|or|&|und|oder|sowie|et|ou|y|e|o|en|și|i|и)\s""",
    regex.VERBOSE,
)
"""After a comma, what continues a name, a clause or an enumeration, and so is no synonym."""
_LONGEST_SYNONYM = 4  # Words.


class Cleaner:
    """Turns a glossary's cells into terms, and keeps what the user should be told about."""

    def __init__(self) -> None:
        self._placeholders: dict[str, None] = {}
        self._parted = self._whole = ""  # An example of each way in which commas were read.

    def clean(self, concept: Concept, pair: tuple[str, str]) -> Concept:
        source, target = map(languages.base, pair)
        sources = _cells(" ".join(cell.split()) for cell in concept.sources)
        targets, forbidden = _cells(concept.targets), _cells(concept.forbidden)
        # In "N/A → k. A." and "do not translate → nicht übersetzen", the words are themselves the terms.
        is_literal = all(any(map(_is_worded_mark, side)) for side in (sources, targets)) or sources == targets
        sources = [_without_remark(cell)[0] for cell in self._terms(sources, source, is_literal)]
        sources = [term for cell in sources for term in self._source_synonyms(cell, targets)]
        new = replace(concept, sources=_unique(sources), targets=[], forbidden=[])
        for cells, terms in ((targets, new.targets), (forbidden, new.forbidden)):
            synonyms = [term for cell in cells for term in self._target_synonyms(cell, sources)]
            for cell in self._terms(synonyms, target, is_literal):
                term, status = _without_remark(cell)
                if not is_literal and named_status(term) is Status.UNTRANSLATED:
                    new.is_untranslated = True
                else:
                    (new.forbidden if status is Status.BANNED else terms).append(term)
        new.is_untranslated |= any(
            _without_remark(cell)[1] is Status.UNTRANSLATED for cell in concept.sources
        )
        return replace(new, targets=_unique(new.targets), forbidden=_unique(new.forbidden))

    def notes(self, name: str) -> Iterator[str]:
        if self._placeholders:
            yield f"In {name}, these are read as no term: {quoted(self._placeholders)}."
        if self._parted:
            yield f"In {name}, commas separate synonyms, as in “{self._parted}”."
        if self._whole:
            yield f"In {name}, “{self._whole}” is read as one term. Put | between synonyms."

    def _terms(self, cells: list[str], language: str, is_literal: bool) -> Iterator[str]:
        for cell in cells:
            is_foreign_word = language != "en" and cell.strip("()[]<>").lower() in _ENGLISH_PLACEHOLDERS
            if _NEVER_A_TERM.fullmatch(cell) or (
                not is_literal and (_is_placeholder(cell) or is_foreign_word)
            ):
                self._placeholders[cell] = None
            else:
                yield cell

    def _source_synonyms(self, cell: str, targets: list[str]) -> list[str]:
        """Commas that the translation has too, as in "ready, steady, go", belong to the term."""
        parts = _split(_COMMA, cell)
        if len(parts) > 1:
            twins = [own for target in targets if len(own := _split(_COMMA, target)) == len(parts)]
            if not _are_synonyms(parts) or (twins and not any(map(_share_a_stem, [parts, *twins]))):
                self._whole = self._whole or cell
                return [cell]
            self._parted = self._parted or cell
        if any("/" in target for target in targets):
            return parts
        return [term for part in parts for term in _split(_SLASH, part)]

    def _target_synonyms(self, cell: str, sources: list[str]) -> list[str]:
        lines = cell.split("\n")
        terms = lines if _are_synonyms(lines) else [" ".join(lines)]
        if _COMMA.search(cell) and not any(map(_COMMA.search, sources)):
            terms = [part for term in terms for part in self._at_commas(term)]
        if "/" in cell and not any("/" in source for source in sources):
            terms = [part for term in terms for part in _at_slashes(term, sources)]
        return terms

    def _at_commas(self, cell: str) -> list[str]:
        parts = _split(_COMMA, _ENDS_IN_GRAMMAR.sub("", cell))
        if len(parts) < 2:
            return parts
        if _are_synonyms(parts):
            self._parted = self._parted or cell
            return parts
        self._whole = self._whole or cell
        return [cell]


def tidied(text: str) -> str:
    """Composed, with single spaces, and without invisible characters."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", require_plain(text))).split())


def quoted(texts: Iterable[str], most: int = 8) -> str:
    """A list for a note, which counts what does not fit."""
    shown = [f"“{text}”" for text in texts]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def _cells(texts: Iterable[str]) -> list[str]:
    """Parted wherever a bar or a semicolon stands. Line breaks are kept."""
    parts = (part for text in texts for part in _split(_BAR, text))
    return list(filter(None, ("\n".join(filter(None, map(tidied, part.split("\n")))) for part in parts)))


def _split(separator: regex.Pattern[str], text: str) -> list[str]:
    if text.startswith("="):  # A formula's arguments are no synonyms.
        return [text]
    return [part.strip() for part in separator.split(text) if part.strip()]


def _unique(terms: Iterable[str]) -> list[str]:
    """A term's final `*` is how other tools allow endings, which are allowed here anyway."""
    return list(dict.fromkeys(filter(None, (term.rstrip("* ") for term in terms))))


def _is_placeholder(cell: str) -> bool:
    return _PLACEHOLDER.fullmatch(cell.strip("()[]<>-.?! ")) is not None


def _is_worded_mark(cell: str) -> bool:
    return _is_placeholder(cell) or named_status(cell) is Status.UNTRANSLATED


def _without_remark(cell: str) -> tuple[str, Status | None]:
    """The term of "Fähre (f)" or "Karre (obsolete)", and the status that it is given."""
    found = _ENDS_IN_REMARK.fullmatch(cell) if cell.endswith((")", "]")) else None
    status = named_status(found[2]) if found else None
    return _ENDS_IN_GRAMMAR.sub("", found[1] if found and status is not None else cell), status


def _are_synonyms(parts: list[str]) -> bool:
    """Short, and each able to stand alone. In "Schraube, verzinkt", the second part describes the first."""
    first, *others = parts
    is_described = first.istitle() and all(part.islower() for part in others)
    return not (
        parts[-1].endswith(("!", "?"))
        or (is_described and not _share_a_stem(parts))
        or any(len(part.split()) > _LONGEST_SYNONYM for part in parts)
        or any(part[0].isdigit() != first[0].isdigit() or _GOES_ON.match(part) for part in others)
    )


def _share_a_stem(parts: list[str]) -> bool:
    return any(a[:4] in b or b[:4] in a for a, b in combinations(map(str.casefold, parts), 2))


def _at_slashes(cell: str, sources: list[str]) -> list[str]:
    """Without spaces, as in "km/h", a slash separates only whole words that translate a single word."""
    words = cell.split("/")
    are_words = all(
        word.isalpha() and len(word) > 3 and word.istitle() == words[0].istitle() for word in words
    )
    return words if are_words and all(map(str.isalpha, sources)) else _split(_SLASH, cell)
