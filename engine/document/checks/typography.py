"""Spacing and punctuation, by the customs of the target language. Texts are as `as_read` gives them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from beamscope.engine import languages
from beamscope.engine.text.abbreviations import runs_on

_CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_CLOSERS = r"""[\s"'“”‘’«»‹›\p{Pe}\p{Pf}*_]*"""
_LAST = regex.compile(rf"(?r)(.?){_CLOSERS}", regex.DOTALL)
_ABBREVIATED = regex.compile(rf"(?r)(?:\b\p{{L}}\.\p{{L}}|\b\p{{L}}{{1,4}}|\d)\.{_CLOSERS}")
_MARKS = {
    "a question mark": "?？؟\u037e፧",
    "a colon": ":：",
    "a full stop": ".。．｡۔।॥։።။។།…!！",
}
_WITHOUT_STOPS = ("th", "lo")
_ASKS_WITHOUT_MARK = ("ja", "hy", *_WITHOUT_STOPS)  # By a particle, or a sign within the word.
# Two words are quoted on either side of a fault.
_BEFORE, _AFTER = regex.compile(r"(?r)(?:\S{1,12}\s*){0,2}"), regex.compile(r"(?:\s*\S{1,12}){0,2}")


class _Rule(NamedTuple):
    pattern: regex.Pattern[str]
    fault: str
    is_excused_by_source: bool = True  # A source that does the same has its reasons, as code or a table has.


def spacing_faults(source: str, target: str, language: str) -> Iterator[str]:
    for pattern, fault, is_excused in _rules(language):
        if (found := pattern.search(target)) and not (is_excused and pattern.search(source)):
            before, after = _BEFORE.match(target, 0, found.start()), _AFTER.match(target, found.end())
            start, end = before.start() if before else 0, after.end() if after else len(target)
            yield f"{fault}: “{'…' if start else ''}{target[start:end]}{'…' if target[end:] else ''}”"


def punctuation_faults(source: str, target: str, pair: tuple[str, str]) -> Iterator[str]:
    language = languages.base(pair[1])
    ours, theirs = _ending(source, languages.base(pair[0])), _ending(target, language)
    if ours != theirs and not _may_differ(source, target, ours, theirs, language):
        yield f"The source ends with {ours or 'no mark'}, and the translation with {theirs or 'none'}."
    if language == "es":
        for opening, closing in ("¿?", "¡!"):
            if regex.search(rf"\w\{closing}(?!\w)", target) and opening not in target:
                yield f"Spanish opens with {opening} what it closes with {closing}"
    if language == "el" and regex.search(r"\p{Greek}\?", target):
        yield "The Greek question mark is ; and not ?"
    if languages.script(pair[1]) == "Arab" and (found := regex.search(r"(?<=\p{Arabic}) ?([,;?])", target)):
        yield f"Arabic script writes {found[1].translate(str.maketrans(',;?', '،؛؟'))} for {found[1]}"
    if language in ("zh", "ja") and (found := regex.search(rf"(?<={_CJK})(?:[,;?!]|\.(?![.\w]))", target)):
        yield f"The mark {found[0]} is half-width, among full-width text."


def _ending(text: str, language: str) -> str:
    """The kind of mark at its end, within any quotes and brackets. Exclamations count as full stops."""
    found = _LAST.match(text)
    last = found[1] if found else ""
    if language == "el" and last == ";":
        return "a question mark"
    return next((name for name, marks in _MARKS.items() if last and last in marks), "")


def _may_differ(source: str, target: str, ours: str, theirs: str, language: str) -> bool:
    if ours == "a question mark":
        return language in _ASKS_WITHOUT_MARK
    if (ours, theirs) == ("a full stop", ""):
        return language in _WITHOUT_STOPS or bool(regex.search(r"\b\p{L}\.\p{L}\.$", source))
    return (ours, theirs) == ("", "a full stop") and _ends_in_abbreviation(target, language)


def _ends_in_abbreviation(text: str, language: str) -> bool:
    return bool(_ABBREVIATED.match(text)) and (text[-2:-1].isdigit() or runs_on(f"{text} ", "1", language))


@cache
def _rules(language: str) -> list[_Rule]:
    def rule(pattern: str, fault: str, *, is_excused: bool = True) -> _Rule:
        return _Rule(regex.compile(pattern), fault, is_excused)

    is_french = languages.base(language) == "fr"
    closed_up = r",.،。，、" if is_french else r",.;:!?،؛؟。，、"
    rules = [
        rule(r"\A[ \t]|[ \t]\Z", "A space at the start or end"),
        rule(rf"(?<=[\w)]) [{closed_up}](?=\s+[^.]|\Z|{_CJK})", "A space before a punctuation mark"),
        rule(r"\( (?=\w)|(?<=\w) \)", "A space inside a bracket"),
    ]
    if languages.base(language) not in _WITHOUT_STOPS:  # These may end a sentence with a wide space.
        rules.append(rule(r"(?<=\S)[ \xa0]{2,}(?=\S)", "Two spaces in a row"))
    if languages.writes_spaces(language):
        pattern = r"(?<=\p{L}{2})[,;،](?=\p{L}{2})|(?<=\p{Ll}{2})[.!?](?=\p{Lu}\p{Ll})"
        rules.append(rule(pattern, "No space after a punctuation mark"))
    if languages.base(language) in ("zh", "ja"):
        rules.append(rule(rf"(?<=[。，、]) (?={_CJK})", "A space after a full-width mark"))
    if is_french:
        marks = ":" if language in ("fr-CA", "fr-CH") else ":;!?"  # These close up the others.
        pattern = rf"(?<=[\p{{L}})»])[{marks}](?=\s|\Z)"
        rules.append(rule(pattern, "French has a space before this mark", is_excused=False))
    if is_french and language != "fr-CH":
        rules.append(rule(r"«(?=\w)|(?<=[\w.!?])»", "French has a space inside guillemets", is_excused=False))
    return rules
