"""Full stops that end no sentence: those of abbreviations, and of the numbers of lists and sections."""

import tomllib
from functools import cache
from importlib import resources

import regex

from beamscope.engine import languages

_LIST_NUMBER = regex.compile(r"\s*(?:[>#*•-]+\s*)?(?:\d{1,3}|[IVX]{1,5}|[ivx]{1,5}|\p{L})(?:\.\d{1,3})*\.\s+")
_LAST_WORD = regex.compile(r"(?r)(?<![\w'’])(\p{L}[\p{L}.-]*)\.\s+")
_NUMBER = regex.compile(r"[(~±+−<>≤≥-]?\p{Sc}?\d|\p{Lu}{1,3}[.-]?\d|[IVX]{2,}\b")
_AFTER_AMOUNT = regex.compile(r"(?r)\d\s*(?:\S+\s+)?")


def runs_on(before: str, after: str, language: str) -> bool:
    """Whether a sentence that began with `before`, which ends in a stop and a space, goes on in `after`."""
    if _LIST_NUMBER.fullmatch(before):
        return True
    found = _LAST_WORD.match(before)
    if not (found and after):
        return False
    word, rest, known = found[1], before[: found.start()], _abbreviations(languages.base(language))
    name, is_before_number = word.lower(), bool(_NUMBER.match(after))
    is_first = all(each.endswith(".") for each in rest.split())
    is_like_name = word.istitle() and not is_first  # As in "I met Max."
    follows_amount = bool(_AFTER_AMOUNT.match(rest))
    if name in known["numbered"] and is_before_number:
        return True
    if name in known["leading"]:
        return after[0].islower() or is_before_number or not (follows_amount or word.isupper()) or is_first
    if name not in known["either"]:
        return False
    if after[0].islower() or after[0] == "(" or is_first:
        return True
    if is_before_number:
        return not is_like_name
    # German writes its nouns with capitals, as in "der max. Druck".
    return languages.base(language) == "de" and word in ("max", "min") and not follows_amount


@cache
def _abbreviations(language: str) -> dict[str, frozenset[str]]:
    lists = tomllib.loads(
        resources.files("beamscope.resources").joinpath("abbreviations.toml").read_text("utf-8")
    )
    own = lists.get(language, {})
    return {kind: frozenset(f"{shared} {own.get(kind, '')}".split()) for kind, shared in lists["all"].items()}
